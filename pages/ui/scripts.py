"""Small scripts that run in the page and draw nothing."""

import json
from functools import cache
from pathlib import Path

import streamlit as st


def run(name: str, **arguments: object) -> None:
    """Call the function in the file `name`.js. The browser calls it again whenever the arguments change.

    Neither the file nor the arguments may hold HTML tags.
    """
    call = f"({source(name)})({json.dumps(arguments)})"
    st.container(key=f"unseen-{name}").html(f"<script>{call}</script>", unsafe_allow_javascript=True)


@cache
def source(name: str) -> str:
    return Path(__file__).with_name(f"{name}.js").read_text(encoding="utf-8")
