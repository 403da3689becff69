"""Results as a notebook shows them. The pictures are SVG, so they need no script and survive in a saved notebook."""

import html
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..base.arrays import Array, spaced, spread
from ..data.dataset import Dataset
from ..data.detections import Detections
from ..data.images import BadPhoto, ImageLike, photo_from
from ..deformation.explore import along_mode
from ..deformation.landmarks import drawn_paths
from ..deformation.modes import Modes
from ..deformation.sample import Sample
from ..geometry.boxes import around, bounding, centres, sizes
from ..geometry.procrustes import align_all
from ..pipeline.model import Model
from .detections import detections_figure, overlaid, photo_sketch
from .detector import shape_sketch
from .shapes import COLOURS, TITLES, Pen
from .sketch import CHALK, Sketch, Stroke, as_box, svg_uri

Tiles = Iterable[tuple[str, Sketch]]
_PHOTOS = 6
_MODES = 3
_SHAPES = 40


def detections_plot(found: Detections, image: ImageLike) -> go.Figure:
    photo = photo_from(image)
    return detections_figure(overlaid(photo_sketch(photo, 1280), photo, found, ("outline", "tags")), found)


def as_html(result: Model | Dataset | Modes | Sample) -> str:
    """The result's repr over a row of captioned pictures."""
    draw: dict[type, Callable[[Any], Tiles]] = {Model: _shapes, Dataset: _photos, Modes: _modes, Sample: _sample}
    tiles = next(tiles_of(result) for kind, tiles_of in draw.items() if isinstance(result, kind))
    figures = "".join(
        f'<figure style="margin:0"><img src="{svg_uri(sketch, 2)}" alt="" style="height:140px;border-radius:6px">'
        f"<figcaption>{html.escape(caption)}</figcaption></figure>"
        for caption, sketch in tiles
    )
    return f'<pre>{html.escape(repr(result))}</pre><div style="display:flex;flex-wrap:wrap;gap:8px">{figures}</div>'


def _shapes(model: Model) -> Tiles:
    for detector in model.classes:
        for number, learnt in enumerate(detector.shapes, 1):
            yield detector.label + f", group {number}" * (len(detector.shapes) > 1), shape_sketch(learnt)


def _photos(dataset: Dataset) -> Tiles:
    for photo in (dataset.photos[row] for row in spread(len(dataset.photos), _PHOTOS)):
        with suppress(BadPhoto):
            yield photo.file_name[-24:], overlaid(photo_sketch(photo, 320), photo, Detections(), ("truth",))


def _sample(sample: Sample) -> Tiles:
    aligned, mean = align_all(spaced(sample.points, _SHAPES))
    paths = Pen.of(mean, sample.paths).paths
    cloud = Stroke(tuple(shape[path] for shape in aligned for path in paths), COLOURS["PCA"], 0.6)
    strokes = cloud, Stroke(tuple(mean[path] for path in paths), CHALK, 2.2)
    yield "The mean, over aligned shapes", Sketch(_view(aligned), strokes=strokes)


def _view(shapes: Array) -> tuple[float, float, float, float]:
    box = bounding(shapes.reshape(-1, 2))
    return as_box(around(centres(box), sizes(box) + 0.3 * sizes(box).max()))


def _modes(modes: Modes) -> Tiles:
    """The mean, and the two ends of each of the first modes."""
    pen, view = Pen.of(modes.pca.mean, drawn_paths(modes.pca.examples, ())), _view(modes.pca.examples)
    for name, model in modes.by_name().items():
        for mode in range(min(model.count, _MODES)):
            shapes = along_mode(model, mode, np.array([-1.0, 1.0]))
            ends = Stroke(tuple(shape[path] for shape in shapes for path in pen.paths), COLOURS[name], 2.2)
            mean = Stroke(tuple(model.mean[path] for path in pen.paths), CHALK, 1.5)
            yield f"{TITLES[name]}, mode {mode + 1}", Sketch(view, strokes=(ends, mean))
