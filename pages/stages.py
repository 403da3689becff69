"""The shape being learnt, one stage at a time."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from core.figures.learning import round_sketch
from core.pipeline.settings import Settings
from core.pipeline.stages import Stages
from pages.ui import controls, page, state
from pages.ui.stages import contours, learning
from pages.ui.stages.view import StageView, choose_class, choose_group


class Screen(NamedTuple):
    title: str
    draw: Callable[[StageView], None]
    stages: tuple[str, ...]  # whose settings it offers
    about: str


STAGES = {
    "windows": Screen(
        "Windows", contours.windows, ("examples", "windows"),
        "Every box is stretched to one size and mirrored to face one way, so that like parts fall in like places.",
    ),
    "regions": Screen(
        "Regions", contours.regions, ("regions",),
        "Colour, enclosure and the other windows tell object from background, so that clutter counts for little.",
    ),
    "edges": Screen(
        "Edges", contours.edges, ("edges",), "Edges are where the colour changes sharply. Texture is played down."
    ),
    "segments": Screen(
        "Segments", contours.segments, ("segments",),
        "Edges are followed into chains, across small gaps, and cut into nearly straight pieces.",
    ),
    "pas": Screen(
        "PAS", contours.pairs, ("pas",),
        "A pair of adjacent segments (PAS) is a small piece of shape: a corner, a bend or a straight run.",
    ),
    "codebook": Screen(
        "Codebook", learning.codebook, ("codebook",), "Pairs that look alike form a type: an alphabet of contours."
    ),
    "votes": Screen(
        "Votes", learning.votes, ("parts",),
        "Each pair votes for its place and size. The object's pairs agree from window to window; clutter does not.",
    ),
    "parts": Screen(
        "Parts", learning.parts, ("parts",), "The highest peaks become parts: a type, at a place, of a size."
    ),
    "assembly": Screen(
        "Assembly", learning.assembly, ("assembly",),
        "Each part takes real segments from one window, chosen to be confident, connected and from few photos.",
    ),
    "refinement": Screen(
        "Refinement", learning.refinement, ("refinement",),
        "The shape is matched back to every window, and the mean of the matches becomes the new shape.",
    ),
    "matches": Screen(
        "Matches", learning.matches, ("refinement",),
        "Points look far and move together at first, then look nearer and move more freely (TPS-RPM).",
    ),
    "detector": Screen(
        "Detector", learning.detector, ("proposer",),
        "The detector proposes places in the training photos, and keeps its own mistakes to learn from.",
    ),
}  # fmt: skip

STYLE = """<style>
.st-key-stage-picker button[data-variant] { padding-inline: 0.45rem; }
[data-testid="stMainBlockContainer"] { position: relative; }
.st-key-result img { height: 5.6rem; width: auto !important; border-radius: 0.45rem; }
@media (min-width: 1100px) { .st-key-result { position: absolute; top: 4rem; right: 2.5rem; width: auto; } }
</style>"""

page.start("Stages")

with st.container(key="stage-picker"):
    name = controls.choice(
        "Stage", "stages.stage", list(STAGES), format=lambda key: STAGES[key].title, buttons=True,
        help="In the order in which they run. A stage's controls are in the sidebar, and redo only what follows it.",
    )  # fmt: skip
st.html(STYLE)
stage = STAGES[name]
st.markdown(stage.about)

with page.advice(stop=True):
    with st.sidebar:
        label, group_place = choose_class(), st.container()
        defaults, own = Settings(), {section for key in stage.stages for section in Stages.sections(key)}
        controls.settings_panel(defaults, "", only=[key for key in defaults.specs() if key.partition(".")[0] in own])
    view = StageView.of(label, state.settings())
    with st.spinner("Learning from the boxes"):
        view.stages.examples()
    with group_place:
        view = choose_group(view)
with page.advice():
    stage.draw(view)

# Last, so that the stage's own pictures do not wait for the stages after it.
if name not in ("refinement", "matches", "detector"):
    with page.advice():
        shape = view.small("refinement", round_sketch, -1, False)
        with st.container(key="result", horizontal=True, vertical_alignment="center", horizontal_alignment="right"):
            st.caption("The resulting  \nshape", width="content", text_alignment="right")
            st.image(shape)
page.finish()
