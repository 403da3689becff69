"""What every stage's view is made of: two large pictures over a strip of small ones."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.figures.sketch import Sketch

from .. import gallery
from .view import Draw, StageView, choose_number

WINDOW = "stages.window"


def halves() -> list[DeltaGenerator]:
    return list(st.columns(2, gap="medium"))


def titled(place: DeltaGenerator, title: str, sketch: Sketch, key: str) -> None:
    with place:
        st.markdown(title)
        gallery.picture(sketch, key)


def pair(before: tuple[str, Sketch], after: tuple[str, Sketch]) -> None:
    for place, (title, sketch), key in zip(halves(), (before, after), ("before", "after"), strict=True):
        titled(place, title, sketch, key)


def choose_window(view: StageView) -> int:
    return choose_number("Window", WINDOW, view.count, "Which box to show large. Or click its small picture.")


def window_strip(
    view: StageView, window: int, stage: str, draw: Draw, *more: object, note: Callable[[int], str] = lambda _: ""
) -> None:
    photos = view.stages.window_photos(view.group)

    def tile(number: int) -> gallery.Tile:
        caption = f"{number + 1} · {note(number)}" if note(number) else str(number + 1)
        return gallery.Tile(view.small(stage, draw, number, *more), caption, hint=photos[number].file_name)

    view.strip(WINDOW, window, view.count, tile)
