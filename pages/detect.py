"""The learnt shapes found in new photos."""

import streamlit as st

from core.base.text import markdown_text
from pages.ui import controls, page
from pages.ui.detect import downloads, photo, scores, sources
from pages.ui.detect.search import THRESHOLD, USUAL, Search
from pages.ui.live import dials

VIEWS = {"photo": "Photos", "counts": "Counts", "curves": "Curves", "mistakes": "Mistakes", "download": "Download"}
DRAWERS = {
    "photo": photo.draw,
    "counts": scores.draw_counts,
    "curves": scores.draw_curves,
    "mistakes": scores.draw_mistakes,
}

page.start("Detect")

views, slider = st.columns([3, 2], gap="medium")
with views:
    view = controls.choice(
        "View", scores.VIEW, list(VIEWS), format=VIEWS.__getitem__, buttons=True,
        help="Each photo, the scores over all of them, where the detector went wrong, and files to take away.",
    )  # fmt: skip
with slider:
    # The server says what each format would lose of the detections, so beside the downloads it follows every move.
    threshold = dials.slider(
        "Threshold", THRESHOLD, USUAL, live=view != "download",
        help="The least score that counts as a detection. Training sets the scores so that 0.5 works best.",
    )  # fmt: skip

with st.sidebar:
    pickers = st.container()
    uploaded = sources.uploader()
    opened = sources.model_controls()
    controls.reset_button(THRESHOLD.key, "detect.class", "show", "neural", *sources.SETTINGS)

with page.advice(stop=True):
    search = opened or Search.of_current_data()
    with pickers:
        chosen = sources.choose_photos(search, uploaded)
        label = "" if len(search.summary.labels) == 1 else controls.choice(
            "Class", "detect.class", ["", *search.summary.labels], format=lambda name: name or "All classes",
            buttons=False, help="Show the detections of one class only.",
        )  # fmt: skip

with page.advice():
    if view == "download":
        downloads.draw(search, chosen, threshold, label)
    else:
        DRAWERS[view](search, chosen.photos, label)
if chosen.note:
    st.caption(chosen.note)
for note in search.summary.notes:
    st.caption(markdown_text(note))
page.finish()
