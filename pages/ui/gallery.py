"""Sketches on the page: large ones that keep their proportions, and galleries of small ones that can be clicked."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from core.figures import live as nodes
from core.figures.sketch import Sketch
from core.figures.sketch_plot import sketch_figure

from . import charts, live

SMALL = 2.2  # the weight of lines in a tile
_JS, _CSS = (Path(__file__).with_suffix(kind).read_text(encoding="utf-8") for kind in (".js", ".css"))
_MARKER = """export default function ({ data }) {
  (window.gallerySelections ??= {})[data.name] = data.selected;
  dispatchEvent(new Event("gallery-selection"));
}"""


class Tile(NamedTuple):
    picture: nodes.Node  # a data address
    caption: str = ""
    note: str = ""
    hint: str = ""


def tiles(
    items: Sequence[Tile],
    key: str,
    *,
    on_click: Callable[[int], None] | None = None,
    selected: int = -1,
    first: int = 0,
    width: float = 6.2,
    aspect: float = 4 / 3,
    columns: int = 0,
    count: nodes.Node = None,
) -> None:
    """The items are numbered from `first`. `width` is the least, in 16 pixels. `columns` is for a few larger tiles.

    A live `count` shows only the first so many.
    """

    def clicked() -> None:
        number = st.session_state[key].get("clicked")
        if on_click and number in range(first, first + len(items)):
            on_click(int(number))

    shown = nodes.first(len(items) if count is None else count, [list(item) for item in items])
    data = {
        "tiles": shown, "first": first, "name": key, "clickable": bool(on_click),
        "width": width, "aspect": min(max(aspect, 0.6), 2.2), "columns": columns,
    }  # fmt: skip
    js = live.source("resolve.js") + _JS
    component: Any = st.components.v2.component("shapewright_gallery", html="<div class=root></div>", css=_CSS, js=js)
    component(data=data, key=key, on_clicked_change=clicked)
    if selected >= 0:
        # Apart from the pictures, since Streamlit sends again only the elements that have changed.
        marker: Any = st.components.v2.component("shapewright_gallery_marker", js=_MARKER)
        marker(data={"name": key, "selected": selected}, key=f"unseen-marker-{key}")


def page_around(selected: int, count: int, most: int) -> range:
    """The run of at most `most` numbers that holds the selected one."""
    first = selected // most * most
    return range(first, min(first + most, count))


def picture(sketch: Sketch, key: str) -> None:
    fitted(sketch_figure(sketch), key)


def fitted(
    figure: go.Figure | nodes.LiveFigure, key: str, aspect: float = 0, tallest: int = 56, **options: Any
) -> charts.Point | None:
    """A chart whose height follows its width, up to `tallest` hundredths of the screen. Plotly's own is fixed.

    A canvas needs no `aspect`, since its axes give one. `options` go to `charts.show`.
    """
    layout = figure.layout
    aspect = aspect or abs(np.ptp(layout.xaxis.range) / np.ptp(layout.yaxis.range))
    most, margins = f"max({tallest}vh, {6 * tallest}px)", layout.margin.t + layout.margin.b
    height = f"calc(min({100 / aspect:.2f}cqw, {most}) + {margins}px)"
    return charts.show(figure, key, height=height, **options)
