"""Photos and curves placed on a canvas."""

import base64
from collections.abc import Iterable

import cv2
import numpy as np
import plotly.graph_objects as go

from ..base.arrays import Array
from ..data.images import shrink


def jpeg_bytes(pixels: Array, max_side: int = 1024) -> bytes:
    pixels = shrink(pixels, max_side)
    return cv2.imencode(".jpg", pixels if pixels.ndim == 2 else pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 88])[
        1
    ].tobytes()


def jpeg_uri(pixels: Array, max_side: int = 1024) -> str:
    """A thirtieth the weight of the same pixels as a trace."""
    return "data:image/jpeg;base64," + base64.b64encode(jpeg_bytes(pixels, max_side)).decode()


def add_picture(figure: go.Figure, pixels: Array, box: tuple[float, float, float, float], opacity: float = 1) -> None:
    """Stretch the pixels over `box`, under every trace."""
    x0, y0, x1, y1 = box
    figure.add_layout_image(
        source=jpeg_uri(pixels), xref="x", yref="y", x=x0, y=y0, sizex=x1 - x0, sizey=y1 - y0,
        sizing="stretch", layer="below", opacity=opacity,
    )  # fmt: skip


def joined(curves: Iterable[Array]) -> Array:
    """Many curves as one (n, 2) array with gaps, so that they cost one trace."""
    gap = np.full((1, 2), np.nan)
    return np.concatenate([np.empty((0, 2)), *(part for curve in curves for part in (curve, gap))]).astype(np.float32)


def lines(curves: Iterable[Array], colour: str, width: float = 2.5, dash: str = "solid", **trace: object) -> go.Scatter:
    x, y = joined(curves).T
    defaults = {"mode": "lines", "hoverinfo": "skip", "showlegend": "name" in trace}
    return go.Scatter(x=x, y=y, line={"color": colour, "width": width, "dash": dash}, **(defaults | trace))


def box_curve(box: Iterable[float]) -> Array:
    x0, y0, x1, y1 = box
    return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]])
