"""What the modes found, as files for other programs."""

from dataclasses import replace

import numpy as np

from ..data.shapes import Shape
from ..formats.shapes.svg import svg_text
from ..formats.shapes.table import table_text
from ..formats.shapes.tps import tps_text
from ..formats.tables import csv_text
from ..geometry.procrustes import align
from .explore import along_mode
from .modes import Modes
from .sample import Sample

_STEPS = np.linspace(-1, 1, 7)


def export_files(modes: Modes, sample: Sample) -> dict[str, str]:
    """The text of each file, by its name."""
    curves = sample.sources[0].curves if not sample.outlines else ()
    strips = [
        Shape(f"{name} mode {mode + 1} at {step:+.2f}", points, name, curves)
        for name, model in modes.by_name().items()
        for mode in range(model.count)
        for step, points in zip(_STEPS, along_mode(model, mode, _STEPS), strict=True)
    ]
    aligned = [
        replace(source, points=points, curves=curves, photo=None)
        for source, points in zip(sample.sources, align(sample.points, modes.pca.mean), strict=True)
    ]
    return {
        "scores.csv": _scores(modes, sample),
        "eigenvalues.csv": _eigenvalues(modes),
        "mode-shapes.csv": table_text(strips),
        "mode-shapes.tps": tps_text(strips),
        "mode-shapes.svg": svg_text(strips, sample.paths, len(_STEPS)),
        "aligned-shapes.csv": table_text(aligned),
        "aligned-shapes.tps": tps_text(aligned),
    }


def _scores(modes: Modes, sample: Sample) -> str:
    models = modes.by_name()
    header = [f"{name.lower()}_{mode + 1}" for name, model in models.items() for mode in range(model.count)]
    scores = np.hstack([model.scores(sample.points) for model in models.values()]).tolist()
    rows = [(shape.name, shape.label, *row) for shape, row in zip(sample.sources, scores, strict=True)]
    return csv_text([("specimen", "label", *header), *rows])


def _eigenvalues(modes: Modes) -> str:
    rows = [
        (name, model.space, mode + 1, model.components.variances[mode], share, model.variance_share[: mode + 1].sum())
        for name, model in modes.by_name().items()
        for mode, share in enumerate(model.variance_share)
    ]
    return csv_text([("model", "space", "mode", "eigenvalue", "variance_share", "cumulative_share"), *rows])
