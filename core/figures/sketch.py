"""A picture described once, then drawn as a light SVG for galleries and reports, or as a Plotly figure."""

import base64
import html
from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.text import terminal_text

SLATE = "#15182B"  # The background of every sketch, on light and dark pages alike.
CHALK = "#F4F6FF"
# Those of the theme's colours that stand out on slate and on photos, in an order that also makes a colour wheel.
BRIGHT = ("#56B4E9", "#00C896", "#F0E442", "#FFA400", "#FF6B4A", "#F08CC8", "#A78BFA")
HALO = 2.5  # A line's dark edge is this much wider than the line.
_UNITS = 1000  # The width of an SVG, whose coordinates are whole numbers.
_USUAL_WIDTH = 480  # Line widths are given for a picture this many pixels wide.

Box = tuple[float, float, float, float]


@dataclass(frozen=True, eq=False)
class Stroke:
    curves: tuple[Array, ...]
    colour: str
    width: float = 2.5
    kind: str = "line"  # Or "dashed", "dots" or "beads". Beads are dots coloured by their place along the curves.
    opacity: float = 1.0
    fill: float = 0.0  # The opacity of the inside.
    halo: bool = False  # A dark edge, which keeps it visible on any photo.
    name: str = ""  # This is shown on hover.


@dataclass(frozen=True)
class Tag:
    text: str
    x: float
    y: float


@dataclass(frozen=True, eq=False)
class Sketch:
    box: Box
    picture: str = ""  # A data address, stretched over the box.
    light: float = 1.0  # The picture's opacity.
    strokes: tuple[Stroke, ...] = ()
    tags: tuple[Tag, ...] = ()

    @property
    def aspect(self) -> float:
        x0, y0, x1, y1 = self.box
        return (x1 - x0) / (y1 - y0)

    def adding(self, *strokes: Stroke) -> Sketch:
        return replace(self, strokes=(*self.strokes, *strokes))


def as_box(values: Iterable[float]) -> Box:
    x0, y0, x1, y1 = map(float, values)
    return x0, y0, x1, y1


def bright(index: int) -> str:
    """A bright colour. Consecutive indices get hues that are far apart."""
    return BRIGHT[3 * index % len(BRIGHT)]


def wheel(count: int) -> list[str]:
    """Colours that run once round the wheel."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in (*BRIGHT, BRIGHT[0])])
    places = np.linspace(0, len(BRIGHT), count, endpoint=False)
    mixed = np.column_stack([np.interp(places, range(len(stops)), channel) for channel in stops.T]).astype(np.uint8)
    return [f"#{row.tobytes().hex()}" for row in mixed]


def graded(curves: Array, weights: Array, colour: str, width: float, levels: int = 5, top: float = 0) -> list[Stroke]:
    """Curves that are bolder the greater their weight, up to `top` if given. Those of no weight are left out."""
    grades = np.ceil(levels * (weights / weights.max(initial=max(top, 1e-12))))
    return [
        Stroke(tuple(curves[grades == grade]), colour, width * (0.4 + 0.6 * share), opacity=share**1.3)
        for grade in range(1, levels + 1)
        if (share := grade / levels) and (grades == grade).any()
    ]


def heat(values: Array) -> Array:
    """Values from 0 to 1 as RGB pixels."""
    return cv2.applyColorMap((255 * values.clip(0, 1)).astype(np.uint8), cv2.COLORMAP_VIRIDIS)[..., ::-1]


def svg(sketch: Sketch, weight: float = 1.0) -> str:
    """The sketch as SVG. Lines scale with the picture, so a small one needs more `weight`."""
    corner, scale, height, pen = _measures(sketch, weight)
    size = f'width="{_UNITS}" height="{height}"'
    parts = [f'<rect {size} fill="{SLATE}"/>']
    if sketch.picture:
        parts.append(f'<image {size} preserveAspectRatio="none" opacity="{sketch.light}" href="{sketch.picture}"/>')
    parts.append(svg_strokes(sketch, weight))
    for tag in sketch.tags:
        x, y = ((tag.x, tag.y) - corner) * scale
        parts.append(
            f'<text x="{max(x, 4 * pen):.0f}" y="{max(y - 5 * pen, 16 * pen):.0f}" font-size="{14 * pen:.0f}" '
            f'font-family="sans-serif" font-weight="600" fill="{CHALK}" stroke="{SLATE}" stroke-width="{3.5 * pen:.0f}"'
            f' paint-order="stroke">{html.escape(terminal_text(tag.text))}</text>'
        )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_UNITS} {height}" {size} fill="none" '
        f'stroke-linecap="round" stroke-linejoin="round">{"".join(parts)}</svg>'
    )


def svg_strokes(sketch: Sketch, weight: float = 1.0) -> str:
    """The part of `svg` that draws the strokes."""
    corner, scale, _, pen = _measures(sketch, weight)
    return "".join(
        path
        for stroke in sketch.strokes
        for path in _paths(stroke, [np.rint((curve - corner) * scale).astype(int) for curve in stroke.curves], pen)
    )


def svg_uri(sketch: Sketch, weight: float = 1.0) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg(sketch, weight).encode(errors="replace")).decode()


def _measures(sketch: Sketch, weight: float) -> tuple[Array, float, int, float]:
    """The sketch's corner and, in the SVG's units, its scale, its height and the width of a line of one pixel."""
    height = max(round(_UNITS / sketch.aspect), 1)
    scale = _UNITS / (sketch.box[2] - sketch.box[0])
    return np.array(sketch.box[:2]), scale, height, weight * max(_UNITS, height) / _USUAL_WIDTH


def _paths(stroke: Stroke, curves: list[Array], pen: float) -> list[str]:
    if stroke.kind in ("dots", "beads"):
        # A line of no length with round ends is a dot.
        moves = [f"M{x} {y}h0" for curve in curves for x, y in curve.tolist()]
    else:
        moves = ["M" + " ".join(map(str, curve.ravel().tolist())) for curve in curves]
    whole, width = "".join(moves), stroke.width * pen
    style = f'stroke-width="{width:.1f}" stroke-opacity="{stroke.opacity:.2f}"'
    if stroke.kind == "dashed":
        style += f' stroke-dasharray="{2 * width:.0f} {2.5 * width:.0f}"'
    if stroke.fill:
        style += f' fill="{stroke.colour}" fill-opacity="{stroke.fill}"'
    edge = f'<path d="{whole}" stroke="{SLATE}" stroke-opacity="0.6" stroke-width="{width + HALO * pen:.1f}"/>'
    painted = zip(moves, wheel(len(moves)), strict=True) if stroke.kind == "beads" else [(whole, stroke.colour)]
    return [edge] * stroke.halo + [f'<path d="{path}" stroke="{colour}" {style}/>' for path, colour in painted]
