"""The photos with their boxes, a page at a time, and the problems of the load."""

from collections.abc import Sequence
from math import ceil

import streamlit as st

from core.base.digest import digest
from core.data.colours import class_colours
from core.data.counts import counted
from core.data.dataset import Dataset, Photo
from core.formats.locate import folded, name_parts
from core.formats.tables import csv_text

from .. import controls, state
from . import widgets

PAGE_SIZE = 24
_SIDE = 400
_KINDS = {
    "All photos": lambda photo: True,
    "Unlabelled": lambda photo: not photo.labelled,
    "To check": lambda photo: photo.unchecked,
    "Background": lambda photo: photo.labelled and not photo.objects,
    "Training": lambda photo: photo.split in ("", "train"),
    "Held out": lambda photo: photo.split not in ("", "train"),
}


def draw(dataset: Dataset) -> None:
    colours = class_colours(dataset.photos)
    with st.sidebar:
        options = [*_KINDS, *(f"Class {name}" for name in colours)]
        kind = controls.choice("Show", "photos.show", options, help="Which photos the gallery shows.", buttons=False)
        search = folded(st.text_input("Name contains", help="Show only photos with this in their file name."))
    keep = _KINDS.get(kind, lambda photo: any(f"Class {item.label}" == kind for item in photo.objects))
    found = [
        (index, photo)
        for index, photo in enumerate(dataset.photos)
        if keep(photo) and (not search or search in folded(photo.file_name))
    ]
    found.sort(key=lambda pair: pair[1].labelled and not pair[1].objects)  # Background photos come last.
    if not found:
        st.info("No photo fits. Change what to show in the sidebar.", icon=":material/search_off:")
        return
    shown = paged(found, f"{counted(len(found), 'photo')}. Click one to open it.", digest(state.chosen(), kind, search))
    tiles = [
        {"id": index, "picture": picture, "view": (0, 0, photo.width, photo.height), "hint": photo.file_name}
        | {"title": (name_parts(photo.file_name) or [""])[-1], "badge": _badge(photo) if picture else "damaged"}
        | {"objects": [widgets.to_browser(item) for item in photo.objects]}
        for (index, photo), picture in zip(shown, widgets.pictures([photo for _, photo in shown], _SIDE), strict=True)
    ]
    data = {"tiles": tiles, "colours": list(colours.items()), "clickable": True}
    widgets.component("tiles")(key="gallery", data=data, on_clicked_change=_open)


def paged[T](items: Sequence[T], caption: str, key: str) -> Sequence[T]:
    pages = ceil(len(items) / PAGE_SIZE)
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.caption(caption, width="content")
        width = 44 * (min(pages, 7) + 2) + 16
        page = st.pagination(pages, key=f"page-{key}-{pages}", width=width) if pages > 1 else 1
    return items[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]


def problems(dataset: Dataset) -> None:
    if not dataset.problems:
        return
    title = f"{counted(len(dataset.problems), 'problem')} in the files. Everything else has loaded."
    with st.expander(title, icon=":material/report:", expanded=len(dataset.problems) <= 5):
        rows = [(problem.file, problem.line or "", problem.message) for problem in dataset.problems]
        widgets.table(("File", "Line", "Cause"), rows)
        st.download_button(
            "Download the report", lambda: csv_text([("file", "line", "cause"), *rows]), "problems.csv",
            icon=":material/download:", type="tertiary", on_click="ignore",
        )  # fmt: skip


def _badge(photo: Photo) -> str:
    if not photo.objects:
        return "background" if photo.labelled else "unlabelled"
    if photo.unchecked:
        return "to check"
    return "" if photo.split == "train" else photo.split


def _open() -> None:
    if (index := st.session_state.gallery.get("clicked")) is not None:
        widgets.open_editor(int(index))
