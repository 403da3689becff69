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
from ..data.dataset import Photo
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
    "overlap": "Overlap", "baseline": "Baseline",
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
    found = found.take(_visible(found.boxes, base))
    true = list(compress(photo.objects, _visible(np.reshape([item.box for item in photo.objects], (-1, 4)), base)))
    crowded = max(len(found), len(true) * ("truth" in layers)) > CROWD

    def stroke(outlines: Iterable[Iterable[Array]], colour: str, width: float, kind: str = "line") -> Stroke:
        curves = chain.from_iterable(outlines)
        if crowded:
            return Stroke(tuple(map(_simplified, curves)), colour, width / 2, kind)
        return Stroke(tuple(curves), colour, width, kind, halo=True)

    strokes = []
    if "truth" in layers:
        rings = [list(map(closed_up, item.polygons)) or [box_curve(item.box)] for item in true]
        strokes.append(stroke(rings, theme.TRUTH, 2.5))
    if "box" in layers:
        strokes.append(replace(stroke([map(box_curve, found.boxes)], theme.DETECTION, 1.8), halo=False))
    if "guess" in layers:
        strokes.append(stroke(found.guesses, theme.GUESS, 2.5, "dashed"))
    if "outline" in layers:
        curves = [outline or (box_curve(box),) for outline, box in zip(found.outlines, found.boxes, strict=True)]
        strokes.append(stroke(curves, theme.DETECTION, 3))
    if "points" in layers:
        strokes += [Stroke((points,), CHALK, 4 if crowded else 6.5, "beads", halo=True) for points in _beads(found)]
    return replace(base.adding(*strokes), tags=_tags(found, base) if "tags" in layers and not crowded else ())


def titles(found: Detections) -> list[str]:
    return [f"{label} {score:.2f}" for label, score in zip(found.labels, found.scores, strict=True)]


def detections_figure(sketch: Sketch, found: Detections, height: int = 520) -> go.Figure:
    """The sketch, with each detection's score terms shown on hovering in its box or, in a crowd, near its centre."""
    if len(found) > CROWD:
        x, y = centres(found.boxes).astype(np.float32).T
        texts = [_hover_text(found, row) for row in range(len(found))]
        spots = plain({"x": x, "y": y}, mode="markers", marker={"opacity": 0, "maxdisplayed": 1}, text=texts, **_HOVER)
        return sketch_figure(sketch, height, [spots])
    largest_first = np.argsort(-sizes(found.boxes).prod(axis=1))
    return sketch_figure(sketch, height, [_hover(found, row) for row in largest_first])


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


def _simplified(curve: Array) -> Array:
    """The curve without the points that change it by less than a quarter of a pixel (Douglas-Peucker)."""
    if len(curve) <= 5:
        return curve
    return np.concatenate([cv2.approxPolyDP(curve[:-1].astype(np.float32), 0.25, False)[:, 0], curve[-1:]])


def _beads(found: Detections) -> list[Array]:
    """For each kind of outline, the first point of every object, then the second, and so on.

    Beads are coloured by their place in that order, so corresponding points get one colour from a single trace.
    """
    kinds = defaultdict(list)
    for label, outline in zip(found.labels, found.outlines, strict=True):
        if outline:
            # Holes and pieces have no corresponding points, and a dense ring would look like a line.
            closed = np.array_equal(outline[0][0], outline[0][-1])
            points = outline[0][: -1 : -(-(len(outline[0]) - 1) // 100)] if closed else np.concatenate(outline)
            kinds[label, len(points)].append(points)
    steps = {count: -(-count // max(_MOST_BEADS // len(found), 1)) for _, count in kinds}
    return [np.stack(own, axis=1)[:: steps[count]].reshape(-1, 2) for (_, count), own in kinds.items()]


def _tags(found: Detections, base: Sketch) -> tuple[Tag, ...]:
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
