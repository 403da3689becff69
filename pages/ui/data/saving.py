"""Changes to the open data set, made from callbacks. What goes wrong is shown at the top of the next redraw."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import streamlit as st

from core.base.errors import ShapewrightError
from core.base.text import markdown_text
from core.data.counts import counted
from core.data.dataset import Dataset
from core.data.edits import Edit, apply_edits, revert
from core.formats.samples import SAMPLES

from .. import actions, state

_MOST_UNDOS = 20


class _Change(NamedTuple):
    name: str
    before: Dataset
    after: Dataset


def save(change: Callable[[Dataset], Dataset], name: str = "") -> bool:
    """Whether the change was stored. One that has a `name`, such as "the new split", can then be undone."""
    made: list[_Change] = []

    def recorded(latest: Dataset) -> Dataset:
        made[:] = [_Change(name, latest, change(latest))]
        return made[0].after

    try:
        if state.chosen() in SAMPLES:
            # The copy is opened first, so that a redraw which cuts in cannot leave the edit in an unseen copy.
            state.choose(state.stored_entry().id)
        history = _history()
        state.update_dataset(recorded)
    except ShapewrightError as error:
        complain(f"The change was not saved. {error}")
        return False
    if name:
        history[:] = [*history, *made][-_MOST_UNDOS:]
    return True


def undo_button() -> None:
    """Offers to undo this session's last named change to the open data set."""
    if (history := _history()) and state.can_change_data():
        last = history[-1]
        label = f"Undo {markdown_text(last.name)}"
        actions.button(label, f"undo:{id(last)}", lambda: _undo(last), anyone=True, icon=":material/undo:")


def _undo(change: _Change) -> None:
    history, kept = _history(), list[str]()

    def reverted(latest: Dataset) -> Dataset:
        restored, kept[:] = revert(latest, change.before, change.after)
        return restored

    if history and history[-1] is change and save(reverted):
        history.pop()
        if kept:
            complain(f"Undone, except on {counted(len(kept), 'photo')} edited since, such as {kept[0]}.")


def _history() -> list[_Change]:
    return st.session_state.setdefault("data-changes", {}).setdefault(state.chosen(), [])


def forget_changes() -> None:
    """Call this when another data set takes the open one's key, as each of a viewer's uploads does."""
    _history().clear()


def save_edits(edits: Iterable[Edit]) -> None:
    refused: list[Edit] = []

    def change(latest: Dataset) -> Dataset:
        edited, refused[:] = apply_edits(latest, list(edits))
        return edited

    if save(change) and refused:
        what = "class" if refused[0].proposed else f"box on {refused[0].file_name}"
        complain(f"Someone else changed that {what} first. You now see theirs.")


def complain(message: str) -> None:
    st.session_state.complaint = message


def show_complaint() -> None:
    if message := st.session_state.pop("complaint", ""):
        st.toast(markdown_text(message), icon=":material/warning:", duration="long")
