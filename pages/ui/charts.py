"""Plotly figures on the page."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

from .controls import presenting


def show(figure: go.Figure, key: str, **options: Any) -> Any:
    """Draw the figure, with a button that downloads it as SVG. `options` go to `st.plotly_chart`."""
    config = {
        "displaylogo": False,
        "showSendToCloud": False,
        "modeBarButtonsToRemove": ["lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
        "toImageButtonOptions": {"format": "svg", "filename": f"shapewright-{key}"},
    } | options.pop("config", {})
    if presenting():
        # A copy, because sessions share cached figures.
        figure = go.Figure(figure).update_layout(font_size=19, legend_font_size=19, hoverlabel_font_size=18)
        for update in (figure.update_xaxes, figure.update_yaxes):
            update(tickfont_size=17, title_font_size=19)
    return st.plotly_chart(figure, key=key, config=config, **options)
