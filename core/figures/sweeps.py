"""Four views of a sweep's runs, and the plan of a sweep."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean, median
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from ..base.text import plot_text
from ..evaluation.scores import LOWER_IS_BETTER
from ..workspace.records import Run
from ..workspace.results import METRICS, label_of, merit, ranked, shown
from .drawing import lines
from .theme import NEUTRAL, SCALE, new_figure, series_colour

_MAX_LEVELS = 8  # A setting with more values than this is binned.
_HEIGHT = 330
# A score's axis or colours span at least this much, so that noise does not look like a finding.
_LEAST_SPAN = 0.04


def curves_figure(runs: Sequence[Run], metric: str, key: str) -> go.Figure:
    """Plot the score against one setting, with a line for each value of the next setting, or else for each class."""
    figure = new_figure(_HEIGHT, xaxis_title=plot_text(label_of(key)), yaxis_title=METRICS[metric], showlegend=True)
    figure.update_xaxes(_scale([run.settings[key] for run in runs]))
    figure.update_yaxes(autorangeoptions_include=_span(run.score(metric) for run in runs))
    others = [other for other in runs[0].varied if other != key]
    if not others:
        for number, label in enumerate(_classes(runs)):
            _add_curve(figure, runs, key, metric, label, plot_text(label), series_colour(number), 2)
        if len(_classes(runs)) > 1:
            _add_curve(figure, runs, key, metric, None, "Mean", NEUTRAL, 4.5)
    elif len(levels := sorted({run.settings[others[0]] for run in runs})) <= min(_MAX_LEVELS, len(runs) / 2):
        for number, level in enumerate(levels):
            alike = [run for run in runs if run.settings[others[0]] == level]
            _add_curve(figure, alike, key, metric, None, plot_text(shown(level)), series_colour(number), 2.5)
        figure.update_layout(legend_title={"text": plot_text(label_of(others[0])), "side": "left", "font_size": 14})
    else:
        figure.add_trace(_dots(runs, metric, lambda run: _placed(run.settings[key])))
    return figure


def heat_figure(runs: Sequence[Run], metric: str, key: str) -> go.Figure:
    """Plot the mean score over two settings, or over one setting and the classes."""
    other = next((other for other in runs[0].varied if other != key), None)
    columns, column_of = _levels([run.settings[key] for run in runs])
    if other:
        rows, row_of = _levels([run.settings[other] for run in runs])
        entries = [(row_of[place], column_of[place], run.score(metric)) for place, run in enumerate(runs)]
    else:
        rows = _classes(runs)
        entries = [
            (r, column_of[c], run.score(metric, row)) for c, run in enumerate(runs) for r, row in enumerate(rows)
        ]
    cells = defaultdict(list)
    for row, column, score in entries:
        if score is not None:
            cells[row, column].append(score)
    grid = [[fmean(cells[r, c]) if cells[r, c] else None for c in range(len(columns))] for r in range(len(rows))]
    figure = new_figure(
        _HEIGHT,
        xaxis={"title": plot_text(label_of(key)), "type": "category", "showgrid": False},
        yaxis={"title": plot_text(label_of(other)) if other else None, "type": "category", "showgrid": False},
    )
    low, high = _span(score for row in grid for score in row)
    return figure.add_heatmap(
        x=list(map(plot_text, columns)), y=list(map(plot_text, rows)), z=grid, colorscale=SCALE, showscale=False,
        zmin=low, zmax=high, reversescale=metric in LOWER_IS_BETTER, xgap=3, ygap=3, texttemplate="%{z:.3f}",
        hoverongaps=False,
        hovertemplate=f"%{{x}}, %{{y}}<br>{METRICS[metric]} %{{z:.3f}}<extra></extra>",
    )  # fmt: skip


def trade_off_figure(runs: Sequence[Run], metric: str) -> go.Figure:
    """Plot the score against the time to detect. The line joins the runs that no other beats on both."""
    front: list[Run] = []
    for run in sorted(runs, key=lambda run: run.detect_seconds):
        if not front or merit(run, metric) > merit(front[-1], metric):
            front.append(run)
    figure = new_figure(_HEIGHT, xaxis_title="Detection, ms a photo", yaxis_title=METRICS[metric])
    figure.update_yaxes(autorangeoptions_include=_span(run.score(metric) for run in runs))
    figure.add_scatter(
        x=[1000 * run.detect_seconds for run in front], y=[run.score(metric) for run in front], mode="lines",
        line={"color": NEUTRAL, "shape": "hv", "dash": "dot"}, hoverinfo="skip", showlegend=False,
    )  # fmt: skip
    return figure.add_trace(_dots(runs, metric, lambda run: 1000 * run.detect_seconds))


def parallel_figure(runs: Sequence[Run], metric: str) -> go.Figure:
    """Draw each run as a line through its settings, time and score. Scatter traces are used, so SVG export works."""
    runs = ranked(runs, metric)[::-1]
    columns = {label_of(key): [run.settings[key] for run in runs] for key in runs[0].varied}
    columns["ms a photo"] = [round(1000 * run.detect_seconds, 1) for run in runs]
    columns[METRICS[metric]] = [round(_score(run, metric), 3) for run in runs]
    heights, marks = zip(*map(_upright_axis, columns.values()), strict=True)
    names = [plot_text(name).replace(" ", "<br>", 1) if len(name) > 12 else plot_text(name) for name in columns]
    figure = new_figure(
        _HEIGHT,
        showlegend=False,
        xaxis={"tickvals": list(range(len(names))), "ticktext": names, "range": [-0.4, len(names) - 0.6],
               "tickangle": 0, "showgrid": False, "fixedrange": True},
        yaxis={"visible": False, "range": [-0.15, 1.15], "fixedrange": True},
    )  # fmt: skip
    figure.add_trace(lines([np.array([[x, 0], [x, 1]]) for x in range(len(names))], NEUTRAL, 1.5))
    merits = [1 - height if metric in LOWER_IS_BETTER else height for height in heights[-1]]
    colours = sample_colorscale(SCALE, [0.15 + 0.75 * share for share in merits])
    figure.add_traces([
        {"type": "scatter", "y": line, "mode": "lines+markers", "hovertext": _hover(run, metric), "hoverinfo": "text",
         "line": {"color": colour, "width": 5 if run is runs[-1] else 1.8, "shape": "spline", "smoothing": 0.4},
         "opacity": 1 if run is runs[-1] else 0.7}
        for run, line, colour in zip(runs, np.transpose(heights).tolist(), colours, strict=True)
    ])  # fmt: skip
    notes = [(place, height, text) for place, axis in enumerate(marks) for height, text in axis.items()]
    x, y, text = zip(*notes, strict=True)
    sides = ["middle center" if height in (0, 1) else "middle left" for height in y]
    clear = [{0: -0.08, 1: 1.08}.get(height, height) for height in y]
    return figure.add_scatter(x=x, y=clear, text=text, mode="text", textposition=sides, hoverinfo="skip")


def plan_figure(points: Sequence[Mapping[str, Any]], now: Mapping[str, Any]) -> go.Figure:
    """Show where a sweep will look, over its first two settings, and where the settings stand `now`."""
    first, second, *_ = *points[0], ""
    figure = new_figure(
        _HEIGHT if second else 170,
        xaxis_title=plot_text(label_of(first)),
        yaxis={"title": plot_text(label_of(second)), "visible": bool(second)},
    )
    figure.update_xaxes(_scale([point[first] for point in points]))
    figure.update_yaxes(_scale([point.get(second, 0) for point in points]))
    for name, rows, marker in (
        ("To try", points, {"size": 14, "color": series_colour(0)}),
        ("Your settings now", [now], {"size": 24, "color": series_colour(1), "symbol": "circle-open", "line_width": 3}),
    ):
        x, y = ([_placed(row.get(key, 0)) for row in rows] for key in (first, second))
        figure.add_scatter(x=x, y=y, name=name, mode="markers", marker=marker, hoverinfo="x+y" if second else "x")
    return figure


def _add_curve(
    figure: go.Figure,
    runs: Sequence[Run],
    key: str,
    metric: str,
    label: str | None,
    name: str,
    colour: str,
    width: float,
) -> None:
    scores = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.settings[key]):
        if (score := run.score(metric, label)) is not None:
            scores[_placed(run.settings[key])].append(score)
    figure.add_scatter(
        x=list(scores), y=list(map(fmean, scores.values())), name=name, mode="lines+markers",
        line={"color": colour, "width": width}, marker_size=8, hovertemplate="%{x}: %{y:.3f}",
    )  # fmt: skip


def _dots(runs: Sequence[Run], metric: str, x: Callable[[Run], Any]) -> go.Scatter:
    runs = ranked(runs, metric)[::-1]
    best = runs[-1]
    return go.Scatter(
        x=list(map(x, runs)), y=[run.score(metric) for run in runs], mode="markers", showlegend=False,
        hovertext=[_hover(run, metric) for run in runs], hoverinfo="text",
        marker={"color": [series_colour(run is best) for run in runs], "opacity": 0.9, "line_width": 0,
                "size": [20 if run is best else 11 for run in runs],
                "symbol": ["star" if run is best else "circle" for run in runs]},
    )  # fmt: skip


def _levels(values: Sequence[Any]) -> tuple[list[str], list[int]]:
    """Return the names of the distinct values, or of five bins of them, and the level of each value."""
    distinct = sorted(set(values))
    if len(distinct) <= _MAX_LEVELS or isinstance(distinct[0], str):
        return list(map(shown, distinct)), [distinct.index(value) for value in values]
    bins = np.array_split(distinct, 5)
    places = np.searchsorted([part[-1] for part in bins], values).tolist()
    return [f"{part[0]:.3g}–{part[-1]:.3g}" for part in bins], places


def _upright_axis(values: Sequence[Any]) -> tuple[list[float], dict[float, str]]:
    """Return each value's height from 0 to 1, and the heights to mark."""
    distinct = sorted(set(values))
    named = isinstance(distinct[0], str | bool)
    numbers = [distinct.index(value) for value in values] if named else values
    numbers = np.log(numbers).tolist() if _logarithmic(distinct) else numbers
    low, high = min(numbers), max(numbers)
    heights = [(number - low) / (high - low) if high > low else 1.0 for number in numbers]
    pairs = zip(heights, values, strict=True)
    return heights, {height: plot_text(shown(value)) for height, value in pairs if named or height in (0, 1)}


def _logarithmic(distinct: Sequence[Any]) -> bool:
    low, high = distinct[0], distinct[-1]
    return not isinstance(low, str | bool) and 0 < 30 * low <= high and median(distinct) < high / 4


def _scale(values: Sequence[Any]) -> dict[str, Any]:
    """Return an axis with a tick at each value, if they are few."""
    distinct = sorted(set(values))
    if isinstance(distinct[0], str | bool):
        return {"type": "category"}
    ticks = distinct if len(distinct) <= 6 else None
    return {"type": "log" if _logarithmic(distinct) else "linear", "tickvals": ticks, "tickformat": ".4~g"}


def _span(scores: Iterable[float | None]) -> tuple[float, float]:
    known = [score for score in scores if score is not None] or [0]
    low = min(min(known), max(max(known) - _LEAST_SPAN, 0))
    return low, max(max(known), low + _LEAST_SPAN)


def _classes(runs: Sequence[Run]) -> list[str]:
    return list(runs[0].metrics.get("classes", ()))


def _score(run: Run, metric: str) -> float:
    return run.score(metric) or 0.0


def _placed(value: Any) -> Any:
    return plot_text(shown(value)) if isinstance(value, str | bool) else value


def _hover(run: Run, metric: str) -> str:
    return f"{plot_text(run.name)}<br>{METRICS[metric]} {_score(run, metric):.3f}, {1000 * run.detect_seconds:.0f} ms"
