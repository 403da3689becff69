"""The steps in which a shape is learnt and found."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.figures import contours, learning
from core.figures.live_detections import photo_figure
from core.figures.sketch import svg_uri
from core.figures.storyboard import stage_sketches, story_photos

from .. import controls, gallery, state
from ..detect.search import THRESHOLD, USUAL, Search, backdrop
from ..live import dials
from ..stages.view import StageView, choose_class, choose_number

_FIGURE_2 = {
    "boxes": "a. Boxed photo", "edges": "b. Edges", "pas": "c. Pairs of segments", "parts": "d. Model parts",
    "assembly": "e. Initial shape", "refinement": "f. Refined shape",
}  # fmt: skip
_BOXES_SHOWN = 6


def current_class() -> StageView:
    with st.sidebar:
        view = StageView.of(choose_class(), state.settings())
    with st.spinner("Learning from the boxes"):
        view.stages.examples()
    return view


def trying(place: DeltaGenerator, key: str) -> StageView:
    with place:
        value = controls.settings_panel(state.settings(), "tour", only=[key]).values()[key]
    return current_class().changed(key, value)


def from_fewer(place: DeltaGenerator, key: str) -> StageView:
    view = current_class()
    count = 1 + choose_number("Boxes", key, view.count, "How many to learn from.", view.count, place)
    return view if count == view.count else view.changed("windows.count", count)


def boxes(place: DeltaGenerator) -> None:
    view = trying(place, "examples.mirror")
    left, right = st.columns([2, 3], vertical_alignment="center")
    with left:
        shown = range(min(view.count, _BOXES_SHOWN))
        tiles = [gallery.Tile(view.small("windows", contours.window_sketch, window)) for window in shown]
        gallery.tiles(tiles, "boxes", width=3, columns=2, aspect=view.evidence.frame.aspect)
    with right:
        gallery.picture(view.sketch("windows", contours.mean_window_sketch), "average")
    st.caption(f"Some of the {view.count} windows, and the average of them all.")


def edges(place: DeltaGenerator) -> None:
    gallery.picture(trying(place, "edges.threshold").sketch("edges", contours.edge_sketch, 0), "edges")


def parts(place: DeltaGenerator) -> None:
    gallery.picture(trying(place, "parts.count").sketch("parts", learning.parts_sketch), "parts")


def assembly(place: DeltaGenerator) -> None:
    gallery.picture(trying(place, "assembly.beta").sketch("assembly", learning.assembly_sketch), "assembly")


def matching(place: DeltaGenerator) -> None:
    view = current_class()
    window = choose_number("Box", "tour.window", view.count, "Which training box to fit.", place=place)
    gallery.fitted(learning.annealing_figure(view.evidence, window), "annealing", tallest=50)


def figure_2(place: DeltaGenerator) -> None:
    view = from_fewer(place, "tour.boxes")
    pictures = view.cached(
        "refinement", "figure 2", lambda: {key: svg_uri(s, 1.5) for key, s in stage_sketches(view.evidence).items()}
    )
    gallery.tiles([gallery.Tile(pictures[key], name) for key, name in _FIGURE_2.items()], "figure-2", columns=3)


def detect(place: DeltaGenerator) -> None:
    threshold = replace(THRESHOLD, key="tour.threshold")
    with place:
        dials.slider("Threshold", threshold, USUAL, help="The least score that counts.")
        controls.reset_button(threshold.key)
    photo = next(iter(story_photos(state.dataset())[0].values()))
    (found,) = Search.of_current_data().find([photo])
    gallery.fitted(photo_figure(backdrop(photo, 1280), photo, found, threshold, {"outline": None}), "found")
