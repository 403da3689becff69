"""A sketch as a Plotly figure, which can be zoomed, hovered over, animated and downloaded."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from ..base.text import plot_text
from . import theme
from .drawing import jpeg_uri
from .player import add_player
from .shapes import Trace, faded, plain, xy
from .sketch import CHALK, HALO, SLATE, Sketch, Stroke, wheel

_GROUND = jpeg_uri(np.full((8, 8, 3), tuple(bytes.fromhex(SLATE[1:])), np.uint8))


def sketch_figure(sketch: Sketch, height: int = 380, extra: Sequence[Trace] = ()) -> go.Figure:
    x0, y0, x1, y1 = sketch.box
    place = {
        "xref": "x", "yref": "y", "x": x0, "y": y0, "sizex": x1 - x0, "sizey": y1 - y0, "sizing": "stretch",
        "layer": "below",
    }  # fmt: skip
    # The slate is a picture too, since the plot's own background can outgrow the box when the chart is resized.
    # It is a hair wider, because Plotly draws only one of two pictures that have the same place.
    ground = place | {"source": _GROUND, "sizex": 1.001 * (x1 - x0)}
    picture = place | {"source": sketch.picture, "opacity": sketch.light}
    figure = theme.new_canvas(
        sketch.box, height, margin={"l": 0, "r": 0, "t": 0, "b": 0}, hovermode="closest",
        images=[ground, picture] if sketch.picture else [ground], annotations=tag_annotations(sketch),
    )  # fmt: skip
    return figure.add_traces([*(trace for stroke in sketch.strokes for trace in stroke_traces(stroke)), *extra])


def film_figure(still: Sketch, frames: Mapping[str, Sequence[Stroke]], height: int = 420) -> go.Figure:
    """Named frames of like strokes over a sketch, with a slider and a play button that run in the browser."""
    names = list(frames)
    figure = sketch_figure(still.adding(*frames[names[0]]), height)
    moving = {
        name: [{axis: trace[axis] for axis in "xy"} for stroke in strokes for trace in stroke_traces(stroke)]
        for name, strokes in frames.items()
    }
    return add_player(figure, moving, names, 4000 // len(names), glide=0.8, captions=True)


def tag_annotations(sketch: Sketch) -> list[Trace]:
    x0, y0, x1, y1 = sketch.box
    return [
        {
            "text": plot_text(tag.text), "x": max(tag.x, x0), "y": max(tag.y, y0 + 0.055 * max(x1 - x0, y1 - y0)),
            "xanchor": "left", "yanchor": "bottom", "showarrow": False, "bgcolor": faded(SLATE, 0.8),
            "font": {"color": CHALK}, "borderpad": 3,
        }
        for tag in sketch.tags
    ]  # fmt: skip


def stroke_traces(stroke: Stroke) -> list[Trace]:
    hover = {"hoverinfo": "text", "hovertext": plot_text(stroke.name)} if stroke.name else {}
    if stroke.kind in ("dots", "beads"):
        points = np.concatenate([np.empty((0, 2)), *stroke.curves]).astype(np.float32)
        colour = wheel(len(points)) if stroke.kind == "beads" else stroke.colour
        edge = {"color": SLATE, "width": float(stroke.halo)}
        marker = {"color": colour, "size": stroke.width + stroke.halo, "opacity": stroke.opacity, "line": edge}
        return [plain({"x": points[:, 0], "y": points[:, 1]}, mode="markers", marker=marker, **hover)]
    place = xy(stroke.curves)
    line = {"color": faded(stroke.colour, stroke.opacity), "width": stroke.width, "simplify": False}
    if stroke.kind == "dashed":
        line["dash"] = "7px,5px"
    fill = {"fill": "toself", "fillcolor": faded(stroke.colour, stroke.fill)} if stroke.fill else {}
    halo = plain(place, mode="lines", line=line | {"color": faded(SLATE, 0.6), "width": stroke.width + HALO})
    return [halo] * stroke.halo + [plain(place, mode="lines", line=line, **fill, **hover)]
