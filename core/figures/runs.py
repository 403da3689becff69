"""What one run learnt, small enough to stand beside another's."""

import math

import plotly.graph_objects as go

from ..base.text import plot_text
from ..pipeline.model import Model
from .drawing import lines
from .theme import NEUTRAL, new_canvas, series_colour

_MOST_SHAPES = 12
_MOST_MATCHES = 12
_ACROSS = 3


def shapes_figure(model: Model) -> go.Figure:
    """Draw each class's mean shapes, over the shapes that were matched in its training photos."""
    groups = [(number, one.label, group) for number, one in enumerate(model.classes) for group in one.shapes]
    groups = groups[:_MOST_SHAPES]
    across, down = min(len(groups), _ACROSS), math.ceil(len(groups) / _ACROSS)
    figure = new_canvas((-0.6, -0.6, 1.2 * across - 0.6, 1.4 * down - 0.6), 20 + 170 * down)
    for place, (number, label, group) in enumerate(groups):
        centre = 1.2 * (place % across), 1.4 * (place // across)
        matches = group.matches[:_MOST_MATCHES]
        low, high = matches.min(axis=(0, 1)), matches.max(axis=(0, 1))
        placed = [
            (points - (low + high) / 2) / (high - low).max() + centre for points in (group.shape.points, *matches)
        ]
        mean, *others = map(group.shape.curves, placed)
        figure.add_trace(lines(sum(others, ()), NEUTRAL, 1, opacity=0.4))
        figure.add_trace(lines(mean, series_colour(number), 3.5))
        figure.add_annotation(x=centre[0], y=centre[1] + 0.66, text=plot_text(label), showarrow=False)
    return figure
