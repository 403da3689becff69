"""What every stage's view is made of: two large pictures over a strip of small ones."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.figures.sketch import Sketch

from .. import gallery
from .bench import Bench, Draw, choose_number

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


def choose_window(bench: Bench) -> int:
    return choose_number("Window", WINDOW, bench.count, "Which box to show large. Or click its small picture.")


def window_strip(
    bench: Bench, window: int, stage: str, draw: Draw, *more: object, note: Callable[[int], str] = lambda _: ""
) -> None:
    photos = bench.stages.window_photos(bench.group)

    def tile(number: int) -> gallery.Tile:
        caption = f"{number + 1} · {note(number)}" if note(number) else str(number + 1)
        return gallery.Tile(bench.small(stage, draw, number, *more), caption, hint=photos[number].file_name)

    bench.strip(WINDOW, window, bench.count, tile)
