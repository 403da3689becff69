"""One look for every figure. Colours are Okabe and Ito's, chosen to show on light and dark pages alike."""

from typing import Any

import plotly.graph_objects as go

from ..data.colours import SERIES

PCA = "#2B8CD6"
KPCA = "#E8710A"
TRUTH = "#00B386"
DETECTION = "#F03C96"
GUESS = "#F0C800"
NEUTRAL = "#8A8F98"
GRID = "rgba(138, 143, 152, 0.25)"
SCALE = "Viridis"

_AXIS = {"gridcolor": GRID, "zeroline": False, "automargin": True, "tickfont": {"size": 14}, "ticks": ""}
_LAYOUT = {
    "template": {},
    "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
    "font": {"size": 14},
    "colorway": SERIES,
    "paper_bgcolor": "rgba(0,0,0,0)",
    "plot_bgcolor": "rgba(0,0,0,0)",
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 14}},
    "xaxis": _AXIS,
    "yaxis": _AXIS,
}


def series_colour(index: int) -> str:
    return SERIES[index % len(SERIES)]


def new_figure(height: int = 380, **layout: object) -> go.Figure:
    """An empty figure with a clear background; the page gives it its text colour."""
    # Merged here, because Plotly's `update_layout` takes several times as long as its constructor.
    return go.Figure(layout=_merged(_LAYOUT, {"height": height, **layout}))


def new_canvas(box: tuple[float, float, float, float], height: int = 380, **layout: object) -> go.Figure:
    """A figure for photos and shapes: shows `box` with equal scales, y down and no axes."""
    x0, y0, x1, y1 = box
    return new_figure(
        height,
        xaxis={"visible": False, "range": [x0, x1], "constrain": "domain"},
        yaxis={"visible": False, "range": [y1, y0], "scaleanchor": "x", "constrain": "domain"},
        **layout,
    )


def _merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    inner = (key for key in base.keys() & over.keys() if isinstance(base[key], dict) and isinstance(over[key], dict))
    return base | over | {key: _merged(base[key], over[key]) for key in inner}
