"""Sentences that follow a live control."""

from typing import Any, Literal

import streamlit as st

from core.figures.live import Node

from . import source


def say(text: Node, key: str, kind: Literal["text", "caption", "info"] = "text") -> None:
    """`text` resolves to Markdown that has only **bold** and escapes. An empty `info` takes no room."""
    component: Any = st.components.v2.component(
        "shapewright_words", html="<p class=live-words></p>", css=source("words.css"),
        js=source("resolve.js", "words.js"), isolate_styles=False,
    )  # fmt: skip
    component(data={"text": text, "kind": kind}, key=f"words-{key}")
