"""What every stage's view is made of: two large pictures over a strip of small ones."""

from collections.abc import Callable, Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.figures.crowd_canvas import Panel
from core.figures.sketch import Sketch, svg_uri

from .. import gallery, link, page
from .view import Draw, StageView, choose_number, planned_way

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


def sequence(panels: Mapping[str, Panel], key: str, default: str) -> None:
    """One panel large, beside small ones of them all. The link keeps the name of the large one under `key`."""
    names = list(panels)
    number = names.index(link.get(key) if link.get(key) in panels else default)
    large, small = st.columns([11, 10], gap="medium")
    with large:
        gallery.picture(panels[names[number]].sketch, "panel")
    with small:
        tiles = [
            gallery.Tile(svg_uri(one.sketch, 1.8), f"{n}. {one.title}") for n, one in enumerate(panels.values(), 1)
        ]
        gallery.tiles(
            tiles, "panels", selected=number, width=4, columns=3, on_click=lambda n: link.put(key, names[n], default)
        )
        st.markdown(f"**{panels[names[number]].title}.** {panels[names[number]].about}")


def modes_button(view: StageView, way: str) -> None:
    if st.button("See how these shapes bend", icon=":material/waves:"):
        link.put("shapes.source", f"learnt:{view.stages.label}")
        link.put("shapes.way", way, planned_way(view.stages))
        link.put("shapes.group", view.group, 0)
        page.switch("Modes")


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
