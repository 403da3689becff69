"""The crops that look wrong, to leave out before training, and the names of the classes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from core.base.cache import Cache
from core.base.digest import digest
from core.base.parallel import thread_map
from core.data.colours import class_colours
from core.data.counts import counted
from core.data.dataset import ANY_CLASS, Dataset
from core.data.edits import Edit, rename_class
from core.data.images import BadPhoto, load_crop
from core.figures.drawing import jpeg_uri
from core.labelling.odd_crops import OddCrop, odd_crops

from .. import controls, link, page, state
from . import gallery, saving, widgets

# Up to this many pixels in all, the check is quick enough to run unasked.
_UNASKED_PIXELS = 100_000_000
_SIDE = 320


def draw(dataset: Dataset) -> None:
    colours, editable = class_colours(dataset.photos), state.can_change_data()
    if not colours:
        st.info("There are no boxes to check yet. Draw some first.", icon=":material/crop_free:")
        return
    odd = _odd(dataset)
    with st.sidebar:
        options = ["Odd crops", "Left out", *(f"Class {name}" for name in colours)]
        kind = controls.choice("Show", "photos.crops", options, help="Which crops to show.", buttons=False)
        if editable:
            _renaming(list(colours))
    reasons = {(crop.photo.file_name, crop.item.label, crop.item.box): crop.reason for crop in odd}
    everything = kind == "Odd crops" and not odd
    if everything:
        st.success("No crop looks wrong. Here are all of them.", icon=":material/check:")
    crops = [
        OddCrop(photo, item, reasons.get((photo.file_name, item.label, item.box), ""))
        for photo in dataset.photos
        for item in photo.objects
        if item.label != ANY_CLASS
        and (everything or kind == f"Class {item.label}" or (kind == "Left out" and item.ignore))
    ]
    if kind == "Odd crops" and odd:
        crops, kept = odd, [crop for crop in odd if not crop.item.ignore]
        if editable:
            label = f"Leave out {counted(len(kept), 'odd crop')}" if kept else "All are left out"
            st.button(label, type="primary", disabled=not kept, on_click=_toggle, args=(kept,))
    if not crops:
        st.success("No crop is left out. Pick a class in the sidebar to see all of its crops.", icon=":material/check:")
        return
    caption = (
        f"{counted(len(crops), 'crop')}." + " Click one to leave it out of training, or to put it back." * editable
    )
    shown = gallery.paged(crops, caption, digest(state.chosen(), kind))

    def clicked() -> None:
        if (index := st.session_state.crops.get("clicked")) is not None:
            _toggle([shown[index]])

    memory = state.memory()
    tiles = thread_map(lambda pair: _tile(*pair, memory), enumerate(shown))
    data = {"tiles": tiles, "colours": list(colours.items()), "clickable": editable}
    widgets.component("tiles")(key="crops", data=data, on_clicked_change=clicked)


def notice(dataset: Dataset) -> None:
    """Draw a button that opens the check, if the check finds anything."""
    if sum(photo.width * photo.height for photo in dataset.photos if photo.objects) > _UNASKED_PIXELS:
        return
    if odd := [crop for crop in _odd(dataset) if not crop.item.ignore]:
        label = f"Check {counted(len(odd), 'odd crop')}"
        help = "These boxes look unlike the others. Wrong ones blur the shape that is learnt."
        st.button(label, icon=":material/warning:", help=help, on_click=link.put, args=(widgets.VIEW, "Check"))


def _odd(dataset: Dataset) -> list[OddCrop]:
    with page.progress() as progress:
        return odd_crops(dataset, progress, state.memory())


def _toggle(crops: Sequence[OddCrop]) -> None:
    saving.save_edits(Edit(c.photo.file_name, c.item, replace(c.item, ignore=not c.item.ignore)) for c in crops)


def _tile(index: int, crop: OddCrop, memory: Cache) -> dict[str, Any]:
    photo, (x0, y0, x1, y1) = crop.photo, crop.item.box
    margin = 0.12 * max(x1 - x0, y1 - y0) + 4
    left, top = max(x0 - margin, 0), max(y0 - margin, 0)
    view = left, top, min(x1 + margin, photo.width), min(y1 + margin, photo.height)
    try:
        key = digest("crop", str(photo.source), view)
        picture = memory.fetch(key, str, lambda: jpeg_uri(load_crop(photo, view, _SIDE)))
    except BadPhoto:
        picture = ""
    return {
        "id": index, "picture": picture, "view": view, "objects": [widgets.to_browser(replace(crop.item, polygons=()))],
        "title": crop.item.label, "note": crop.reason, "hint": photo.file_name,
        "faded": crop.item.ignore, "badge": "left out" * crop.item.ignore,
    }  # fmt: skip


def _renaming(classes: list[str]) -> None:
    def rename() -> None:
        old, new = st.session_state["rename-from"], st.session_state["rename-to"]
        name = f"{'merging' if new.strip() in classes else 'renaming'} “{old}”"
        saving.save(lambda latest: rename_class(latest, old, new), name)

    with controls.advanced("Rename a class"), st.form("renaming", clear_on_submit=True, border=False):
        st.selectbox("Class", classes, key="rename-from", help="Every box of this class gets the new name.")
        st.text_input("New name", max_chars=80, key="rename-to", help="The name of another class merges the two.")
        st.form_submit_button("Rename", on_click=rename)
