"""The stages of a class that is found by pixel evidence and fitted shapes, and the choice between the two ways."""

import streamlit as st

from core.base.errors import ShapewrightError
from core.base.text import markdown_text
from core.data.counts import counted
from core.figures import crowd_learning as figures
from core.figures.crowd_canvas import Panel
from core.figures.crowd_learning import Posed
from core.figures.sketch import svg_uri

from .. import gallery, page
from .layout import modes_button, sequence, titled
from .view import StageView, choose_number

_EXAMPLE = "stages.example"
_WAYS = {"pixels": "Pixels and fitted shapes", "templates": "HOG templates"}


def evidence(view: StageView, tile: int) -> dict[str, Panel]:
    with page.progress() as progress:
        view.stages.pixels(progress=progress)
    return view.cached("pixels", tile, lambda: figures.evidence_panels(view.stages, tile))


def pixels(view: StageView) -> None:
    stages = view.stages
    with page.progress() as progress:
        count = len(stages.pixels(progress=progress).outlines)
    number = choose_number("Photo", "stages.tile", count, "Which training photo, or part of a large one, to show.")
    sequence(evidence(view, number), "stages.panel", "foreground")
    names = view.cached("pixels", "names", lambda: [stages.training.photos[t.photo].file_name for t in stages.tiles()])
    st.caption(f"{markdown_text(names[number])}, from the training photos. Click a small picture to enlarge it.")


def posed(view: StageView) -> Posed:
    with page.progress() as progress:
        view.stages.shape_prior(progress=progress)
    return view.cached("shape_prior", "posed", lambda: figures.posed_examples(view.stages))


def poses(view: StageView) -> None:
    found = posed(view)
    count = len(found.shapes)
    number = choose_number("Example", _EXAMPLE, count, "Which object to show large. Or click its small picture.")
    pictures = {
        f"**Example {number + 1}**, at {found.title(number)}": lambda: figures.pose_sketch(found, number),
        "**As they lie** in the photos": lambda: figures.unposed_sketch(found),
        "**Posed**, with their mean": lambda: figures.posed_sketch(view.stages.shape_prior()),
    }
    for at, (place, (title, draw)) in enumerate(zip(st.columns(3), pictures.items(), strict=True)):
        titled(place, title, view.cached("shape_prior", title, draw), f"pose-{at}")

    def tile(n: int) -> gallery.Tile:
        picture = view.cached("shape_prior", n, lambda: svg_uri(figures.pose_sketch(found, n, 200), gallery.SMALL))
        return gallery.Tile(picture, found.title(n), hint=found.shapes[n].name)

    view.strip(_EXAMPLE, number, count, tile, aspect=4 / 3)
    numbering = view.stages.shape_prior().numbering
    mirrors = "None is mirrored" if numbering.mirror_symmetric else f"{found.mirrored.sum()} are mirrored"
    ends = " The two ends look alike, so point 0 may be at either." * numbering.half_turn_symmetric
    st.caption(f"The shape is learnt from {counted(count, 'outline')}. {mirrors}.{ends}")
    modes_button(view, "pixels")


def choice(view: StageView) -> None:
    stages = view.stages
    with page.progress() as progress:
        stages.learn(progress)
    chosen = stages.choice()
    st.subheader("1. A quick trial on a few photos", anchor=False)
    try:
        trial = stages.pixel_trial()
    except ShapewrightError as error:  # Training itself makes the trial only if the choice is left to it.
        st.caption(markdown_text(error))
    else:
        facts = {
            "Boxes that pixels outline": (f"{trial.outlined:.0%}", "A blob of the rough foreground fills these."),
            "Objects a photo": (f"{trial.crowding:.1f}", "Boxed or not, in a photo or a tile of a large one."),
            "Alignment": (f"{trial.alignment:.2f}", "1 if all lie one way, and about 0.7 if they lie at any angle."),
        }
        for place, (name, (value, about)) in zip(st.columns(len(facts)), facts.items(), strict=True):
            place.metric(name, value, help=about, border=True)
    st.markdown(stages.plan().reason)
    st.subheader("2. The F-measure on the training photos", anchor=False)
    for place, (way, name) in zip(st.columns(len(_WAYS)), _WAYS.items(), strict=True):
        kept = ":violet-badge[Kept]" * (chosen.pixels == (way == "pixels"))
        value = f"{chosen.f_measures[way]:.2f}" if way in chosen.f_measures else "Not tried"
        place.metric(f"{name} {kept}", value, border=True)
    st.markdown("The second way is tried only if the first falls short. Held-out photos are scored on the Detect page.")
    for note in stages.notes():
        st.caption(markdown_text(note))
