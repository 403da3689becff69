"""A Plotly figure of lines, dots, text and rectangles as plain SVG in black on white, without a browser.

Its text must have passed through `plot_text`, whose escapes are also those of XML.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..base.arrays import Array
from ..base.text import terminal_text

_SIZE = 13  # of text, in pixels
_LETTER = 0.58 * _SIZE  # the width of a usual letter
_INK = "#222222"
_CORNERS = {
    "square": np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 0.9,
    "diamond": np.array([(0, -1), (1, 0), (0, 1), (-1, 0)]) * 1.25,
    "triangle-up": np.array([(0, -1.25), (1.15, 0.75), (-1.15, 0.75)]),
}
Place = Callable[[Any, Any], Array]


def svg(figure: go.Figure, width: int = 640) -> str:
    layout, axes = figure.layout, figure.layout.xaxis.visible is not False
    (x0, x1), (y0, y1) = (_range(figure, name) for name in "xy")
    x_ticks, y_ticks = _ticks(layout.xaxis, x0, x1), _ticks(layout.yaxis, y0, y1)
    left = 34 + _LETTER * max(map(len, y_ticks.values()), default=0) if axes else 0
    parts, top = _legend(figure, left, width)
    across = width - left - 16 * axes
    down = layout.height - 60 if axes else across * abs((y1 - y0) / (x1 - x0))
    bottom, height = top + down, top + down + 46 * axes

    def place(x: Any, y: Any) -> Array:
        x, y = np.asarray(x, float), np.asarray(y, float)
        return np.stack([left + across * (x - x0) / (x1 - x0), bottom - down * (y - y0) / (y1 - y0)], axis=-1)

    for box in layout.shapes:
        corners = place([box.x0, box.x1, box.x1, box.x0], [box.y0, box.y0, box.y1, box.y1])
        parts.append(f'<path d="{_path(corners)}z" {_paint("fill", box.fillcolor)}/>')
    for trace in figure.data:
        parts += _drawn(trace, place)
    for note in layout.annotations:
        parts.append(_text(note.text, *place(note.x, note.y) + (0, _SIZE)))
    if axes:
        marks = [f"M{left:.1f} {top:.1f}V{bottom:.1f}h{across:.1f}"]
        for value, text in x_ticks.items():
            marks.append(f"M{(x := place(value, y0)[0]):.1f} {bottom:.1f}v4")
            parts.append(_text(text, x, bottom + 14))
        for value, text in y_ticks.items():
            marks.append(f"M{left:.1f} {(y := place(x0, value)[1]):.1f}h-4")
            parts.append(_text(text, left - 7, y, "end"))
        parts.append(f'<path d="{"".join(marks)}" fill="none" stroke="{_INK}"/>')
        parts.append(_text(layout.xaxis.title.text, left + across / 2, bottom + 35))
        parts.append(f'<g transform="rotate(-90)">{_text(layout.yaxis.title.text, -top - down / 2, 10)}</g>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height:.0f}" width="{width}" '
        f'height="{height:.0f}" font-family="Helvetica, Arial, sans-serif" font-size="{_SIZE}" stroke-linejoin="round">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
    )


def _range(figure: go.Figure, name: str) -> tuple[float, float]:
    if given := figure.layout[f"{name}axis"].range:
        return given
    values = np.concatenate([np.asarray(trace[name], float) for trace in figure.data])
    low, high = (np.nanmin(values), np.nanmax(values)) if np.isfinite(values).any() else (0, 1)
    room = 0.05 * (high - low) + 1e-6 * abs(high) or 1
    return low - room, high + room


def _ticks(axis: Any, low: float, high: float) -> dict[float, str]:
    if axis.tickvals:
        return dict(zip(axis.tickvals, axis.ticktext or map(str, axis.tickvals), strict=True))
    rough = abs(high - low) / 7
    step = next(step for step in 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10]) if step >= rough)
    values = step * np.arange(np.ceil(low / step), high / step) + 0
    return {value: f"{value:.8g}".replace("-", "\N{MINUS SIGN}") for value in values}


def _legend(figure: go.Figure, left: float, width: int) -> tuple[list[str], float]:
    """Its parts, and the height that it takes."""
    parts, x, y = [], left, 12
    for trace in (trace for trace in figure.data if trace.showlegend):
        length = 34 + _LETTER * len(trace.name)
        if x > left and x + length > width:
            x, y = left, y + 19
        if trace.mode == "lines":
            parts.append(f'<path d="M{x + 6:.1f} {y - 7}v14" {_stroke(trace.line)}/>')
        else:
            parts += _markers(trace.marker, np.array([(x + 6, y)]))
        parts.append(_text(trace.name, x + 17, y, "start"))
        x += length
    return parts, y + 16 if parts else 8


def _drawn(trace: Any, place: Place) -> Iterator[str]:
    points = place(trace.x, trace.y).reshape(-1, 2)
    known = np.isfinite(points).all(axis=1)
    if trace.mode == "lines":
        runs = (run[np.isfinite(run).all(axis=1)] for run in np.split(points, np.flatnonzero(~known)))
        fill = _paint("fill", trace.fillcolor) if trace.fill else 'fill="none"'
        yield f'<path d="{"".join(_path(run) for run in runs if len(run))}" {fill} {_stroke(trace.line)}/>'
    elif trace.mode == "text":
        yield from (_text(text, x, y) for text, (x, y) in zip(trace.text, points, strict=True))
    else:
        yield from _markers(trace.marker, points[known])


def _markers(marker: Any, points: Array) -> list[str]:
    radius = 0.42 * marker.size
    if marker.symbol in _CORNERS:
        corners = radius * _CORNERS[marker.symbol]
        sides = _path(np.diff(corners, axis=0)).replace("M", "l")
        dots = [f'<path d="M{x:.1f},{y:.1f}{sides}z"/>' for x, y in (points + corners[0]).tolist()]
    else:
        dots = [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}"/>' for x, y in points.tolist()]
    edge = _stroke(marker.line) if marker.line.width else ""
    return [f"<g {_paint('fill', marker.color, marker.opacity or 1)} {edge}>", *dots, "</g>"]


def _path(points: Array) -> str:
    return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in points.tolist())


def _stroke(line: Any) -> str:
    return f'{_paint("stroke", line.color)} stroke-width="{line.width}"'


def _paint(part: str, colour: str, opacity: float = 1) -> str:
    """Drawing programs do not all read `rgba`."""
    if clear := re.fullmatch(r"rgba\((.*),(.*)\)", colour):
        colour, opacity = f"rgb({clear[1]})", opacity * float(clear[2])
    return f'{part}="{colour}" {part}-opacity="{opacity:.2f}"'


def _text(text: str | None, x: float, y: float, anchor: str = "middle") -> str:
    place = f'x="{x:.1f}" y="{y + 0.35 * _SIZE:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{_INK}">{terminal_text(text)}</text>' if text else ""
