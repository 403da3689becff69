"""Detections drawn on their photo, with what led to each."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain, compress

import cv2
import numpy as np
import plotly.graph_objects as go

from ..base.arrays import Array
from ..base.text import plot_text
from ..data.dataset import Annotation, Photo
from ..data.detections import Detections
from ..data.images import load_crop, load_photo
from ..detection.voting import Votes
from ..geometry.boxes import around, centres, clipped, intersections, sizes
from ..geometry.polylines import closed_up
from . import theme
from .drawing import box_curve, jpeg_uri
from .shapes import Trace, plain, xy
from .sketch import CHALK, Sketch, Stroke, Tag, as_box, graded, heat
from .sketch_plot import sketch_figure

TERMS = {
    "verifier": "Verifier", "template": "Template", "votes": "Part votes", "size": "Usual size", "shape": "Shape fit",
    "overlap": "Overlap", "other classes": "Other classes", "baseline": "Baseline",
}  # fmt: skip
LINES = {  # The colour, width and kind of each layer of lines, from the lowest up.
    "truth": (theme.TRUTH, 2.5, "line"), "box": (theme.DETECTION, 1.8, "line"), "guess": (theme.GUESS, 2.5, "dashed"),
    "outline": (theme.DETECTION, 3, "line"),
}  # fmt: skip
CROWD = 30  # With more objects than this, bold lines and tags would hide the photo.
_MOST_BEADS = 5000  # Browsers slow down beyond this many markers.
_SMALL_PICTURE = 420  # The long side, in screen pixels, down to which tags must stay apart.
_HOVER = {
    "hoverinfo": "text",
    "hoverlabel": {"bgcolor": "white", "bordercolor": theme.DETECTION, "font": {"color": "black"}, "align": "left"},
}
_MOST_RAYS = 60
_VOTE_CELLS = 200  # The cells along the long side of the photo.
_SIZE_SPREAD = 0.2  # Votes for objects this much larger or smaller, in natural logarithms, still count.


def photo_sketch(photo: Photo, side: int) -> Sketch:
    return Sketch((0, 0, photo.width, photo.height), jpeg_uri(load_photo(photo, side), side))


def crop_sketch(photo: Photo, box: Array, side: int = 320) -> Sketch:
    """The surroundings of a box, in the photo's own coordinates."""
    size = np.array([4 / 3, 1]) * 1.25 * (sizes(box) * [3 / 4, 1]).max() + 2
    size = np.minimum(size, [photo.width, photo.height])
    centre = centres(box).clip(size / 2, [photo.width, photo.height] - size / 2)
    view = as_box(clipped(around(centre, size), photo.width, photo.height))
    return Sketch(view, jpeg_uri(load_crop(photo, view, side)))


def overlaid(base: Sketch, photo: Photo, found: Detections, layers: Collection[str] = ("outline",)) -> Sketch:
    """`layers` are any of truth, box, guess, outline, points and tags.

    Only what reaches into the sketch is drawn. A crowd gets thin lines, fewer points and no tags.
    """
    found, true = in_view(base, photo, found)
    crowded = max(len(found), len(true) * ("truth" in layers)) > CROWD
    strokes = [layer_stroke(layer, layer_curves(layer, found, true), crowded) for layer in LINES if layer in layers]
    if "points" in layers:
        strokes += [bead_stroke(points, crowded) for points in _by_kind(found)]
    return replace(base.adding(*strokes), tags=spaced_tags(found, base) if "tags" in layers and not crowded else ())


def in_view(base: Sketch, photo: Photo, found: Detections) -> tuple[Detections, list[Annotation]]:
    """The detections and the true objects that reach into the sketch."""
    true = compress(photo.objects, _visible(np.reshape([item.box for item in photo.objects], (-1, 4)), base))
    return found.take(_visible(found.boxes, base)), list(true)


def layer_curves(layer: str, found: Detections, true: Sequence[Annotation]) -> Sequence[Sequence[Array]]:
    """The curves of each object in one of `LINES`."""
    if layer == "truth":
        return [list(map(closed_up, item.polygons)) or [box_curve(item.box)] for item in true]
    if layer == "guess":
        return found.guesses
    outlines = found.outlines if layer == "outline" else [()] * len(found)
    return [outline or (box_curve(box),) for outline, box in zip(outlines, found.boxes, strict=True)]


def layer_stroke(layer: str, objects: Iterable[Iterable[Array]], crowded: bool, tolerance: float = 0) -> Stroke:
    """Points that change a curve by less than `tolerance` pixels are left out, in a crowd by at least a quarter."""
    colour, width, kind = LINES[layer]
    tolerance = max(tolerance, 0.25 * crowded)
    curves = tuple(_simplified(curve, tolerance) for curve in chain.from_iterable(objects))
    return Stroke(curves, colour, width / (1 + crowded), kind, halo=not crowded and layer != "box")


def bead_stroke(points: Array, crowded: bool) -> Stroke:
    return Stroke((points,), CHALK, 4 if crowded else 6.5, "beads", halo=True)


def beads(found: Detections) -> list[Array]:
    """The corresponding points of each detection, thinned out if there are very many."""
    rows = []
    for outline in found.outlines:
        # Holes and pieces have no corresponding points, and a dense ring would look like a line.
        if outline and np.array_equal(outline[0][0], outline[0][-1]):
            points = outline[0][: -1 : -(-(len(outline[0]) - 1) // 100)]
        else:
            points = np.concatenate([np.empty((0, 2)), *outline])
        rows.append(points[:: max(-(-len(points) // max(_MOST_BEADS // len(found), 1)), 1)])
    return rows


def titles(found: Detections) -> list[str]:
    return [f"{label} {score:.2f}" for label, score in zip(found.labels, found.scores, strict=True)]


def detections_figure(sketch: Sketch, found: Detections, height: int = 520) -> go.Figure:
    """The sketch, with each detection's score terms shown on hovering in its box or, in a crowd, near its centre."""
    if len(found) > CROWD:
        return sketch_figure(sketch, height, [hover_spots(found)])
    return sketch_figure(sketch, height, list(hover_boxes(found).values()))


def hover_spots(found: Detections) -> Trace:
    x, y = centres(found.boxes).astype(np.float32).T
    texts = [_hover_text(found, row) for row in range(len(found))]
    return plain({"x": x, "y": y}, mode="markers", marker={"opacity": 0, "maxdisplayed": 1}, text=texts, **_HOVER)


def hover_boxes(found: Detections) -> dict[int, Trace]:
    """By row, the largest first, so that a box inside another can be reached."""
    return {row: _hover(found, row) for row in np.argsort(-sizes(found.boxes).prod(axis=1)).tolist()}


def terms_figure(found: Detections, row: int, height: int = 230) -> go.Figure:
    """A bar for each term of one detection's log-odds."""
    terms = _terms(found, row)
    values = np.array(list(terms.values()))
    reach = values.max(initial=0) + 0.7 * np.ptp([*values, 0, 0.1])
    figure = theme.new_figure(
        height, bargap=0.35, dragmode=False, yaxis={"range": [len(terms) - 0.5, -0.5], "showgrid": False},
        xaxis={"visible": False, "range": [values.min(initial=0) - 0.03 * reach, reach]},
    )  # fmt: skip
    colours = np.where(values > 0, theme.DETECTION, theme.NEUTRAL)
    bars = plain({"x": values, "y": list(terms)}, type="bar", orientation="h", marker={"color": colours})
    # Every figure is to the right, where it cannot run into the names.
    texts = {"text": [f" {value:+.2f}" for value in values], "textposition": "middle right", "cliponaxis": False}
    return figure.add_traces([bars, plain({"x": values.clip(0), "y": list(terms)}, mode="text", **texts)])


def with_votes(photo: Photo, cast: Sequence[Votes], boxes: Array) -> Sketch:
    """The photo under the votes for a centre, of objects about as tall as the `boxes`, and rays of those that agree."""
    origins, places, heights, weights = (
        np.concatenate([getattr(votes, name) for votes in cast])
        for name in ("origins", "centres", "heights", "weights")
    )
    size = np.array([photo.width, photo.height])
    columns, rows = np.maximum(np.round(_VOTE_CELLS * size / size.max()), 1).astype(int).tolist()
    x, y = np.floor(places / size * (columns, rows)).astype(int).T
    inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
    total, strokes = np.zeros((rows, columns)), []
    for box in boxes:
        fitting = weights * np.exp(-0.5 * (np.log(heights / sizes(box)[1]) / _SIZE_SPREAD) ** 2)
        counts = np.bincount((y * columns + x)[inside], fitting[inside], total.size).astype(float)
        side = float(np.sqrt(sizes(box).prod()))
        total += cv2.GaussianBlur(counts.reshape(rows, columns), (0, 0), max(0.06 * side * columns / photo.width, 1))
        agreeing = fitting * (np.hypot(*(places - centres(box)).T) < 0.12 * side)
        best = np.argsort(-agreeing)[:_MOST_RAYS]
        strokes += graded(np.stack([origins[best], places[best]], axis=1), np.sqrt(agreeing[best]), CHALK, 1.6, 3)
    pixels = load_photo(photo, 900)
    glow = cv2.resize((total / (total.max() + 1e-12)).astype(np.float32), pixels.shape[1::-1])
    cover = (0.35 + 0.55 * glow)[..., None]
    mixed = (0.7 * pixels * (1 - cover) + heat(glow) * cover).astype(np.uint8)
    return Sketch((0, 0, photo.width, photo.height), jpeg_uri(mixed), strokes=tuple(strokes))


def _visible(boxes: Array, base: Sketch) -> Array:
    return intersections(boxes, np.array([base.box]))[:, 0] > 0


def _simplified(curve: Array, tolerance: float) -> Array:
    """The curve without the points that change it by less than `tolerance` (Douglas-Peucker)."""
    if len(curve) <= 5 or not tolerance:
        return curve
    return np.concatenate([cv2.approxPolyDP(curve[:-1].astype(np.float32), tolerance, False)[:, 0], curve[-1:]])


def _by_kind(found: Detections) -> list[Array]:
    """For each kind of outline, the first bead of every object, then the second, and so on.

    Beads are coloured by their place in that order, so corresponding points get one colour from a single trace.
    """
    kinds = defaultdict(list)
    for label, points in zip(found.labels, beads(found), strict=True):
        if len(points):
            kinds[label, len(points)].append(points)
    return [np.stack(own, axis=1).reshape(-1, 2) for own in kinds.values()]


def spaced_tags(found: Detections, base: Sketch) -> tuple[Tag, ...]:
    """The tags that do not cover a better detection's. Many detections of one class show only their scores."""
    brief = len(found) > 4 and len(set(found.labels)) == 1
    texts = [f"{score:.2f}" for score in found.scores] if brief else titles(found)
    pixel = sizes(np.array(base.box)).max() / _SMALL_PICTURE
    tags, taken = [], np.empty((0, 4))
    for text, (x, y) in zip(texts, found.boxes[:, :2].tolist(), strict=True):
        left, bottom = max(x, base.box[0]), max(y, base.box[1] + 24 * pixel)
        place = np.array([[left, bottom - 24 * pixel, left + (8 * len(text) + 8) * pixel, bottom]])
        if not intersections(place, taken).any():
            tags.append(Tag(text, x, y))
            taken = np.concatenate([taken, place])
    return tuple(tags)


def _terms(found: Detections, row: int) -> dict[str, float]:
    return {TERMS.get(name, name): float(values[row]) for name, values in found.terms.items() if values[row].round(2)}


def _hover_text(found: Detections, row: int) -> str:
    terms = _terms(found, row)
    lines = [f"<b>{plot_text(found.labels[row])} {found.scores[row]:.2f}</b>"]
    lines += [f"{plot_text(name)} {value:+.2f}" for name, value in terms.items()]
    lines.append(f"<b>Log-odds {sum(terms.values()):+.2f}</b>")
    if found.outlines[row] and found.guesses[row] and np.array_equal(found.outlines[row][0], found.guesses[row][0]):
        lines.append("Too weak to be worth fitting: this is the mean shape")
    return "<br>".join(lines)


def _hover(found: Detections, row: int) -> Trace:
    return plain(
        xy([box_curve(found.boxes[row])]), mode="lines", line={"width": 0}, fill="toself", fillcolor="rgba(0,0,0,0)",
        hoveron="fills", text=_hover_text(found, row), **_HOVER,
    )  # fmt: skip
