"""The shape being learnt, one stage at a time."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from core.figures.learning import round_sketch
from core.pipeline.settings import Settings
from core.pipeline.stages import Stages
from pages.ui import controls, link, page, state
from pages.ui.stages import contours, crowds, learning, tangles
from pages.ui.stages.view import WAYS, StageView, choose_class, choose_group, planned_way


class Screen(NamedTuple):
    title: str
    draw: Callable[[StageView], None]
    stages: tuple[str, ...]  # whose settings it offers
    about: str
    settings: tuple[str, ...] = ()  # single settings that it offers besides


STAGE = "stages.stage"
CONTOURS = {
    "windows": Screen(
        "Windows", contours.windows, ("examples", "windows"),
        "Every box is stretched to one size, and turned or mirrored, so that like parts fall in like places.",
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
PIXELS = {
    "pixels": Screen(
        "Pixel evidence", crowds.pixels, (),
        "Pixels give outlines, outlines give a shape, and the shape gives better pixels. Nothing is pretrained.",
    ),
    "poses": Screen(
        "Poses", crowds.poses, (),
        "Each outline's angle and mirror image are found, so that a point of one colour is the same place on all.",
        ("examples.mirror",),
    ),
    "tangle": Screen(
        "Tangle", tangles.draw, (),
        "Many shapes are fitted to a clump and verified, and the set that best explains it is chosen.",
        ("outline.constraint", "verifier.enabled"),
    ),
}  # fmt: skip
CHOICE = {
    "choice": Screen(
        "Choice", crowds.choice, (), "Training chooses for each class: pixels and fitted shapes, or HOG templates.",
        ("proposals.source",),
    )
}  # fmt: skip
SCREENS = {"pixels": PIXELS, "contours": CONTOURS}

STYLE = """<style>
.st-key-stage-picker button[data-variant] { padding-inline: 0.45rem; }
[data-testid="stMainBlockContainer"] { position: relative; }
.st-key-result img {
  height: 5.6rem; width: auto !important; max-width: 12rem !important; object-fit: contain; border-radius: 0.45rem;
}
@media (min-width: 1100px) { .st-key-result { position: absolute; top: 4rem; right: 2.5rem; width: auto; } }
</style>"""

page.start("Stages")

with page.advice(stop=True):
    with st.sidebar:
        view = StageView.of(choose_class(), state.settings())
    with st.spinner("Learning from the boxes"):
        planned = planned_way(view.stages)
way = next((way for way, screens in SCREENS.items() if link.get(STAGE) in screens), planned)
screens = SCREENS[way] | CHOICE

with st.container(key="stage-picker"):
    name = controls.choice(
        "Stage", STAGE, list(screens), default=next(iter(SCREENS[planned])), format=lambda key: screens[key].title,
        buttons=True,
        help="In the order in which they run. A stage's controls are in the sidebar, and redo only what follows it.",
    )  # fmt: skip
st.html(STYLE)
stage = screens[name]
st.markdown(stage.about)

with st.sidebar:
    controls.picker(
        "Stages of", WAYS, way, lambda other: link.put(STAGE, next(iter(SCREENS[other]))),
        help="Any class can be followed through either. The page opens on the one that training tries first.",
    )  # fmt: skip
    if way != planned:
        st.caption("Training tries the other way first for this class. **Choice** says why.")
    group_place = st.container()
    defaults, own = Settings(), {section for key in stage.stages for section in Stages.sections(key)}
    keys = [key for key in defaults.specs() if key.partition(".")[0] in own]
    controls.settings_panel(defaults, "", only=[*keys, *stage.settings, "neural"])
if name in CONTOURS:
    with page.advice(stop=True):
        with st.spinner("Learning from the boxes"):
            view.stages.examples()
        with group_place:
            view = choose_group(view)
with page.advice(stop=True):
    stage.draw(view)

# Last, so that the stage's own pictures do not wait for the stages after it.
if name in CONTOURS and name not in ("refinement", "matches", "detector"):
    with page.advice():
        shape = view.small("refinement", round_sketch, -1, False)
        with st.container(key="result", horizontal=True, vertical_alignment="center", horizontal_alignment="right"):
            st.caption("The resulting  \nshape", width="content", text_alignment="right")
            st.image(shape)
page.finish()
