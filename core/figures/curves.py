"""How a detector trades finding more against being wrong more."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import plotly.graph_objects as go

from ..base.text import plot_text
from ..evaluation.scores import FIGURES, Evaluation
from . import theme
from .live import Dial, LiveFigure, Node, Path
from .shapes import plain

KEY = (
    "A detection is right if its box has an intersection over union (IoU) of 0.5 with a true box. AP is average "
    "precision, and the rates are the shares of objects found at so many false alarms a photo. The count error adds up "
    "each photo's miscount, as a share of all objects."
)
SHAPE_KEY = (
    "The mask figures match filled outlines at an IoU of 0.5 or 0.75, and the area error is the median over those "
    "found. Outline F is judged within 2% of the box's diagonal, and the outline's coverage and precision within 4%. "
    "A landmark error is a share of that diagonal."
)
_BOX_FIGURES = ("ap", "dr_0.3", "dr_0.4", "count_error")
_FORMATS = {"count_error": "{:.1%}", "area_error": "{:.1%}", "landmark_error": "{:.2f}%"}
_SHARE = {"range": [-0.02, 1.04], "tickformat": ".0%"}
_PRECISION, _RATE = ("recall", "precision"), ("false_positives_an_image", "recall")
_DASHES = ("solid", "dash", "dot")  # Different dashes keep coinciding curves visible.


def precision_figure(evaluation: Evaluation, threshold: float, height: int = 380) -> go.Figure:
    axes = {"title": "Recall: objects found", **_SHARE}, {"title": "Precision: detections right", **_SHARE}
    return _curves(evaluation, threshold, *_PRECISION, theme.new_figure(height, xaxis=axes[0], yaxis=axes[1]))


def rate_figure(evaluation: Evaluation, threshold: float, height: int = 380) -> go.Figure:
    axes = (
        {"title": "False alarms a photo", "range": _rate_range(evaluation, threshold)},
        {"title": "Detection rate", **_SHARE},
    )
    return _curves(evaluation, threshold, *_RATE, theme.new_figure(height, xaxis=axes[0], yaxis=axes[1]))


def live_figures(evaluation: Evaluation, threshold: Dial) -> tuple[LiveFigure, LiveFigure]:
    """Both figures, with dots that follow the threshold."""

    def dots(measures: tuple[str, str]) -> dict[Path, Node]:
        nodes: dict[Path, Node] = {}
        for number, result in enumerate(own for own in evaluation.classes.values() if len(own.scores)):
            for axis, measure in zip("xy", measures, strict=True):
                places, passed = getattr(result, measure).tolist(), threshold.passed(result.scores)
                nodes["data", 2 * number + 1, axis] = threshold.listed(places[:count][-1:] for count in passed)
        return nodes

    reach = threshold.each(partial(_rate_range, evaluation))
    return (
        LiveFigure(precision_figure(evaluation, 0), dots(_PRECISION)),
        LiveFigure(rate_figure(evaluation, 0), dots(_RATE) | {("layout", "xaxis", "range"): reach}),
    )


def score_tables(evaluation: Evaluation, threshold: float) -> list[tuple[list[dict[str, str]], str]]:
    """The table of box scores and, if the truth allows, that of shape scores. Each is its rows of text and its key."""
    summary = evaluation.summary(threshold)

    def table(names: Sequence[str], counts: dict[str, dict[str, str]]) -> list[dict[str, str]]:
        def cells(figures: dict[str, float]) -> dict[str, str]:
            texts = {name: _FORMATS.get(name, "{:.3f}").format(value) for name, value in figures.items()}
            return {FIGURES[name]: texts.get(name, "–") for name in names if name in summary["mean"]}

        rows = [{"Class": label, **own, **cells(summary["classes"].get(label, {}))} for label, own in counts.items()]
        if len(summary["classes"]) > 1:
            rows.append(dict.fromkeys(rows[0], "") | {"Class": "Mean", **cells(summary["mean"])})
        return rows

    counts = {
        label: {
            "Found": f"{own['objects'] - own['misses']:,} of {own['objects']:,}",
            "False alarms": f"{own['false_alarms']:,}",
        }
        for label, own in summary["counts"].items()
    }
    tables = [(table(_BOX_FIGURES, counts), KEY)]
    if others := [name for name in summary["mean"] if name not in _BOX_FIGURES]:
        tables.append((table(others, {label: {} for label in summary["classes"]}), SHAPE_KEY))
    return tables


def live_tables(evaluation: Evaluation, threshold: Dial) -> list[tuple[list[dict[str, Node]], str]]:
    """`score_tables`, with cells that follow the threshold."""
    tables = []
    for versions in zip(*(score_tables(evaluation, value) for value in threshold.values), strict=True):
        rows = zip(*(rows for rows, _ in versions), strict=True)
        cells = [{name: threshold.listed(row[name] for row in own) for name in own[0]} for own in rows]
        tables.append((cells, versions[0][1]))
    return tables


def _rate_range(evaluation: Evaluation, threshold: float) -> list[float]:
    """A crowd has many false alarms a photo, so the axis reaches past those at the threshold."""
    passed = [
        own.false_positives_an_image[own.scores >= threshold].max(initial=0) for own in evaluation.classes.values()
    ]
    reach = 1.5 * float(max([1, *passed]))
    return [-0.02 * reach, reach]


def _curves(evaluation: Evaluation, threshold: float, across: str, up: str, figure: go.Figure) -> go.Figure:
    """A line for each class, with a dot where the threshold cuts it."""
    traces = []
    for number, (label, result) in enumerate(evaluation.classes.items()):
        if not len(result.scores):
            continue
        x, y, colour = getattr(result, across), getattr(result, up), theme.series_colour(number)
        start = y[0] if up == "precision" else 0
        traces.append({
            "type": "scatter", "mode": "lines", "name": plot_text(label), "showlegend": True,
            "x": np.r_[0, x], "y": np.r_[start, y], "customdata": np.r_[1, result.scores],
            "line": {"color": colour, "width": 3, "dash": _DASHES[number % len(_DASHES)]},
            "hovertemplate": "Threshold %{customdata:.2f}: %{x:.2f}, %{y:.2f}",
        })  # fmt: skip
        cut = np.flatnonzero(result.scores >= threshold)[-1:]
        marker = {"color": colour, "size": 18 - 3 * (number % len(_DASHES)), "line": {"color": "white", "width": 1.5}}
        traces.append(plain({"x": x[cut], "y": y[cut]}, mode="markers", marker=marker, cliponaxis=False))
    return figure.add_traces(traces)
