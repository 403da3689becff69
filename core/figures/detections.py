"""Detections drawn on their photo, with what led to each."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import cv2
import numpy as np
import plotly.graph_objects as go

from ..base.arrays import Array
from ..base.text import plot_text
from ..data.dataset import Photo
from ..data.detections import Detections, Outline
from ..data.images import load_crop, load_photo
from ..detection.voting import Votes
from ..geometry.boxes import around, centres, clipped, sizes
from ..geometry.polylines import closed_up
from . import theme
from .drawing import box_curve, jpeg_uri
from .shapes import Trace, plain, xy
from .sketch import CHALK, Sketch, Stroke, Tag, as_box, graded, heat
from .sketch_plot import sketch_figure

TERMS = {
    "verifier": "Verifier", "template": "Template", "votes": "Part votes", "size": "Usual size", "shape": "Shape fit",
    "baseline": "Baseline",
}  # fmt: skip
_MOST_TAGS = 8
_MOST_RAYS = 60
_VOTE_CELLS = 200  # along the photo
_SIZE_SPREAD = 0.2  # in natural logarithms: votes for objects this much larger or smaller still count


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
    """`layers` are any of truth, box, guess, outline, points and tags."""
    strokes = []
    if "truth" in layers:
        rings = [list(map(closed_up, item.polygons)) or [box_curve(item.box)] for item in photo.objects]
        strokes.append(Stroke(tuple(ring for own in rings for ring in own), theme.TRUTH, 2.5, halo=True))
    if "box" in layers:
        strokes.append(Stroke(tuple(map(box_curve, found.boxes)), theme.DETECTION, 1.8))
    if "guess" in layers:
        strokes.append(Stroke(sum(found.guesses, ()), theme.GUESS, 2.5, "dashed", halo=True))
    if "outline" in layers:
        curves = [outline or (box_curve(box),) for outline, box in zip(found.outlines, found.boxes, strict=True)]
        strokes.append(Stroke(sum(curves, ()), theme.DETECTION, 3, halo=True))
    if "points" in layers:
        strokes += [Stroke(_points(outline), CHALK, 6.5, "beads", halo=True) for outline in found.outlines if outline]
    tags = [Tag(title, *box[:2]) for title, box in zip(titles(found), found.boxes.tolist(), strict=True)]
    return replace(base.adding(*strokes), tags=tuple(tags[:_MOST_TAGS]) if "tags" in layers else ())


def titles(found: Detections) -> list[str]:
    return [f"{label} {score:.2f}" for label, score in zip(found.labels, found.scores, strict=True)]


def detections_figure(sketch: Sketch, found: Detections, height: int = 520) -> go.Figure:
    """The sketch, with each detection's score terms shown on hovering anywhere in its box."""
    largest_first = np.argsort(-sizes(found.boxes).prod(axis=1))
    return sketch_figure(sketch, height, [_hover(found, row) for row in largest_first])


def terms_figure(found: Detections, row: int, height: int = 230) -> go.Figure:
    """What speaks for one detection and against it."""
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


def _points(outline: Outline) -> Outline:
    """Without the repeat that closes a ring."""
    return tuple(curve[:-1] if np.array_equal(curve[0], curve[-1]) else curve for curve in outline)


def _terms(found: Detections, row: int) -> dict[str, float]:
    return {TERMS.get(name, name): float(values[row]) for name, values in found.terms.items() if values[row]}


def _hover(found: Detections, row: int) -> Trace:
    terms = _terms(found, row)
    lines = [f"<b>{plot_text(found.labels[row])} {found.scores[row]:.2f}</b>"]
    lines += [f"{plot_text(name)} {value:+.2f}" for name, value in terms.items()]
    lines.append(f"<b>Log-odds {sum(terms.values()):+.2f}</b>")
    if found.outlines[row] and np.array_equal(found.outlines[row][0], found.guesses[row][0]):
        lines.append("Too weak to be worth fitting: this is the mean shape")
    return plain(
        xy([box_curve(found.boxes[row])]), mode="lines", line={"width": 0}, fill="toself", fillcolor="rgba(0,0,0,0)",
        hoveron="fills", hoverinfo="text", text="<br>".join(lines),
        hoverlabel={"bgcolor": "white", "bordercolor": theme.DETECTION, "font": {"color": "black"}, "align": "left"},
    )  # fmt: skip
