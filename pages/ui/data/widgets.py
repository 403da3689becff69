"""What the gallery and the editor share: their browser code, pictures and boxes."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from core.base.digest import digest
from core.base.parallel import thread_map
from core.data.dataset import Annotation, Photo
from core.data.images import BadPhoto, load_photo
from core.data.packing import packed
from core.figures.drawing import jpeg_uri

from .. import link, state

VIEW = "photos.view"
PHOTO = "photos.at"
_MAX_ROWS = 300
_FOLDER = Path(__file__).parent


def component(name: str, *scripts: str) -> Any:
    """A component made of `name.css`, the `scripts` and `name.js`. It sets users' text only as text."""
    js = "".join(_source(f"{script}.js") for script in ("shared", "rings", *scripts, name))
    css = _source("shared.css") + _source(f"{name}.css")
    html = _source(f"{name}.html") if (_FOLDER / f"{name}.html").exists() else "<div class='root'></div>"
    return st.components.v2.component(f"shapewright_{name}", html=html, css=css, js=js)


def pictures(photos: list[Photo], side: int) -> list[str]:
    """The photos as JPEG data addresses. A photo that turns out to be damaged gives an empty one."""
    memory = state.memory()

    def picture(photo: Photo) -> str:
        try:
            key = digest("picture", str(photo.source), side)
            return memory.fetch(key, str, lambda: jpeg_uri(load_photo(photo, side), side))
        except BadPhoto:
            return ""

    return thread_map(picture, photos)


def to_browser(item: Annotation) -> dict[str, Any]:
    """The annotation as the browser code takes it, and as `drawn_box` reads it back."""
    landmarks = () if item.landmarks is None else item.landmarks.ravel().tolist()
    return {
        "label": item.label,
        "box": [round(float(value), 2) for value in item.box],
        "ignore": bool(item.ignore),
        "polygons": packed(item.polygons),
        "guess": packed(item.guess),
        "landmarks": [None if math.isnan(value) else value for value in landmarks],
        "name": item.name,
    }


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """A table whose cells wrap, unlike those of `st.dataframe`, and stay text, unlike those of `st.table`."""
    component("table", "../live/resolve")(data={"headings": headings, "rows": rows[:_MAX_ROWS]})
    if len(rows) > _MAX_ROWS:
        st.caption(f"The first {_MAX_ROWS} of {len(rows):,}.")


def open_editor(index: int) -> None:
    link.put(VIEW, "Draw")
    link.put(PHOTO, index + 1, 1)


def _source(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")
