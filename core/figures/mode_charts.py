"""The numbers behind the modes: spectra, the kernel matrix, shape space and held-out error."""

import numpy as np
import plotly.graph_objects as go

from ..base.arrays import Array, spread
from ..base.text import plot_text
from ..deformation.explore import SpaceMap, kernel_matrix
from ..deformation.modes import Modes
from ..deformation.scoreboard import Scoreboard
from ..grouping.space import squared_distances
from . import theme
from .shapes import COLOURS, TITLES, faded

_CLICK_SIDE = 30


def spectrum_figure(modes: Modes, name: str, height: int = 380) -> go.Figure:
    """Each mode's share of the variance in the space of the model called `name`, and their running sum."""
    model, colour = modes.by_name()[name], COLOURS[name]
    numbers = np.arange(1, model.count + 1)
    figure = theme.new_figure(
        height, margin={"t": 84}, title=_title(f"{TITLES[name]}<br><sup>in {model.space}</sup>", colour),
        xaxis={"title": "Mode", "dtick": 1 + model.count // 16, "showgrid": False},
        yaxis={"title": "Share of variance", "range": [0, 1.04], "tickformat": ".0%"},
    )  # fmt: skip
    figure.add_bar(
        x=numbers, y=model.variance_share, customdata=model.components.variances, name="Each", marker_color=colour,
        hovertemplate="Mode %{x}: %{y:.1%}, eigenvalue %{customdata:.3g}<extra></extra>",
    )  # fmt: skip
    return figure.add_scatter(
        x=numbers, y=np.cumsum(model.variance_share), name="Cumulative", mode="lines+markers", line_color=theme.NEUTRAL,
        hovertemplate="Modes 1 to %{x}: %{y:.1%}<extra></extra>",
    )  # fmt: skip


def kernel_figure(modes: Modes, height: int = 380) -> go.Figure:
    matrix = kernel_matrix(modes).astype(np.float32)
    axis = {"showticklabels": False, "showgrid": False, "ticks": "", "constrain": "domain"}
    figure = theme.new_figure(
        height, margin={"t": 84}, title=_title("Kernel matrix<br><sup>how alike each pair is</sup>", theme.KPCA),
        xaxis={**axis, "title": "Shapes, along PCA's mode 1"},
        yaxis={**axis, "autorange": "reversed", "scaleanchor": "x"},
    )  # fmt: skip
    return figure.add_heatmap(
        z=matrix, colorscale=theme.SCALE, colorbar={"thickness": 10, "outlinewidth": 0},
        hovertemplate="%{z:.4f}<extra></extra>",
    )  # fmt: skip


def space_figure(
    space: SpaceMap, name: str, scores: Array, names: list[str], flagged: list[int], marked: Array, height: int = 380
) -> go.Figure:
    """Shapes as points over the plausibility map, with a ring at the place `marked`.

    A point's `customdata` is its number. Clicks between points land on unseen ones, whose number is -1.
    """
    colour, (across, up) = COLOURS[name], space.modes
    figure = theme.new_figure(
        height, margin={"t": 36}, title=_title(TITLES[name], colour), showlegend=False, dragmode=False,
        clickmode="event+select", hovermode="closest",
        xaxis={"title": f"Mode {across + 1}", "range": space.x[[0, -1]], "showgrid": False},
        yaxis={"title": f"Mode {up + 1}", "range": space.y[[0, -1]], "showgrid": False},
    )  # fmt: skip
    figure.add_heatmap(
        x=space.x, y=space.y, z=space.plausibility.astype(np.float32), zmin=0, zmax=1, zsmooth="best", showscale=False,
        colorscale=[(0, faded(colour, 0.03)), (1, faded(colour, 0.65))], hoverinfo="skip",
    )  # fmt: skip
    far = np.isin(np.arange(len(scores)), flagged)
    shown = np.union1d(spread(len(scores), 1500), np.flatnonzero(far)[:200])
    places = scores[shown][:, space.modes]
    x, y = _between(space, places).T
    figure.add_scatter(x=x, y=y, customdata=[-1] * len(x), mode="markers", marker={"opacity": 0, "size": 14},
                       hoverinfo="none", selected_marker_opacity=0, unselected_marker_opacity=0)  # fmt: skip
    marker = {"size": 8, "color": np.where(far[shown], theme.DETECTION, colour), "line": {"color": "white", "width": 1}}
    figure.add_scatter(
        x=places[:, 0], y=places[:, 1], customdata=shown.tolist(), text=[plot_text(names[n]) for n in shown],
        mode="markers", marker=marker, hovertemplate="%{text}<extra></extra>", unselected_marker_opacity=1,
    )  # fmt: skip
    ring = {"symbol": "circle-open", "size": 20, "color": theme.TRUTH, "line": {"width": 3}}
    return figure.add_scatter(
        x=marked[:1], y=marked[1:], mode="markers", marker=ring, hoverinfo="skip", unselected_marker_opacity=1
    )


def error_figure(board: Scoreboard, height: int = 380) -> go.Figure:
    """Held-out error by mode count: the one measure by which the two models can be compared."""
    most = max(len(record.heldout_error) for record in board.by_name().values())
    figure = theme.new_figure(
        height, margin={"t": 30}, hovermode="x unified", xaxis={"title": "Modes used", "dtick": 1 + most // 16},
        yaxis={"title": "Error on unseen shapes", "rangemode": "tozero"},
    )  # fmt: skip
    figure.add_scatter(
        x=[1, most], y=[board.goal] * 2, name="Goal", mode="lines", hoverinfo="skip", legendrank=2000,
        line={"color": theme.NEUTRAL, "dash": "dot", "width": 1.5},
    )  # fmt: skip
    for (name, record), size in zip(board.by_name().items(), (12, 7), strict=True):  # both show where they tie
        figure.add_scatter(
            x0=1, y=record.heldout_error, name=TITLES[name], mode="lines+markers", marker_size=size,
            line={"color": COLOURS[name], "width": size / 3}, hovertemplate="%{y:.4f}",
        )  # fmt: skip
    return figure


def _title(text: str, colour: str) -> dict[str, object]:
    top = 20 if "<br>" in text else 6  # Plotly anchors a title of two lines by its first baseline
    return {"text": text, "x": 0.5, "xref": "paper", "xanchor": "center", "y": 1, "yanchor": "top", "pad": {"t": top},
            "font": {"color": colour, "size": 19, "weight": "normal"}}  # fmt: skip


def _between(space: SpaceMap, places: Array) -> Array:
    """A lattice over the map, but for where it would take a click from one of the `places`."""
    low, high = np.array([space.x[[0, -1]], space.y[[0, -1]]]).T
    lattice = np.stack(np.meshgrid(*np.linspace(low, high, _CLICK_SIDE).T), axis=-1).reshape(-1, 2)
    step = (high - low) / _CLICK_SIDE
    return lattice[squared_distances(lattice / step, places / step).min(axis=1) > 0.8**2]
