"""Changes to the open data set, made from callbacks. What goes wrong is shown at the top of the next redraw."""

from collections.abc import Callable, Iterable

import streamlit as st

from core.base.errors import ShapewrightError
from core.base.text import markdown_text
from core.data.dataset import Dataset
from core.data.edits import Edit, apply_edits
from core.formats.samples import SAMPLES

from .. import state


def save(change: Callable[[Dataset], Dataset]) -> bool:
    try:
        if state.chosen() in SAMPLES:
            # First, so that a redraw which cuts in cannot leave the edit in a copy that is not the one shown.
            state.choose(state.stored_entry().id)
        state.update_dataset(change)
    except ShapewrightError as error:
        complain(f"The change was not saved. {error}")
        return False
    return True


def save_edits(edits: Iterable[Edit]) -> None:
    refused: list[Edit] = []

    def change(latest: Dataset) -> Dataset:
        edited, refused[:] = apply_edits(latest, list(edits))
        return edited

    if save(change) and refused:
        complain(f"Someone else changed that box on {refused[0].file_name} first. You now see theirs.")


def complain(message: str) -> None:
    st.session_state.complaint = message


def show_complaint() -> None:
    if message := st.session_state.pop("complaint", ""):
        st.toast(markdown_text(message), icon=":material/warning:", duration="long")
