"""Two pictures for someone who has never met a kernel."""

import numpy as np
import plotly.graph_objects as go

from ..base.arrays import spaced
from ..deformation.explore import along_mode
from ..deformation.kernels import Kernel, median_distance
from ..deformation.models import as_rows
from ..deformation.modes import Modes
from . import theme
from .shapes import COLOURS, TITLES, Panels, Pen, plain

_DRAWN = 7


def points_figure(modes: Modes, pen: Pen, bent: bool, height: int = 440) -> go.Figure:
    """Each shape as a dot, some drawn beside theirs, and the path of the first mode of PCA or of both models."""
    places = modes.pca.example_scores[:, :2].copy()
    width, depth = np.ptp(places, axis=0)
    # The ends of a curve point upwards, and a flat one is stretched to fill the picture.
    turn = np.array([1, -np.sign(np.mean(places[:, 1] ** 3)) * np.clip(0.65 * width / (depth + 1e-12), 1, 2.5)])
    places *= turn
    rows = [int(abs(places[:, 0] - x).argmin()) for x in np.linspace(places[:, 0].min(), places[:, 0].max(), _DRAWN)]
    small = modes.pca.examples[rows] * 0.16 * width / np.ptp(modes.pca.mean, axis=0).max()
    drawn = small + places[rows, None] * [1.25, 1] + [0, 0.07 * width]
    dots = {"color": theme.NEUTRAL, "size": 13, "opacity": 0.55}
    traces = [
        *pen.traces(drawn, theme.NEUTRAL, 1.5),
        plain({"x": places[:, 0], "y": places[:, 1]}, mode="markers", marker=dots, name="One shape", showlegend=True),
    ]
    # PCA's path is its own first axis. Scoring its shapes again would bend it, since scoring first rescales them.
    paths = {"PCA": places[rows] * [1, 0]}
    if bent:
        paths["KPCA"] = modes.pca.scores(along_mode(modes.kpca, 0, np.linspace(-1, 1, 41)))[:, :2] * turn
    for name, path in paths.items():
        x, y = path.T
        line = {"color": COLOURS[name], "width": 4}
        traces.append(plain({"x": x, "y": y}, mode="lines", line=line, name=TITLES[name], showlegend=True))
    view = Panels.around(places, drawn, margin=0.03)
    return theme.new_canvas((*view.low, *(view.low + view.size)), height, dragmode=False).add_traces(traces)


def likeness_figure(modes: Modes, pen: Pen, sigma: float, height: int = 420) -> go.Figure:
    """Some shapes, each under a bar of its Gaussian kernel with the middle one. `sigma` is in median distances."""
    examples = modes.pca.examples
    shapes = spaced(examples[np.argsort(modes.pca.example_scores[:, 0])], _DRAWN)
    middle, rows = len(shapes) // 2, as_rows(shapes)
    likeness = Kernel("gaussian", sigma * median_distance(as_rows(examples)))(rows[[middle]], rows)[0]
    panels = Panels.around(shapes)
    (width, depth), tall = panels.size, 2.2 * panels.size[0]
    placed = np.array([panels.place(shape, column) for column, shape in enumerate(shapes)])
    bars = {
        "type": "bar", "x": (np.arange(len(shapes)) + 0.5) * width, "y": -tall * likeness, "width": 0.55 * width,
        "marker": {"color": theme.KPCA}, "text": [f"{value:.2f}" for value in likeness], "textposition": "outside",
        "textfont": {"size": 18}, "hoverinfo": "skip", "showlegend": False, "cliponaxis": False,
    }  # fmt: skip
    others = pen.traces(np.delete(placed, middle, axis=0), theme.NEUTRAL, 1.8)
    figure = theme.new_canvas((0, -1.2 * tall, len(shapes) * width, depth), height, dragmode=False)
    return figure.add_traces([bars, *others, *pen.traces([placed[middle]], theme.KPCA, 2.2)])
