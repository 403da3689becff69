"""Results as a notebook shows them. The pictures are SVG, so they need no script and survive in a saved notebook."""

import html
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import plotly.graph_objects as go

from ..base.arrays import spread
from ..data.dataset import Dataset
from ..data.detections import Detections
from ..data.images import BadPhoto, ImageLike, photo_from
from ..deformation.explore import along_mode
from ..deformation.modes import Modes
from ..geometry.boxes import around, bounding, centres, sizes
from ..pipeline.model import Model
from .detections import detections_figure, overlaid, photo_sketch
from .detector import shape_sketch
from .shapes import COLOURS, TITLES, Pen
from .sketch import CHALK, Sketch, Stroke, as_box, svg_uri

Tiles = Iterable[tuple[str, Sketch]]
_PHOTOS = 6
_MODES = 3
_MOST_LANDMARKS = 30  # more points than this are taken for an outline, and joined in order


def detections_plot(found: Detections, image: ImageLike) -> go.Figure:
    photo = photo_from(image)
    return detections_figure(overlaid(photo_sketch(photo, 1280), photo, found, ("outline", "tags")), found)


def as_html(result: Model | Dataset | Modes) -> str:
    """The result's repr over a row of captioned pictures."""
    tiles = (
        _shapes(result)
        if isinstance(result, Model)
        else _photos(result)
        if isinstance(result, Dataset)
        else _modes(result)
    )
    figures = "".join(
        f'<figure style="margin:0"><img src="{svg_uri(sketch, 2)}" alt="" style="height:140px;border-radius:6px">'
        f"<figcaption>{html.escape(caption)}</figcaption></figure>"
        for caption, sketch in tiles
    )
    return f'<pre>{html.escape(repr(result))}</pre><div style="display:flex;flex-wrap:wrap;gap:8px">{figures}</div>'


def _shapes(model: Model) -> Tiles:
    for detector in model.classes:
        for number, outliner in enumerate(detector.outliners, 1):
            yield detector.label + f", group {number}" * (len(detector.outliners) > 1), shape_sketch(outliner)


def _photos(dataset: Dataset) -> Tiles:
    for photo in (dataset.photos[row] for row in spread(len(dataset.photos), _PHOTOS)):
        with suppress(BadPhoto):
            yield photo.file_name[-24:], overlaid(photo_sketch(photo, 320), photo, Detections(), ("truth",))


def _modes(modes: Modes) -> Tiles:
    """The mean, and the two ends of each of the first modes."""
    pen, box = (
        Pen.of(modes.pca.mean, () if len(modes.pca.mean) <= _MOST_LANDMARKS else None),
        bounding(modes.pca.examples.reshape(-1, 2)),
    )
    view = as_box(around(centres(box), sizes(box) + 0.3 * sizes(box).max()))
    for name, model in modes.by_name().items():
        for mode in range(min(model.count, _MODES)):
            shapes = along_mode(model, mode, np.array([-1.0, 1.0]))
            ends = Stroke(tuple(shape[path] for shape in shapes for path in pen.paths), COLOURS[name], 2.2)
            mean = Stroke(tuple(model.mean[path] for path in pen.paths), CHALK, 1.5)
            yield f"{TITLES[name]}, mode {mode + 1}", Sketch(view, strokes=(ends, mean))
