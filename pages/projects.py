"""Projects: what is stored, what is being made, and what is in the bin."""

import streamlit as st

from pages.ui import page, state
from pages.ui.projects import contents, manage, recycling

page.start("Projects")
project = state.project()

with st.sidebar:
    manage.picker()

with page.advice():
    if project or not state.project_id():
        manage.heading(project)
        contents.current_work()
        contents.job_list(project)
        contents.data_sets(project)
    if project:
        contents.run_list(project)
    recycling.draw(project)
    manage.open_editor()
page.finish()
