"""Explore: plan a sweep, watch its runs arrive, compare two, adopt one."""

import streamlit as st

from pages.ui import controls, page, runs, state
from pages.ui.explore import compare, design, outcome

page.start("Explore")
project = state.project()
stored = runs.listed(project)

with st.sidebar:
    plan = design.sweep_controls()

views = ["plan", "results", "compare"]
with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"):
    view = controls.choice(
        "Show", "explore.view", views, default="results" if any(run.sweep for run in stored) else "plan", buttons=True,
        format=str.capitalize, help="The sweep that you are planning, a sweep's results, or two runs side by side.",
    )  # fmt: skip
    start = design.start_button(plan)
if start and plan:
    with page.advice():
        design.start(plan)

outcome.progress(project)
with page.advice():
    if view == "results" and project and outcome.draw(project, stored):
        pass
    elif view == "compare" and project and len(usable := [run for run in stored if not run.problem]) > 1:
        compare.draw(project, usable)
    else:
        if view != "plan":
            st.caption("Runs appear here as they finish. This is the sweep that the sidebar describes.")
        design.preview(plan)
page.finish()
