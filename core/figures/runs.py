"""What one run learnt and what it finds, small enough to stand beside another's."""

import plotly.graph_objects as go

from ..base.arrays import Array
from ..base.text import plot_text
from ..data.dataset import Photo
from ..data.detections import Detections
from ..pipeline.model import Model
from .drawing import add_picture, box_curve, lines
from .theme import DETECTION, TRUTH, new_canvas


def shapes_figure(model: Model) -> go.Figure:
    return new_canvas((0, 0, 1, 1), 100)


def found_figure(photo: Photo, pixels: Array, found: Detections) -> go.Figure:
    frame = 0, 0, photo.width, photo.height
    figure = new_canvas(frame, 340)
    add_picture(figure, pixels, frame)
    figure.add_trace(lines((box_curve(item.box) for item in photo.objects), TRUTH, 2, "dash", name="Truth"))
    curves = [
        curve for box, outline in zip(found.boxes, found.outlines, strict=True) for curve in outline or [box_curve(box)]
    ]
    figure.add_trace(lines(curves, DETECTION, 3, name="Found"))
    for label, box, score in zip(found.labels, found.boxes, found.scores, strict=True):
        figure.add_annotation(
            x=max(box[0], 0), y=max(box[1], 0), text=f"{plot_text(label)} {score:.2f}", showarrow=False,
            xanchor="left", yanchor="top", bgcolor="rgba(0, 0, 0, 0.65)", font_color="white",
        )  # fmt: skip
    return figure
