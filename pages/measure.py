"""Sizes and shapes of every object, and whether groups differ."""

import streamlit as st

from pages.ui import controls, page
from pages.ui.measure import groups, objects, ruler, source
from pages.ui.measure.study import Analysis

VIEWS = {
    "measures": ("Measures", groups.measures),
    "space": ("Shape space", groups.space),
    "means": ("Means", groups.means),
    "tests": ("Tests", groups.tests),
    "classify": ("Classify", groups.classify),
    "objects": ("Objects", objects.table),
    "photos": ("Photos", objects.photos),
    "ruler": ("Ruler", ruler.draw),
    "export": ("Export", objects.export),
}

page.start("Measure")

with st.sidebar:
    chosen = source.choose()

with page.advice(stop=True):
    study = Analysis.of(chosen)

study.headline()
view = controls.choice(
    "View", "measure.view", list(VIEWS), format=lambda key: VIEWS[key][0], buttons=True,
    help="Every view shows the same objects and groups.",
)  # fmt: skip
with page.advice():
    VIEWS[view][1](study)

study.footnotes()
page.finish()
