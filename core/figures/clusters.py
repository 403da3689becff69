"""E2LSH groups on a map, and how the hashes behave."""

from collections.abc import Callable, Sequence

import numpy as np
import plotly.graph_objects as go

from ..base.arrays import Array
from ..base.text import plot_text
from ..data.colours import SERIES
from ..data.counts import counted
from ..grouping.comparison import GroupingScore
from ..grouping.hashing import collision_chance
from ..grouping.neighbours import NeighbourIndex, SearchQuality
from ..grouping.toy import Toy
from .drawing import jpeg_uri, lines
from .live import Dial, LiveFigure, node, packed
from .shapes import Trace, faded, plain, xy
from .theme import DETECTION, KPCA, NEUTRAL, PCA, new_canvas, new_figure, series_colour

_SYMBOLS = ("circle", "diamond", "square", "triangle-up")
_MAP_ASPECT = 1.06
# Wide enough for the labels and the legend, which saves Plotly from drawing twice.
_MARGIN = {"l": 68, "t": 36, "b": 58}
_DISTANCES = np.linspace(0, 2, 101)
_TOY_BOX = (-4.6, -3.3, 4.6, 3.5)
_TOY_REACH = 7.0


def group_name(group: int) -> str:
    return f"Group {group + 1}"


def map_figure(
    points: Array,
    series: Array,
    names: Sequence[str],
    hovers: Sequence[str],
    thumbnail: Callable[[int], Array] | None = None,
    newcomers: Array | None = None,
    height: int = 540,
) -> go.Figure:
    """The first two coordinates, each stretched to fill the map. A point's custom data is its row."""
    everything = points[:, :2] if newcomers is None else np.concatenate([points, newcomers])[:, :2]
    places = (everything - everything.min(0)) / (np.ptp(everything, axis=0) + 1e-9) * (_MAP_ASPECT, 1)
    traces = []
    for number, name in enumerate(names):
        rows = np.flatnonzero(series == number)
        marker = {"color": series_colour(number), "symbol": _SYMBOLS[number // 10 % 4], "size": 10, "opacity": 0.85}
        traces.append(go.Scatter(
            x=places[rows, 0], y=places[rows, 1], mode="markers", name=plot_text(name), marker=marker,
            text=[plot_text(hovers[row]) for row in rows.tolist()], hoverinfo="text", customdata=rows.tolist(),
            unselected={"marker": {"opacity": 0.6}},
        ))  # fmt: skip
    if newcomers is not None:
        x, y = places[len(points) :].T
        star = {"symbol": "star", "size": 24, "color": DETECTION, "line": {"width": 1.5, "color": "white"}}
        traces.append(go.Scatter(x=x, y=y, mode="markers", name="Your photos", marker=star, hoverinfo="skip"))
    images = []
    for row, (x, y) in _beside(places, len(points)) if thumbnail else ():
        assert thumbnail is not None
        picture = {"source": jpeg_uri(thumbnail(row)), "xref": "x", "yref": "y", "layer": "below"}
        images.append(
            picture | {"x": x, "y": y, "sizex": 0.125, "sizey": 0.125, "xanchor": "center", "yanchor": "middle"}
        )
    figure = new_canvas((-0.17, -0.17, _MAP_ASPECT + 0.17, 1.17), height, images=images, showlegend=len(names) <= 24)
    return figure.add_traces(traces)


def _beside(places: Array, count: int) -> list[tuple[int, Array]]:
    """Spots on a grid that are clear of the points but near one, each with the row of the nearest."""
    steps = np.stack(np.meshgrid(np.arange(-0.1, _MAP_ASPECT + 0.12, 0.132), np.arange(-0.1, 1.12, 0.132)), -1)
    spots = steps.reshape(-1, 2)
    gaps = np.abs(spots[:, None] - places).max(2)
    chosen: dict[int, Array] = {}
    for spot in np.argsort(gaps.min(1)):
        free = [row for row in np.argsort(gaps[spot, :count])[:12].tolist() if row not in chosen]
        if gaps[spot].min() > 0.072 and free and gaps[spot, free[0]] < 0.26 and len(chosen) < 40:
            chosen[free[0]] = spots[spot]
    return list(chosen.items())


def bucket_sizes_figure(buckets: Sequence[Array], groups: Array, height: int = 250) -> go.Figure:
    """The fullest buckets of one table, each split by its items' groups."""
    counts = np.array([np.bincount(groups[rows], minlength=groups.max() + 1) for rows in buckets[:60]])
    figure = new_figure(
        height, barmode="stack", bargap=0.15, showlegend=True, yaxis_title="Photos", legend_traceorder="normal",
        xaxis={"title": "Bucket, fullest first", "showgrid": False, "dtick": len(counts) // 12 + 1}, margin=_MARGIN,
    )  # fmt: skip
    bars = [
        {"type": "bar", "x": np.flatnonzero(y) + 1, "y": y[y > 0]}
        | {"name": group_name(group), "marker": {"color": series_colour(group)}}
        for group, y in enumerate(counts.T)
    ]
    return figure.add_traces(bars)


def collision_figure(index: NeighbourIndex, quality: SearchQuality, unit: float, height: int = 330) -> go.Figure:
    """The closed form as lines, and what was measured as dots. `unit` is the median distance."""
    family = index.buckets.family
    distances = np.linspace(0, 1.08 * quality.distances.max(initial=unit), 80)
    figure = _chances_axes(height)
    curves = (
        ("One hash", 1, 1, NEUTRAL, None),
        (f"A key of {family.hashes}", family.hashes, 1, PCA, quality.collisions),
        (f"Any of {family.tables} tables", family.hashes, family.tables, KPCA, quality.meetings),
    )
    traces: list[Trace] = []
    for name, hashes, tables, colour, measured in curves:
        chances = collision_chance(distances, family.width, hashes, tables)
        line = {"color": colour, "width": 3}
        traces.append({"x": distances / unit, "y": chances, "name": name, "mode": "lines", "line": line})
        if measured is not None:
            dots = {"color": colour, "size": 8, "symbol": "circle-open", "line": {"width": 2}}
            place = {"x": quality.distances / unit, "y": measured}
            traces.append(plain(place, mode="markers", marker=dots, name="Measured", hoverinfo="all"))
    return figure.add_traces(traces)


def chances_figure(width: Dial, hashes: Dial, tables: Dial, height: int = 440) -> LiveFigure:
    """The closed form alone, for any bucket width, hashes a key and tables. Distances are in medians."""
    single = width.each(lambda value: packed(collision_chance(_DISTANCES, value), "f8"))
    curves = (
        ("One hash", 1, 1, NEUTRAL),
        (hashes.each("A key of {}".format), hashes.now, 1, PCA),
        (tables.each(lambda count: f"Any of {counted(count, 'table')}"), hashes.now, tables.now, KPCA),
    )
    traces = [
        {"x": packed(_DISTANCES), "y": node("meeting", single=single, hashes=k, tables=count), "name": name}
        | {"mode": "lines", "line": {"color": colour, "width": 3}, "hovertemplate": "%{y:.1%}"}
        for name, k, count, colour in curves
    ]
    figure = _chances_axes(height).update_layout(hovermode="x", xaxis={"range": [0, 2], "hoverformat": ".2f"})
    return LiveFigure(figure, {("data",): traces})


def _chances_axes(height: int) -> go.Figure:
    return new_figure(
        height, xaxis_title="Distance, in medians", yaxis={"title": "Chance of meeting", "range": [-0.03, 1.04]},
        margin=_MARGIN,
    )  # fmt: skip


def recall_figure(quality: SearchQuality, height: int = 330) -> go.Figure:
    tables = np.arange(1, len(quality.recall) + 1)
    figure = new_figure(
        height, xaxis={"title": "Tables used", "type": "log", "tickvals": 2 ** np.arange(8)},
        yaxis={"range": [0, 1.04], "tickformat": ".0%"}, hovermode="x", margin=_MARGIN,
    )  # fmt: skip
    mode = "lines+markers" if len(tables) <= 16 else "lines"
    curves = ("Neighbours found", quality.recall, KPCA), ("Photos examined", quality.examined, PCA)
    return figure.add_traces([
        {"x": tables, "y": shares, "name": name, "mode": mode, "line": {"color": colour, "width": 3}}
        for name, shares, colour in curves
    ])  # fmt: skip


def toy_table_figure(toy: Toy, table: int, height: int = 400) -> go.Figure:
    """One table's lines, with the points coloured by bucket."""
    buckets = np.unique(toy.groups.buckets.find(toy.points)[table], return_inverse=True)[1]
    dashes = ("solid", "dash", "dot", "dashdot")
    traces = [lines(curves, NEUTRAL, 1.5, dashes[n % 4]) for n, curves in enumerate(toy.lines(table, _TOY_REACH))]
    return new_canvas(_TOY_BOX, height).add_traces([*traces, _toy_dots(toy, buckets)])


def toy_groups_figure(toy: Toy, row: int = 0, height: int = 400) -> go.Figure:
    """The merged groups, over one point's bucket in every table: darker places meet it more often."""
    tables = toy.groups.buckets.family.tables
    shade = faded(series_colour(toy.groups.labels[row]), max(0.7 / (tables + 1), 0.03))
    cells = [toy.cell(table, toy.points[row], _TOY_REACH) for table in range(tables)]
    traces = [plain(xy([cell]), fill="toself", fillcolor=shade, mode="none") for cell in cells]
    star = {"symbol": "star", "size": 22, "color": DETECTION, "line": {"width": 1.5, "color": "white"}}
    mark = plain(xy([toy.points[[row]]]), mode="markers", marker=star)
    return new_canvas(_TOY_BOX, height).add_traces([*traces, _toy_dots(toy, toy.groups.labels), mark])


def _toy_dots(toy: Toy, series: Array) -> Trace:
    # Numbers on a scale, since Plotly is slow to check a colour for each point.
    scale = {"color": series % len(SERIES), "colorscale": SERIES, "cmin": 0, "cmax": len(SERIES) - 1}
    marker = scale | {"size": 9, "line": {"width": 0.6, "color": "white"}}
    return plain(
        {"x": toy.points[:, 0], "y": toy.points[:, 1]}, mode="markers", marker=marker, hoverinfo="none",
        customdata=list(range(len(series))), unselected={"marker": {"opacity": 1}},
    )  # fmt: skip


def groupings_figure(scores: Sequence[GroupingScore], height: int = 340) -> go.Figure:
    """Balance, purity and stability on one axis, and time on another."""
    figure = new_figure(
        height, barmode="group", xaxis_domain=[0, 0.68], yaxis={"range": [0, 1.12], "tickvals": [0, 0.5, 1]},
        xaxis2={"domain": [0.79, 1], "anchor": "y2", "automargin": True},
        yaxis2={"anchor": "x2", "visible": False, "range": [0, 1150 * max(score.seconds for score in scores)]},
    )  # fmt: skip
    for score, colour in zip(scores, (KPCA, PCA, NEUTRAL), strict=False):
        bar = {
            "name": score.method, "marker_color": colour, "textposition": "outside", "hoverinfo": "skip",
            "constraintext": "none", "cliponaxis": False,
        }  # fmt: skip
        shares = [score.balance, score.purity, score.stability]
        figure.add_bar(x=["Balance", "Purity", "Stability"], y=shares, texttemplate="%{y:.2f}", **bar)
        figure.add_bar(
            x=["Time"], y=[1000 * score.seconds], xaxis="x2", yaxis="y2", texttemplate="%{y:.1f} ms", showlegend=False,
            **bar,
        )  # fmt: skip
    return figure
