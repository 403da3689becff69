"""Shapes drawn side by side at one scale, for every figure about modes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..base.arrays import Array
from ..data.images import load_photo
from ..data.shapes import Shape
from ..deformation.review import Flag
from ..geometry.polylines import closed_up
from ..geometry.procrustes import align, superimpose
from . import theme
from .drawing import add_picture, joined

COLOURS = {"PCA": theme.PCA, "KPCA": theme.KPCA}
TITLES = {"PCA": "PCA", "KPCA": "Kernel PCA"}
_MOST_WIRED = 150  # more dots than this show the shape by themselves
Trace = dict[str, Any]


def faded(colour: str, opacity: float) -> str:
    return f"rgba({', '.join(str(int(colour[at : at + 2], 16)) for at in (1, 3, 5))}, {opacity})"


def xy(curves: Sequence[Array] | Array) -> Trace:
    return dict(zip("xy", joined(curves).T, strict=True))


@dataclass(frozen=True, eq=False)
class Pen:
    """How a set's points are drawn: runs that are joined up, and the rest as dots."""

    paths: tuple[Array, ...]
    dots: Array
    filled: bool

    @classmethod
    def of(cls, mean: Array, paths: tuple[Array, ...] | None = None) -> Pen:
        """With no `paths` given, one closed ring. Where there are none at all, a wire frame holds the dots together."""
        numbers = np.arange(len(mean))
        paths = (closed_up(numbers),) if paths is None else paths
        dots = np.delete(numbers, [number for path in paths for number in path])
        return cls(paths or (_wire_frame(mean) if len(mean) <= _MOST_WIRED else ()), dots, len(paths) == 1)

    def places(self, shapes: Sequence[Array] | Array) -> list[Trace]:
        """The coordinates alone of the two traces that `traces` gives."""
        return [xy([s[path] for s in shapes for path in self.paths]), xy([s[self.dots] for s in shapes])]

    def traces(self, shapes: Sequence[Array] | Array, colour: str, width: float = 3) -> list[Trace]:
        line, dots = self.places(shapes)
        fill = {"fill": "toself", "fillcolor": faded(colour, 0.2)} if self.filled else {}
        return [
            plain(line, mode="lines", line={"color": colour, "width": width}, **fill),
            plain(dots, mode="markers", marker={"color": colour, "size": 2.4 * width}),
        ]

    def ghost(
        self, shapes: Sequence[Array] | Array, colour: str = theme.NEUTRAL, opacity: float = 0.7, width: float = 1.3
    ) -> Trace:
        return plain(self.places(shapes)[0], mode="lines", line={"color": faded(colour, opacity), "width": width})


def plain(place: Trace, **style: object) -> Trace:
    return {"type": "scatter", "hoverinfo": "skip", "showlegend": False, **place, **style}


@dataclass(frozen=True, eq=False)
class Panels:
    """Equal cells on one canvas, so that every panel has the same scale."""

    low: Array
    size: Array

    @classmethod
    def around(cls, *shapes: Array, margin: float = 0.06) -> Panels:
        points = np.concatenate([shape.reshape(-1, 2) for shape in shapes])
        low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
        room = margin * (high - low).max()
        return cls(low - room, high - low + 2 * room)

    def place(self, points: Array, column: float, row: float = 0) -> Array:
        return points - self.low + self.size * (column, row)

    def canvas(self, columns: int, rows: int, height: int, **layout: object) -> go.Figure:
        width, depth = self.size * (columns, rows)
        return theme.new_canvas((0, 0, width, depth), height, dragmode=False, **layout)

    def title(self, text: str, colour: str, column: float, row: float = 0, size: int = 19) -> Trace:
        x, y = self.size * (column + 0.5, row)
        font = {"color": colour, "size": size}
        return {"text": text, "x": x, "y": y, "yanchor": "bottom", "showarrow": False, "font": font}


def shape_figure(shape: Array, pen: Pen, colour: str, ghost: Array, frame: Array, height: int = 260) -> go.Figure:
    """One shape over a faint other, in a view that holds all the shapes of `frame`."""
    panels = Panels.around(shape, frame)
    traces = [pen.ghost([panels.place(ghost, 0)]), *pen.traces([panels.place(shape, 0)], colour)]
    return panels.canvas(1, 1, height).add_traces(traces)


def flag_figure(flag: Flag, pen: Pen, mean: Array, used: Array | None, height: int = 220) -> go.Figure:
    """A flagged specimen as it was given, over the mean, and beside it the `used` points if it was mended.

    The landmarks at fault are ringed and numbered. One that lies far away is drawn at the edge, in its direction.
    """
    faulty = list(flag.landmarks)
    sound = np.isfinite(flag.points[:, 0]) & ~np.isin(np.arange(len(mean)), faulty)
    # A mirror image is drawn as the reflection of its mended self, since no rotation makes it fit.
    facing = np.array([-1 if flag.kind == "mirrored" else 1, 1])
    given = (
        superimpose(flag.points * facing, mean, sound if sound.sum() > 1 else np.isfinite(flag.points[:, 0])) * facing
    )
    reach = 1.35 * np.linalg.norm(mean, axis=1).max()
    given[faulty] /= np.maximum(np.linalg.norm(given[faulty], axis=1, keepdims=True) / reach, 1)
    shown = [("As given", given, theme.DETECTION)]
    shown += [("As used", align(used, mean), theme.TRUTH)] if used is not None else []
    panels = Panels.around(mean, *(shape for _, shape, _ in shown), margin=0.17 if faulty else 0.08)
    traces, titles = [], []
    for column, (title, shape, colour) in enumerate(shown):
        placed = panels.place(shape, column)
        traces += [pen.ghost([panels.place(mean, column)], width=2), *pen.traces([placed], colour, 2)]
        traces.append(plain(
            {"x": placed[faulty, 0], "y": placed[faulty, 1]}, mode="markers+text", text=[str(n + 1) for n in faulty],
            textposition="top center", textfont={"color": colour, "size": 14}, cliponaxis=False,
            marker={"symbol": "circle-open", "size": 15, "color": colour, "line": {"width": 2}},
        ))  # fmt: skip
        titles.append(panels.title(title, colour, column, size=15))
    return panels.canvas(len(shown), 1, height, annotations=titles, margin={"t": 26}).add_traces(traces)


def photo_figure(shape: Shape, pen: Pen, height: int = 260) -> go.Figure:
    """The part of its photo that a shape came from."""
    assert shape.photo
    panels = Panels.around(shape.points, margin=0.15)
    figure = panels.canvas(1, 1, height)
    (x0, y0), (x1, y1) = panels.place(np.array([(0, 0), (shape.photo.width, shape.photo.height)]), 0)
    add_picture(figure, load_photo(shape.photo, 1024), (x0, y0, x1, y1))
    return figure.add_traces(pen.traces([panels.place(shape.points, 0)], theme.TRUTH, 2))


def _wire_frame(points: Array) -> tuple[Array, ...]:
    """Joins two points unless a third is nearer to both than they are to each other."""
    apart = np.linalg.norm(points[:, None] - points, axis=-1)
    detour = np.array([np.maximum(row, apart).min(axis=1) for row in apart])
    return tuple(np.argwhere(np.triu(apart <= detour, 1)))
