"""Explore: sweeps and runs."""

import streamlit as st

from pages.ui import controls, page

page.start("Explore")
with st.sidebar:
    st.write(controls.slider("Points", "explore.points", 20, 2, 100, help="How many."))
    controls.choice("Search", "explore.search", ["grid", "random"], help="How.")
    controls.reset_button("explore")
page.finish()
