"""What the modes found, as files for other programs."""

import numpy as np

from ..data.shapes import Shape
from ..deformation.explore import along_mode
from ..deformation.modes import Modes
from ..deformation.sample import Sample
from ..formats.shapes.svg import svg_text
from ..formats.shapes.table import table_text
from ..formats.shapes.tps import aligned_tps_text
from ..formats.tables import csv_text
from ..geometry.procrustes import align

_STEPS = np.linspace(-1, 1, 7)
FILES = {
    "scores.csv": "Every shape's scores on the modes of both models.",
    "eigenvalues.csv": "Each mode's variance and its share, with the space that it is measured in.",
    "mode-shapes.csv": "Seven shapes along each mode, a row a point.",
    "mode-shapes.tps": "The same, for morphometrics programs.",
    "mode-shapes.svg": "The same, as a sheet for drawing programs.",
    "aligned-shapes.csv": "The shapes that were modelled, after Procrustes alignment.",
    "aligned-shapes.tps": "The same, for morphometrics programs.",
}


def export_file(name: str, modes: Modes, sample: Sample) -> str:
    """The text of one of `FILES`."""
    subject, suffix = name.split(".")
    if subject in ("scores", "eigenvalues"):
        return _scores(modes, sample) if subject == "scores" else _eigenvalues(modes)
    if subject == "mode-shapes":
        shapes = [
            Shape(f"{title} mode {mode + 1} at {step:+.2f}", points, title)
            for title, model in modes.by_name().items()
            for mode in range(model.count)
            for step, points in zip(_STEPS, along_mode(model, mode, _STEPS), strict=True)
        ]
    else:
        aligned = zip(sample.sources, align(sample.points, modes.pca.mean), strict=True)
        shapes = [Shape(source.name, points, source.label) for source, points in aligned]
    if suffix == "svg":
        return svg_text(shapes, sample.paths, len(_STEPS))
    return table_text(shapes) if suffix == "csv" else aligned_tps_text(shapes)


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
