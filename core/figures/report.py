"""A model and its results as one HTML file that needs nothing else."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from ..base.errors import ShapewrightError
from ..base.progress import Progress, quiet
from ..data.counts import counted
from ..data.dataset import Dataset, Photo
from ..data.detections import Detections
from ..data.images import BadPhoto
from ..detection.detector import LearntShape
from ..evaluation.counting import count_rows, of_class, passing, photo_counts
from ..evaluation.scores import Evaluation, evaluate
from ..pipeline.detect import detect_photos
from ..pipeline.model import Model
from ..workspace.records import Run
from ..workspace.splits import for_run, take
from ..workspace.versions import versions
from . import curves, theme
from .detections import overlaid, photo_sketch
from .detector import shape_sketch
from .modes import strips_figure
from .shapes import Pen
from .sketch import svg_uri

MOST_PICTURES = 60
_MODES_SHOWN = 2
_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "responsive": True,
    "toImageButtonOptions": {"format": "svg"},
}


def report_html(
    model: Model,
    photos: Sequence[Photo],
    found: Sequence[Detections],
    *,
    title: str,
    facts: Mapping[str, str],
    threshold: float = 0.5,
    label: str = "",
) -> str:
    """The report of one class, or of all if `label` is empty.

    `found` holds each photo's detections, weak ones too. `facts` head the page, and should say which photos these are.
    """
    try:
        scores = _scores(evaluate(photos, found, model.labels).only(label), threshold)
    except ShapewrightError as error:
        scores = {"notes": [str(error)]}
    shapes = [
        {
            "name": detector.label + (f", group {number}" if len(detector.shapes) > 1 else ""),
            "count": counted(len(learnt.matches), "matched shape"),
            "picture": svg_uri(shape_sketch(learnt), 1.3),
            "modes": _modes(learnt),
        }
        for detector in model.classes
        if label in ("", detector.label)
        for number, learnt in enumerate(detector.shapes, 1)
    ]
    passed = [passing(own, threshold, label) for own in found]
    template = jinja2.Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"), autoescape=True)
    return template.render(
        title=title, threshold=threshold, theme=theme, training=model.notes,
        plotly=get_plotlyjs(), shapes=shapes,
        facts={**facts, "Class": label, "Seed": model.seed, "Report made with": release_names(versions())}, **scores,
        counts=count_rows(photo_counts(photos, passed, [label] if label else model.labels)),
        pictures=_pictures(photos, passed, label), photo_count=len(photos), detection_count=sum(map(len, passed)),
        settings=[(key, model.settings.specs()[key], value) for key, value in model.settings.values().items()],
    )  # fmt: skip


def run_report(run: Run, model: Model, dataset: Dataset, progress: Progress = quiet) -> str:
    """A stored run, on the photos that it was scored on; or, if there were none, on some that it learnt from."""
    photos = take(dataset, run.scored_photos).photos or dataset.photos[:MOST_PICTURES]
    facts = {
        "Data": run.data.name,
        "Searched": counted(len(photos), f"{run.scored_on or 'training'} photo"),
        "Note": split.note if (split := for_run(dataset)).score == run.scored_photos else "",
        "Trained with": release_names(run.versions),
    }
    found = detect_photos(model, photos, keep_weak=True, progress=progress)
    return report_html(model, photos, found, title=run.name, facts=facts)


def release_names(releases: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {release}" for name, release in releases.items())


def _scores(evaluation: Evaluation, threshold: float) -> dict[str, Any]:
    plots = (curves.precision_figure, curves.rate_figure) if evaluation.classes else ()
    return {
        "tables": curves.score_tables(evaluation, threshold),
        "curves": [_embedded(plot(evaluation, threshold)) for plot in plots],
        "notes": evaluation.notes(threshold),
    }


def _modes(learnt: LearntShape) -> list[str]:
    modes, shape = learnt.modes, learnt.shape
    pen = Pen.of(modes.pca.mean, shape.curves(np.arange(len(shape.points))))
    names = [name for name, model in modes.by_name().items() if model.count]
    return [_embedded(strips_figure(modes, pen, name, _MODES_SHOWN, 5)) for name in names]


def _pictures(photos: Sequence[Photo], found: Sequence[Detections], label: str) -> list[tuple[str, str]]:
    pictures = []
    for photo, own in zip(photos[:MOST_PICTURES], found, strict=False):
        try:
            sketch = overlaid(photo_sketch(photo, 480), of_class(photo, label), own, ("truth", "outline", "tags"))
        except BadPhoto:
            continue
        pictures.append((photo.file_name, svg_uri(sketch, 1.1)))
    return pictures


def _embedded(figure: go.Figure) -> str:
    return figure.to_html(config=_CONFIG, include_plotlyjs=False, full_html=False, default_height=figure.layout.height)
