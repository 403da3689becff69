"""The steps in which a shape is learnt and found."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.figures import contours, learning
from core.figures.detections import detections_figure, overlaid
from core.figures.sketch import svg_uri
from core.figures.storyboard import stage_sketches, story_photos

from .. import controls, gallery, state
from ..detect.search import Search, backdrop, passing
from ..stages.bench import Bench, choose_class, choose_number

_FIGURE_2 = {
    "boxes": "a. Boxed photo", "edges": "b. Edges", "pas": "c. Pairs of segments", "parts": "d. Model parts",
    "assembly": "e. Initial shape", "refinement": "f. Refined shape",
}  # fmt: skip
_BOXES_SHOWN = 6


def current_class() -> Bench:
    with st.sidebar:
        bench = Bench.of(choose_class(), state.settings())
    with st.spinner("Learning from the boxes"):
        bench.stages.examples()
    return bench


def changed(bench: Bench, key: str, value: object) -> Bench:
    """With one setting on trial. It is the tour's own, so other pages do not retrain."""
    return Bench.of(bench.stages.label, bench.stages.settings.updated({key: value}))


def trying(place: DeltaGenerator, key: str) -> Bench:
    with place:
        value = controls.settings_panel(state.settings(), "tour", only=[key]).values()[key]
    return changed(current_class(), key, value)


def from_fewer(place: DeltaGenerator, key: str) -> Bench:
    bench = current_class()
    count = 1 + choose_number("Boxes", key, bench.count, "How many to learn from.", bench.count, place)
    return bench if count == bench.count else changed(bench, "windows.count", count)


def boxes(place: DeltaGenerator) -> None:
    bench = trying(place, "examples.mirror")
    left, right = st.columns([2, 3], vertical_alignment="center")
    with left:
        shown = range(min(bench.count, _BOXES_SHOWN))
        tiles = [gallery.Tile(bench.small("windows", contours.window_sketch, window)) for window in shown]
        gallery.tiles(tiles, "boxes", width=3, columns=2, aspect=bench.evidence.frame.aspect)
    with right:
        gallery.picture(bench.sketch("windows", contours.mean_window_sketch), "average")
    st.caption(f"Some of the {bench.count} windows, and the average of them all.")


def edges(place: DeltaGenerator) -> None:
    gallery.picture(trying(place, "edges.threshold").sketch("edges", contours.edge_sketch, 0), "edges")


def parts(place: DeltaGenerator) -> None:
    gallery.picture(trying(place, "parts.count").sketch("parts", learning.parts_sketch), "parts")


def assembly(place: DeltaGenerator) -> None:
    gallery.picture(trying(place, "assembly.beta").sketch("assembly", learning.assembly_sketch), "assembly")


def matching(place: DeltaGenerator) -> None:
    bench = current_class()
    window = choose_number("Box", "tour.window", bench.count, "Which training box to fit.", place=place)
    gallery.fitted(learning.annealing_figure(bench.evidence, window), "annealing", tallest=50)


def figure_2(place: DeltaGenerator) -> None:
    bench = from_fewer(place, "tour.boxes")
    pictures = bench.cached(
        "refinement", "figure 2", lambda: {key: svg_uri(s, 1.5) for key, s in stage_sketches(bench.evidence).items()}
    )
    gallery.tiles([gallery.Tile(pictures[key], name) for key, name in _FIGURE_2.items()], "figure-2", columns=3)


def detect(place: DeltaGenerator) -> None:
    with place:
        threshold = controls.slider(
            "Threshold", "tour.threshold", 0.5, 0.01, 0.99, step=0.01, help="The least score that counts."
        )
        controls.reset_button("tour.threshold")
    photo = next(iter(story_photos(state.dataset())[0].values()))
    found = passing(Search.of_current_data().find([photo])[0], threshold)
    sketch = overlaid(backdrop(photo, 1280), photo, found, ("outline", "tags"))
    gallery.fitted(detections_figure(sketch, found), "found")
