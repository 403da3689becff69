"""A finished example, and the pipeline as a row of pictures that lead to their pages."""

import streamlit as st

from core.base.text import markdown_text
from core.figures.sketch import svg_uri
from pages.ui import gallery, link, page
from pages.ui.home import story as stories

# For each picture: its title, a few words, its page, and the stage to open there.
STEPS = {
    "boxes": ("Boxes", "all that you give", "Data", ""),
    "edges": ("Edges", "where colour changes", "Stages", "edges"),
    "pas": ("Pairs", "small pieces of shape", "Stages", "pas"),
    "parts": ("Parts", "pieces that recur", "Stages", "parts"),
    "assembly": ("Assembly", "a first outline", "Stages", "assembly"),
    "refinement": ("Shape", "matched and averaged", "Stages", "refinement"),
    "modes": ("Modes", "how it bends", "Modes", ""),
    "detect": ("Found", "in a new photo", "Detect", ""),
}


def open_step(number: int) -> None:
    *_, st.session_state["home.to"], stage = list(STEPS.values())[number]
    if stage:
        link.put("stages.stage", stage)
        link.put("class", story.label)
    if st.session_state["home.to"] == "Modes":
        link.put("shapes.source", f"learnt:{story.label}")


def open_example(number: int) -> None:
    st.session_state["home.to"] = "Detect"
    link.put("detect.photo", story.numbers[number] + 1)
    for key in ("detect.photos", "detect.view"):
        link.put(key, "")


page.start("Home")
if wanted := st.session_state.pop("home.to", ""):
    page.switch(wanted)

with page.advice(stop=True):
    story = stories.current()

examples = [gallery.Tile(svg_uri(sketch, 1.2), hint="Open this photo") for sketch in story.examples]
gallery.tiles(examples, "examples", width=13, columns=3, on_click=open_example)
st.caption(
    "Found and outlined in photos that the model had never seen. It was given boxes only, never an outline."
    if story.unseen
    else "These are training photos. Hold some out on the Data page, or upload new ones on the Detect page."
)

st.subheader(f"How it learnt “{markdown_text(story.label)}”", anchor=False)
steps = [
    gallery.Tile(svg_uri(story.steps[key], gallery.SMALL), title, words, f"Open the {name} page")
    for key, (title, words, name, _) in STEPS.items()
]
gallery.tiles(steps, "steps", width=4.6, columns=len(steps), on_click=open_step)

with st.container(horizontal=True):
    if st.button("Take the ten-minute tour", type="primary", icon=":material/play_arrow:"):
        page.switch("Tour")
    if st.button("Use your own photos", icon=":material/add_photo_alternate:"):
        page.switch("Data")
page.finish()
