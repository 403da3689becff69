"""Animations that run in the browser, without the server."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from . import theme
from .shapes import Trace

_HEIGHT = 72
_ACCENT = "#7C70F2"  # This is legible in both themes, and on Plotly's white behind a hovered button.


def add_player(
    figure: go.Figure,
    frames: Mapping[str, Sequence[Trace]],
    order: Sequence[str],
    milliseconds: int,
    *,
    glide: float = 0,
    captions: bool = False,
) -> go.Figure:
    """A slider over the named frames, which move the figure's last traces, and buttons that play them in `order`.

    The figure must show the first of `order`. `glide` is the share of a frame's time that is spent moving to it.
    """
    numbers = list(range(len(figure.data) - len(frames[order[0]]), len(figure.data)))
    figure.frames = [
        {"name": name, "data": list(map(_packed, data)), "traces": numbers} for name, data in frames.items()
    ]

    def run(label: str, shown: Sequence[str | None], duration: int = 0) -> dict[str, Any]:
        pace = {"frame": {"duration": duration, "redraw": False}, "transition": {"duration": glide * duration}}
        return {"label": label, "method": "animate", "args": [list(shown), {"mode": "immediate", **pace}]}

    repeats = len(order) > len(frames)  # A single pass is too short to need a Stop button.
    font = {"color": _ACCENT, "size": 16}
    slider = {
        "active": list(frames).index(order[0]), "x": 1, "xanchor": "right", "len": 0.64, "y": 0,
        "pad": {"t": 8 if captions else 26}, "ticklen": 0, "minorticklen": 0, "bgcolor": theme.NEUTRAL,
        "borderwidth": 0, "transition": {"duration": 0}, "font": {"color": "rgba(0,0,0,0)", "size": 1},
        "currentvalue": {"visible": captions, "xanchor": "right", "offset": 2, "font": font},
        "steps": [run(name, [name]) for name in frames],
    }  # fmt: skip
    buttons = {
        "type": "buttons", "direction": "left", "showactive": False, "x": 0.35, "xanchor": "right", "y": 0,
        "yanchor": "top", "pad": {"t": 20}, "bordercolor": _ACCENT, "font": font,
        "buttons": [run("Play", order, milliseconds)] + [run("Stop", [None])] * repeats,
    }  # fmt: skip
    figure.layout.sliders, figure.layout.updatemenus, figure.layout.margin.b = [slider], [buttons], _HEIGHT
    return figure


def _packed(place: Trace) -> Trace:
    """The coordinates in Plotly's binary form, which spares them its slow validation."""
    return {
        axis: {"dtype": "f4", "bdata": base64.b64encode(values.astype("<f4").tobytes()).decode()}
        for axis, values in place.items()
    }
