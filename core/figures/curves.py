"""How a detector trades finding more against being wrong more."""

import numpy as np
import plotly.graph_objects as go

from ..base.text import plot_text
from ..evaluation.scores import Evaluation
from . import theme
from .shapes import plain

FIGURES = {
    "ap": "AP", "dr_0.3": "Rate at 0.3", "dr_0.4": "Rate at 0.4", "outline_f": "Outline F", "coverage_4": "Coverage",
    "precision_4": "Precision",
}  # fmt: skip
KEY = (
    "A detection is right if it overlaps a true box by half. AP is average precision, and the rates are the objects "
    "found at so many false alarms a photo. Outline F is judged within 2% of the box's diagonal, and the outline's "
    "coverage and precision within 4%."
)
_SHARE = {"range": [-0.02, 1.04], "tickformat": ".0%"}
_DASHES = ("solid", "dash", "dot")  # so that curves that coincide all show


def precision_figure(evaluation: Evaluation, threshold: float, height: int = 380) -> go.Figure:
    axes = {"title": "Recall: objects found", **_SHARE}, {"title": "Precision: detections right", **_SHARE}
    return _curves(evaluation, threshold, "recall", "precision", theme.new_figure(height, xaxis=axes[0], yaxis=axes[1]))


def rate_figure(evaluation: Evaluation, threshold: float, height: int = 380) -> go.Figure:
    axes = {"title": "False alarms a photo", "range": [-0.03, 1.5]}, {"title": "Detection rate", **_SHARE}
    figure = theme.new_figure(height, xaxis=axes[0], yaxis=axes[1])
    return _curves(evaluation, threshold, "false_positives_an_image", "recall", figure)


def score_rows(evaluation: Evaluation, threshold: float) -> list[dict[str, str]]:
    """A row of text for each class, and one for their mean."""
    summary, rows = evaluation.summary(), []
    names = [name for name in FIGURES if name in summary["mean"]]

    def cells(figures: dict[str, float]) -> dict[str, str]:
        return {FIGURES[name]: f"{figures[name]:.3f}" if name in figures else "–" for name in names}

    for label, result in evaluation.classes.items():
        total, wrong = len(result.object_boxes), len(result.false_alarms(threshold))
        counts = {"Found": f"{total - len(result.misses(threshold))} of {total}", "False alarms": str(wrong)}
        rows.append({"Class": label, **counts, **cells(summary["classes"][label])})
    return rows + [{"Class": "Mean", "Found": "", "False alarms": "", **cells(summary["mean"])}] * (len(rows) > 1)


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
