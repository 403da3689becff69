"""The closed-form chance that two points meet, which needs no photos."""

import streamlit as st

from core.figures.clusters import chances_figure

from .. import charts, controls
from ..live import dials

_WIDTH = dials.steps("chances.width", 0.1, 8.0, 0.1)
_HASHES = dials.steps("chances.hashes", 1, 16, 1)
_TABLES = dials.steps("chances.tables", 1, 128, 1)


def draw() -> None:
    with st.grid(3, min_column_width=170, gap="medium"):
        dials.slider("Bucket width w", _WIDTH, 2.0, help="In median distances. A wider bucket stretches every curve.")
        dials.slider("Hashes a key, k", _HASHES, 6, help="Two points share a key only if they share all k hashes.")
        dials.slider("Tables L", _TABLES, 24, help="Two points meet if they share a key in any table.")
    charts.show(chances_figure(_WIDTH, _HASHES, _TABLES), "chances")
    st.markdown(
        "One hash puts two points in the same bucket with a chance $p$ that falls slowly with their distance. "
        "A key of $k$ hashes keeps far points apart, $p^k$, and $L$ tables win back the near ones, $1 - (1 - p^k)^L$. "
        "Raise both, and the curve steepens towards a step between near and far."
    )
    controls.reset_button("chances")
