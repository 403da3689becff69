"""The figures of a study. They use only what `paper.svg` can draw, so each is also a file fit for a paper."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from scipy.interpolate import RBFInterpolator

from ..base.arrays import Array, spaced
from ..base.text import plot_text
from ..geometry.procrustes import align
from ..measurement.classifying import AppearanceScores
from ..measurement.design import Design
from ..measurement.study import Comparison
from ..measurement.table import Measurements
from ..measurement.wording import titled
from ..statistics.anova import means_by
from ..statistics.discriminant import Validation
from . import theme
from .shapes import TITLES, Panels, Pen, Trace, faded, plain, xy

MOST_DOTS = 3000  # of a group
_SYMBOLS = ("circle", "square", "diamond", "triangle-up")  # so that groups differ in grey print too
_ELLIPSE = 2.448  # standard deviations that hold 95% of a normal distribution in two dimensions
_LONGEST_NAME = 22
_VISIBLE = 0.1  # a Procrustes distance that the eye sees at once
_GRID_LINES = 16


def space_figure(measured: Measurements, design: Design | None, model: str, marked: int | None = None) -> go.Figure:
    """The first two modes of "PCA" or "KPCA", with an ellipse round 95% of each group."""
    assert measured.space
    shares, prefix = measured.space.shares[model], model[:-1].lower()
    x, y = (measured.objects.get(f"{prefix}{mode}", np.zeros(len(measured))) for mode in (1, 2))
    titles = [f"{TITLES[model]} mode {n + 1} ({shares[n : n + 1].sum():.1%})" for n in range(2)]
    ellipses = [
        plain(
            xy([_ellipse(x[own], y[own])]),
            mode="lines",
            line={"color": faded(theme.series_colour(n), 0.7), "width": 1.5},
        )
        for n, (_, own) in enumerate(_series(measured, design))
        if design and len(own) > 3
    ]
    return _plot(titles[0], titles[1], 440).add_traces([*ellipses, *_dots(measured, design, x, y, marked)])


def trait_figure(measured: Measurements, design: Design | None, column: str, marked: int | None = None) -> go.Figure:
    """A dot an object, a diamond for the mean of each unit that has several, and a bar for each group's mean."""
    series, values = _series(measured, design), measured.objects[column]
    y = np.random.default_rng(0).uniform(-0.27, 0.27, len(measured))
    bars, diamonds = [], [np.empty((0, 2))]
    for row, (_, own) in enumerate(series):
        y[own] += row
        known = np.isfinite(values[own])
        if known.any():
            units = design.units[design.groups == row] if design else own
            means = means_by(values[own][known, None], np.unique(units[known], return_inverse=True)[1])[:, 0]
            bars.append(np.array([(means.mean(), row - 0.38), (means.mean(), row + 0.38)]))
            diamonds.append(np.column_stack([means, np.full(len(means), row)]))
    traces = [trace | {"showlegend": False} for trace in _dots(measured, design, values, y, marked)]
    if design and design.nested:
        marker = {"color": "#FFFFFF", "size": 12, "symbol": "diamond", "line": {"color": "#333333", "width": 1.5}}
        name = f"Mean of one {plot_text(design.unit)}"
        traces.append(plain(xy(diamonds), mode="markers", marker=marker, name=name, showlegend=True))
    traces.append(
        plain(xy(bars), mode="lines", line={"color": theme.NEUTRAL, "width": 4}, name="Mean", showlegend=True)
    )
    height = max(340, 90 + 36 * len(series))
    return _plot(
        plot_text(titled(measured, column)), "", height, yaxis=_named([name for name, _ in series])
    ).add_traces(traces)


def allometry_figure(measured: Measurements, design: Design, marked: int | None = None) -> go.Figure:
    """Drake and Klingenberg's (2008) regression score: shape along the direction in which it changes with size."""
    assert measured.space
    sizes, scores = measured.objects["centroid_size"], np.full(len(measured), np.nan)
    known = sizes[design.members] > 0
    rows, logs = measured.space.rows[design.places[known]], np.log(sizes[design.members[known]])
    slope = (logs - logs.mean()) @ rows
    scores[design.members[known]] = (rows - rows.mean(axis=0)) @ slope / max(np.linalg.norm(slope), 1e-300)
    figure = _plot(plot_text(titled(measured, "centroid_size")), "Shape (regression score)", 400)
    return figure.add_traces(_dots(measured, design, sizes, scores, marked))


def magnification(comparison: Comparison) -> int:
    """How much the groups' differences must be enlarged to be seen."""
    furthest = np.linalg.norm(comparison.means - comparison.means.mean(axis=0), axis=(1, 2)).max()
    return int(np.clip(_VISIBLE / max(furthest, 1e-9), 1, 10))


def means_figure(measured: Measurements, comparison: Comparison, times: float) -> go.Figure:
    """Each group's mean over the mean of all, and the thin-plate spline that bends one into the other."""
    assert measured.space
    centre = comparison.means.mean(axis=0)
    means = centre + times * (align(comparison.means, centre) - centre)
    if measured.space.outlines:  # which may lie at any angle, so they are laid flat
        axis = np.linalg.svd(centre, full_matrices=False)[2][0]
        turn = np.array([axis, [-axis[1], axis[0]]]).T * np.sign(axis[0] or 1)
        centre, means = centre @ turn, means @ turn
    grids = _grids(centre, means)
    panels, pen = Panels.around(means, *(line for grid in grids for line in grid)), Pen.of(centre, measured.space.paths)
    panels = Panels(panels.low - (0, 0.12 * panels.size.max()), panels.size + (0, 0.12 * panels.size.max()))
    columns = len(means) if len(means) < 4 else 2 if len(means) == 4 else 3 if len(means) < 10 else 5
    rows = -(-len(means) // columns)
    traces, titles = [], []
    for number, (name, mean, grid) in enumerate(zip(comparison.design.names, means, grids, strict=True)):
        cell, colour = divmod(number, columns)[::-1], theme.series_colour(number)
        lines = xy([panels.place(line, *cell) for line in grid])
        traces.append(plain(lines, mode="lines", line={"color": faded(theme.NEUTRAL, 0.4), "width": 1}))
        traces += [pen.ghost([panels.place(centre, *cell)]), *pen.traces([panels.place(mean, *cell)], colour, 2.5)]
        title = panels.title(_short(name), colour, *cell)
        titles.append(title | {"yanchor": "top", "font": {"color": colour, "size": 19 if columns < 5 else 15}})
    height = int(np.clip(1200 * panels.size[1] * rows / (panels.size[0] * columns), 220, 300 * rows + 120))
    return panels.canvas(columns, rows, height, annotations=titles).add_traces(traces)


def confusion_figure(validation: Validation, names: Sequence[str]) -> go.Figure:
    """Each row in per cent of its group."""
    shares = validation.confusion / np.maximum(validation.confusion.sum(axis=1, keepdims=True), 1e-9)
    cells = [_rectangle(x - 0.48, y - 0.48, x + 0.48, y + 0.48, faded(theme.PCA, 0.06 + 0.7 * share))
             for (y, x), share in np.ndenumerate(shares) if share or len(names) < 10]  # fmt: skip
    y, x = np.nonzero(shares >= 0.005)
    many = len(names) > 4
    texts = [f"{100 * share:.0f}{'' if many else '%'}" for share in shares[y, x]]
    numbered = (
        [f"{_short(name)} · {number}" for number, name in enumerate(names, 1)] if many else list(map(_short, names))
    )
    across = _named([str(n + 1) for n in range(len(names))] if many else numbered) | {"range": [-0.5, len(names) - 0.5]}
    figure = _plot(
        "Put in (% of the row)",
        "True group",
        max(320, 70 + 28 * len(names)),
        xaxis=across,
        yaxis=_named(numbered),
        shapes=cells,
    )
    return figure.add_traces([plain({"x": x, "y": y}, mode="text", text=texts, textfont={"size": 12 if many else 18})])


def kernels_figure(appearance: AppearanceScores) -> go.Figure:
    """What each kind of evidence achieves alone, and what weight E2LSH-MKL gives it."""
    names = [f"{name.capitalize()}, weight {weight:.2f}" for name, weight in appearance.weights.items()]
    values = 100 * np.array([*appearance.alone.values(), appearance.validation.accuracy])
    bars = [
        _rectangle(0, n - 0.3, value, n + 0.3, theme.PCA if n < len(names) else theme.KPCA)
        for n, value in enumerate(values)
    ]
    line = {"color": theme.NEUTRAL, "width": 2}
    chance = np.array([(100 * appearance.validation.chance, y) for y in (-0.5, len(names) + 0.5)])
    figure = _plot("Accuracy (%)", "", 320, xaxis={"range": [0, 118], "tickvals": [0, 25, 50, 75, 100]},
                   yaxis=_named([*names, "E2LSH-MKL of all"]), shapes=bars)  # fmt: skip
    return figure.add_traces([
        plain(xy([chance]), mode="lines", line=line, name="Always naming the largest", showlegend=True),
        plain({"x": values + 8, "y": np.arange(len(values))}, mode="text", text=[f"{value:.0f}" for value in values]),
    ])  # fmt: skip


def _series(measured: Measurements, design: Design | None) -> list[tuple[str, Array]]:
    if design:
        return [(_short(name), design.members[design.groups == group]) for group, name in enumerate(design.names)]
    return [("All", np.flatnonzero(measured.objects["excluded"] == 0))]


def _dots(measured: Measurements, design: Design | None, x: Array, y: Array, marked: int | None) -> list[Trace]:
    traces = []
    for number, (name, own) in enumerate(_series(measured, design)):
        own = spaced(own[np.isfinite(x[own] + y[own])], MOST_DOTS)
        marker = {"color": theme.series_colour(number), "size": 9 if len(measured) < 600 else 5, "opacity": 0.8}
        traces.append({
            "type": "scatter", "mode": "markers", "x": x[own], "y": y[own], "name": name, "showlegend": bool(design),
            "marker": marker | {"symbol": _SYMBOLS[number % len(_SYMBOLS)]}, "customdata": own.astype(object),
            "hoverinfo": "text", "hovertext": np.array([plot_text(text) for text in measured.objects["name"][own]]),
            "unselected": {"marker": {"opacity": 0.8}},
        })  # fmt: skip
    if marked is not None:
        ring = {"color": "rgba(0,0,0,0)", "size": 20, "line": {"color": theme.DETECTION, "width": 3}}
        traces.append(plain({"x": x[[marked]], "y": y[[marked]]}, mode="markers", marker=ring))
    return traces


def _plot(
    across: str, up: str, height: int, xaxis: Trace | None = None, yaxis: Trace | None = None, **layout: object
) -> go.Figure:
    axes = {"title": {"text": across}} | (xaxis or {}), {"title": {"text": up}} | (yaxis or {})
    return theme.new_figure(height, xaxis=axes[0], yaxis=axes[1], **layout)


def _named(names: Sequence[str]) -> Trace:
    """An axis with a name at each whole number, the first on top."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(names)}
    return ticks | {"range": [len(names) - 0.5, -0.5], "showgrid": False}


def _rectangle(x0: float, y0: float, x1: float, y1: float, colour: str) -> Trace:
    corners = {"x0": x0, "y0": y0, "x1": x1, "y1": y1}
    return corners | {"type": "rect", "fillcolor": colour, "line": {"width": 0}, "layer": "below"}


def _short(name: str) -> str:
    return plot_text(name if len(name) <= _LONGEST_NAME else f"{name[:10]}…{name[11 - _LONGEST_NAME :]}")


def _ellipse(x: Array, y: Array) -> Array:
    variances, axes = np.linalg.eigh(np.cov(x, y))
    turn = np.linspace(0, 2 * np.pi, 61)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    return (x.mean(), y.mean()) + _ELLIPSE * circle * np.sqrt(variances.clip(0)) @ axes.T


def _grids(centre: Array, shapes: Array) -> list[list[Array]]:
    """For each shape, the lines of a square grid round `centre`, bent with it."""
    step = np.ptp(centre, axis=0).max() / (_GRID_LINES - 3)
    counts = np.ceil(np.ptp(centre, axis=0) / step).astype(int) + 2
    low = (centre.min(axis=0) + centre.max(axis=0) - counts * step) / 2
    x, y = (low[axis] + step * np.linspace(0, counts[axis], 4 * counts[axis] + 1) for axis in (0, 1))
    mesh = np.dstack(np.meshgrid(x, y))
    if np.linalg.matrix_rank(centre, 1e-6) < 2:  # points on one line hold no spline
        return [[] for _ in shapes]
    warps = (
        RBFInterpolator(centre, shape, smoothing=1e-6)(mesh.reshape(-1, 2)).reshape(mesh.shape) for shape in shapes
    )
    return [[*warped[::4], *warped.transpose(1, 0, 2)[::4]] for warped in warps]
