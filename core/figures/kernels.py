"""Kernel matrices, their weights, and how the methods score."""

from collections.abc import Sequence

import cv2
import numpy as np
import plotly.graph_objects as go

from ..base.arrays import Array
from ..base.text import plot_text
from ..mkl.comparison import Trial
from ..mkl.evidence import KernelMatrices, Verdict
from ..mkl.settings import METHODS
from .clusters import group_name
from .drawing import jpeg_uri
from .shapes import faded
from .theme import DETECTION, KPCA, NEUTRAL, PCA, TRUTH, new_figure, series_colour


def weights_figure(weights: Array, titles: Sequence[str], pictures: Sequence[Sequence[Array]] = ()) -> go.Figure:
    """(groups, kernels) weights, each row beside a few `pictures` of its group."""
    groups, kernels = weights.shape
    left = 0.3 if pictures else 0
    figure = new_figure(
        60 + groups * (78 if groups <= 4 else 54),
        xaxis={"side": "top", "showgrid": False, "domain": [left, 1], "tickvals": list(range(kernels)),
               "autotickangles": [0, -90], "tickfont": {"size": 13},
               "ticktext": [plot_text(title).replace(" ", "<br>", 1) for title in titles], "fixedrange": True},
        yaxis={"range": [groups - 0.5, -0.5], "showgrid": False, "tickvals": list(range(groups)), "anchor": "free",
               "ticktext": [group_name(g) + " " for g in range(groups)] if groups > 1 else ["All "],
               "fixedrange": True},
        images=[
            {"source": jpeg_uri(np.hstack([_square(picture) for picture in row])), "xref": "paper", "yref": "y",
             "x": 0, "y": group, "sizex": left - 0.01, "sizey": 0.94, "yanchor": "middle"}
            for group, row in enumerate(pictures) if len(row)
        ],
    )  # fmt: skip
    return figure.add_heatmap(
        z=weights, zmin=0, zmax=max(weights.max(), 2 / kernels), showscale=False, xgap=4, ygap=4, hoverinfo="skip",
        colorscale=[[0, faded(KPCA, 0.06)], [1, faded(KPCA, 0.9)]],
    ).add_trace(_cell_labels([f"{weight:.0%}" for weight in weights.ravel()], kernels, 17))  # fmt: skip


def objective_figure(histories: Sequence[Array], names: Sequence[str], height: int = 290) -> go.Figure:
    """Each machine's objective as a share of its value under equal weights."""
    steps = max(map(len, histories))
    figure = new_figure(
        height, showlegend=len(names) <= 6, legend={"y": 1.12}, yaxis={"title": "Objective", "tickformat": ".0%"},
        xaxis={"title": "Iteration", "dtick": steps // 8 + 1, "range": [-0.3, max(steps - 0.7, 1)]},
    )  # fmt: skip
    return figure.add_traces([
        go.Scatter(y=np.exp(values - values[0]), name=plot_text(name), mode="lines+markers", line={"width": 2.5})
        for values, name in zip(histories, names, strict=True)
    ])  # fmt: skip


def matrix_pictures(matrices: KernelMatrices, side: int = 360) -> list[Array]:
    """Each base kernel and then the combined one, with the groups' colours along two edges."""
    colours = np.array([list(bytes.fromhex(series_colour(group)[1:])) for group in matrices.groups], np.uint8)
    rows, rim = np.arange(side) * len(colours) // side, side // 30
    apart = ~np.eye(len(colours), dtype=bool)
    pictures = []
    for kernel in (*matrices.base, matrices.combined):
        # By rank among the like pairs, since the contrast between groups would hide that within them.
        levels = np.quantile(kernel[apart], [0, 0.5, 0.7, 0.8, 0.9, 0.96, 1])
        grey = np.interp(kernel, levels, [0, 25, 60, 110, 170, 220, 255]).astype(np.uint8)
        picture = np.full((side + rim, side + rim, 3), 128, np.uint8)
        picture[rim:, rim:] = cv2.applyColorMap(grey, cv2.COLORMAP_VIRIDIS)[rows][:, rows, ::-1]
        picture[:rim, rim:], picture[rim:, :rim] = colours[rows], colours[rows, None]
        pictures.append(picture)
    return pictures


def methods_figure(trials: Sequence[Trial], height: int = 300) -> go.Figure:
    """Held-out accuracy with its spread."""
    low = min(trial.accuracy - trial.spread for trial in trials)
    figure = new_figure(
        height, yaxis={"autorange": "reversed", "ticksuffix": " "},
        xaxis={"title": "Held-out accuracy", "tickformat": ".0%", "range": [low - 0.03, 1.01]},
    )  # fmt: skip
    return figure.add_scatter(
        x=[trial.accuracy for trial in trials], y=[METHODS[trial.method] for trial in trials], mode="markers",
        marker={"size": 15, "color": [KPCA if trial.method == "e2lsh-mkl" else PCA for trial in trials]},
        error_x={"array": [trial.spread for trial in trials], "color": NEUTRAL, "thickness": 1.5},
        hovertemplate="%{y}: %{x:.1%}<extra></extra>",
    )  # fmt: skip


def confusion_figure(trial: Trial, labels: Sequence[str]) -> go.Figure:
    """A point's custom data is its cell, counted row by row."""
    counts, count = trial.confusion, len(labels)
    ticks = {"tickvals": list(range(count)), "ticktext": [plot_text(label[:24]) + " " for label in labels]}
    ticks |= {"showgrid": False, "fixedrange": True, "constrain": "domain"}
    side = int(np.clip(130 + 26 * count, 340, 760))
    figure = new_figure(
        side, xaxis=ticks | {"title": "Predicted", "range": [-0.5, count - 0.5]},
        yaxis=ticks | {"title": "True", "range": [count - 0.5, -0.5]},
    )  # fmt: skip
    shares = np.sqrt(counts / np.maximum(counts.sum(1, keepdims=True), 1))
    scale = [[0, faded(DETECTION, 0.9)], [0.5, faded(NEUTRAL, 0.08)], [1, faded(TRUTH, 0.75)]]
    figure.add_heatmap(
        z=shares * (2 * np.eye(count) - 1), zmin=-1, zmax=1, colorscale=scale, showscale=False, xgap=2, ygap=2,
        hoverinfo="skip",
    )  # fmt: skip
    # Heat maps take no clicks, so unseen markers lie over the cells.
    cells = _cell_labels([str(value or "") for value in counts.ravel()], count, 18 if count <= 8 else 12).update(
        mode="markers+text", hoverinfo="none", customdata=list(range(count**2)),
        marker={"symbol": "square", "size": (side - 100) / count, "color": "rgba(0,0,0,0)"},
    )  # fmt: skip
    return figure.add_trace(cells)


def votes_figure(verdict: Verdict, titles: Sequence[str], labels: Sequence[str]) -> go.Figure:
    """Each kernel's push towards the winning class or its rival."""
    values = [*verdict.votes, verdict.prior]
    sides = f"← {plot_text(labels[verdict.rival])}      log-odds      {plot_text(labels[verdict.winner])} →"
    reach = 1.35 * max(np.abs(values).max(), 0.1)
    figure = new_figure(
        90 + 32 * len(values),
        xaxis={"title": sides, "range": [-reach, reach], "zeroline": True, "zerolinecolor": NEUTRAL},
        yaxis={"autorange": "reversed", "showgrid": False, "tickvals": list(range(len(values))),
               "ticktext": [plot_text(title) + " " for title in (*titles, "Bias")]},
    )  # fmt: skip
    colours = [TRUTH if vote > 0 else DETECTION for vote in verdict.votes] + [NEUTRAL]
    return figure.add_bar(
        x=values, orientation="h", marker_color=colours, texttemplate="%{x:+.1f}", textposition="outside",
        hoverinfo="skip",
    )  # fmt: skip


def _cell_labels(texts: list[str], columns: int, size: int) -> go.Scatter:
    """The cells' texts as a trace, so that they take the page's text colour."""
    y, x = np.divmod(np.arange(len(texts)), columns)
    return go.Scatter(x=x, y=y, text=texts, mode="text", textfont_size=size, hoverinfo="skip", showlegend=False)


def _square(picture: Array, side: int = 112) -> Array:
    height, width = picture.shape[:2]
    cut = min(height, width)
    middle = picture[(height - cut) // 2 :, (width - cut) // 2 :][:cut, :cut]
    return cv2.resize(middle, (side, side), interpolation=cv2.INTER_AREA)
