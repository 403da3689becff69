"""Finished examples, and the pipeline as a row of pictures that lead to their pages."""

import streamlit as st

from core.figures.story import SHOWN, stored_stories
from pages.ui import page, state
from pages.ui.home import rows
from pages.ui.home import story as stories

page.start("Home")
if wanted := st.session_state.pop(rows.TO, ""):
    page.switch(wanted)

if stories.is_stored() and state.chosen() == SHOWN[0]:
    rows.showcase(stored_stories())
else:
    with page.advice(stop=True):
        rows.own(stories.current())

with st.container(horizontal=True):
    if st.button("Take the ten-minute tour", type="primary", icon=":material/play_arrow:"):
        page.switch("Tour")
    if st.button("Use your own photos", icon=":material/add_photo_alternate:"):
        page.switch("Data")
page.finish()
