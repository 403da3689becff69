"""PCA beside kernel PCA."""

import streamlit as st

from pages.ui import controls, page
from pages.ui.modes import check, scoreboard, source, space, views
from pages.ui.modes.study import ShapeStudy, kernel_controls

VIEWS = {
    "play": ("One mode", views.play),
    "mix": ("Mix", views.mix),
    "strips": ("Strips", views.strips),
    "spectra": ("Spectra", views.spectra),
    "space": ("Shape space", space.draw),
    "repair": ("Repair", views.mend),
    "scoreboard": ("Scoreboard", scoreboard.draw),
    "export": ("Export", views.export),
}

page.start("Modes")

with st.sidebar:
    chosen = source.choose()
    under_picker = st.container()
    settings = kernel_controls()

with page.advice(stop=True):
    sample, decisions = source.load(chosen, under_picker)
    source.notes(sample)
    check.draw(sample, decisions)
    source.undo_button(decisions)
    study = ShapeStudy.of(sample, settings, decisions)

view = controls.choice(
    "View", "shapes.view", list(VIEWS), format=lambda key: VIEWS[key][0], buttons=True,
    help="Every view shows both models of the same shapes.",
)  # fmt: skip
with page.advice():
    VIEWS[view][1](study)

source.describe(study)
page.finish()
