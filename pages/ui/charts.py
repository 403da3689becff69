"""Plotly figures on the page.

`st.plotly_chart` removes a figure that has changed and draws the new one up to three times, which blinks and takes
most of a control's time. These are updated in place, by the copy of Plotly's script that its Python package holds.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go
import streamlit as st
from plotly.io.json import to_json_plotly

from core.base.digest import digest
from core.figures.live import LiveFigure

from . import chart_library, live, scripts
from .controls import presenting

ZOOMING = ("toImage", "zoom2d", "pan2d", "resetScale2d")
STILL = ("toImage",)
_PROJECTED = 1.4  # The presenter view scales a picture's lines, and the room for its text, by this.
_JS = live.source("resolve.js", "bending.js") + scripts.source("chart_library") + scripts.source("charts")
_HTML = '<div style="container-type: inline-size"><div class="chart" aria-busy="true"><div></div></div></div>'


class Point(NamedTuple):
    number: int  # The point's custom data.
    x: Any
    y: Any


def show(
    figure: go.Figure | LiveFigure,
    key: str,
    *,
    buttons: Sequence[str] = ZOOMING,
    height: str = "",
    least: int = 0,
    picking: bool = False,
    on_pick: Callable[[Point], None] | None = None,
) -> Point | None:
    """Draw the figure, with `buttons` of Plotly's; the first downloads it as SVG. `height` is CSS, for a picture.

    In less than `least` pixels of width its labels would collide, so its column wraps or else it is shrunk as a whole.
    With `picking`, gives the point that was clicked, until the figure changes.
    """
    text = to_json_plotly(figure.to_dict())
    config = {
        "displaylogo": False, "showSendToCloud": False, "modeBarButtons": list(buttons),
        "displayModeBar": "hover" if buttons else False, "doubleClick": buttons != STILL and "reset",
        "toImageButtonOptions": {"format": "svg", "filename": f"shapewright-{key}"},
    }  # fmt: skip
    data = {
        "figure": text, "stamp": digest(text.encode()), "config": config, "picking": picking or bool(on_pick),
        "height": height or f"{figure.layout.height}px", "least": least * (_PROJECTED if presenting() else 1),
        "narrowest": least, "library": chart_library.address(),
        "large": presenting() and (_PROJECTED if height else 1),
    }  # fmt: skip

    def picked() -> None:
        if on_pick and (point := st.session_state[f"chart-{key}"].get("picked")):
            on_pick(Point(int(point[1]), *point[2:]))

    component: Any = st.components.v2.component("shapewright_chart", html=_HTML, js=_JS, isolate_styles=False)
    point = component(data=data, key=f"chart-{key}", on_picked_change=picked).get("picked")
    return Point(int(point[1]), *point[2:]) if point and point[0] == data["stamp"] else None
