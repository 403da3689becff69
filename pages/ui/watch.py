"""What the browser's watcher needs on the page."""

import html
import json
from typing import Any

import streamlit as st

from . import link, scripts

_STYLE = """
[data-testid="stElementContainer"]:has(> .stHtml > :is([data-live], [data-reset])) { display: none; }
[data-testid="stLayoutWrapper"]:has(> .st-key-watched-page-reset:not([data-moved])) { display: none; }
"""


def start(library: str) -> None:
    """Call this from the main script, whose widgets alone are reported in a page switch.

    If the address of Plotly's `library` is given, the browser loads it while the server is still at work on the page.
    """
    with st.container(key="unseen-watch"):
        st.text_input("Live controls", key=link.COURIER, on_change="ignore", autocomplete="off")
        js = scripts.source("chart_library") + scripts.source("watch")
        component: Any = st.components.v2.component("shapewright_watch", js=js, css=_STYLE, isolate_styles=False)
        component(data={"received": link.received(), "library": library}, key="watch", on_wanted_change=lambda: None)


def mark(kind: str, about: object) -> None:
    """Tell the watcher about the widget that shares this container: a `live` control, or a `reset` button."""
    st.html(f'<i data-{kind}="{html.escape(json.dumps(about))}"></i>')
