"""The rows of pictures on the first screen. A click on a picture opens its page, on the data that it shows."""

from collections.abc import Mapping

import streamlit as st

from core.base.text import markdown_text
from core.figures.sketch import svg_uri
from core.figures.story import SHOWN, Story
from core.formats.samples import SAMPLES

from .. import gallery, link, state

TO = "home.to"
# For each picture: its title, a few words, its page, and the link's values there.
_STEPS: dict[str, tuple[str, str, str, dict[str, str]]] = {
    "boxes": ("Boxes", "what you draw", "Data", {}),
    "edges": ("Edges", "where colour changes", "Stages", {"stages.stage": "edges"}),
    "pas": ("Pairs", "small pieces of shape", "Stages", {"stages.stage": "pas"}),
    "parts": ("Parts", "pieces that recur", "Stages", {"stages.stage": "parts"}),
    "assembly": ("Assembly", "a first outline", "Stages", {"stages.stage": "assembly"}),
    "refinement": ("Shape", "matched and averaged", "Stages", {"stages.stage": "refinement"}),
    "pixels": ("Pixels", "object or not", "Stages", {"stages.stage": "pixels", "stages.panel": "foreground"}),
    "outlines": ("Outlines", "one for each box", "Stages", {"stages.stage": "pixels", "stages.panel": "outlines"}),
    "pose": ("Poses", "each at its own angle", "Stages", {"stages.stage": "poses"}),
    "posed": ("Shape", "turned and averaged", "Stages", {"stages.stage": "poses"}),
    "modes": ("Modes", "how it bends", "Modes", {}),
    "fits": ("Fits", "tried on a clump", "Stages", {"stages.stage": "tangle", "stages.step": "fits"}),
    "chosen": ("Found", "the best set", "Stages", {"stages.stage": "tangle", "stages.step": ""}),
    "detect": ("Found", "in a photo", "Detect", {}),
}
_SOURCES = {
    "scenes": "Synthetic scenes",
    "worms": "Real: BBBC010, Ausubel's lab, Broad Institute",
    "nuclei": "Real: BBBC038, Carpenter's lab, Broad Institute",
}


def showcase(stories: Mapping[str, Story]) -> None:
    """A photo of each stored sample, and the steps of one class of each kind."""
    tiles = [_example(stories[sample], 0, SAMPLES[sample].title, _SOURCES[sample]) for sample in SHOWN]
    gallery.tiles(
        tiles, "examples", width=13, columns=3, on_click=lambda n: _open_photo(SHOWN[n], stories[SHOWN[n]], 0)
    )
    st.caption(_claim(stories[SHOWN[0]]))
    _steps(SHOWN[0], stories[SHOWN[0]], "steps")
    _steps(SHOWN[1], stories[SHOWN[1]], f"steps-{SHOWN[1]}")


def own(story: Story) -> None:
    """The photos and the steps of the data in the sidebar."""
    data = state.chosen()
    tiles = [_example(story, number) for number in range(len(story.examples))]
    gallery.tiles(tiles, "examples", width=13, columns=3, on_click=lambda number: _open_photo(data, story, number))
    st.caption(_claim(story) + (f" {SAMPLES[data].description}" if data in SAMPLES else ""))
    _steps(data, story, "steps")


def _example(story: Story, number: int, title: str = "", note: str = "") -> gallery.Tile:
    return gallery.Tile(svg_uri(story.examples[number], 1.2), title, note, "Open this photo")


def _claim(story: Story) -> str:
    if not story.unseen:
        return "These are training photos. Hold some out on the Data page, or upload new ones on the Detect page."
    given = " It was given boxes only, never an outline." * story.boxes_only
    return f"Found and outlined in photos that the model had never seen.{given}"


def _steps(data: str, story: Story, key: str) -> None:
    def open_step(number: int) -> None:
        *_, name, values = _STEPS[list(story.steps)[number]]
        if name == "Modes":
            values = {"shapes.source": f"learnt:{story.label}", "shapes.way": ""}
        _open(name, data, values | ({"class": story.label} if name == "Stages" else {}))

    st.subheader(f"How it learnt “{markdown_text(story.label)}”", anchor=False)
    tiles = []
    for step, sketch in story.steps.items():
        title, words, name, _ = _STEPS[step]
        tiles.append(gallery.Tile(svg_uri(sketch, gallery.SMALL), title, words, f"Open the {name} page"))
    gallery.tiles(tiles, key, width=4.6, columns=len(tiles), on_click=open_step)


def _open_photo(data: str, story: Story, number: int) -> None:
    _open("Detect", data, {"detect.photo": str(story.numbers[number] + 1), "detect.photos": "", "detect.view": ""})


def _open(name: str, data: str, values: Mapping[str, str]) -> None:
    st.session_state[TO] = name
    if data != state.chosen():
        state.choose(data)
    for key, value in values.items():
        link.put(key, value)
