"""The hashes in two dimensions, where they can be drawn."""

import streamlit as st

from core.data.counts import counted
from core.figures.clusters import toy_groups_figure, toy_table_figure
from core.grouping.toy import flat_toy

from .. import charts, controls, gallery


def draw() -> None:
    with st.sidebar:
        width = controls.slider(
            "Bucket width w", "toy.width", 1.0, 0.2, 4.0, step=0.1, help="The gap between lines, in median distances."
        )
        hashes = controls.slider("Hashes a key, k", "toy.hashes", 3, 1, 6, help="Each is one family of parallel lines.")
        tables = controls.slider("Tables L", "toy.tables", 12, 1, 32, help="Each draws its own k families of lines.")
        seed = controls.slider("Draw", "toy.seed", 0, 0, 20, help="Other random lines over the same points.")
        controls.reset_button("toy")
    toy = flat_toy(width, hashes, tables, seed)
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown("**One table: random lines cut the plane into buckets**")
        gallery.fitted(toy_table_figure(toy, 0), "toy-table")
        st.latex(r"h(\mathbf v) = \left\lfloor (\mathbf a \cdot \mathbf v + b) / w \right\rfloor")
    with right:
        st.markdown(f"**{counted(tables, 'table')}: points that often meet form {counted(toy.groups.count, 'group')}**")
        gallery.fitted(toy_groups_figure(toy, st.session_state.get("toy_row", 0)), "toy-groups", on_pick=_move_star)
        st.caption("The shading is the star's bucket in every table. Click a point to move the star.")


def _move_star(point: charts.Point) -> None:
    st.session_state.toy_row = point.number
