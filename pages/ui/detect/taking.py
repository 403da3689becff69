"""The detections taken into the data set, to be corrected in the editor."""

from collections.abc import Sequence

import streamlit as st

from core.data.counts import counted
from core.data.dataset import Dataset, Photo
from core.data.split import HELD_OUT, has_own_split
from core.labelling.taking import Taken, take_detections

from .. import page, state
from ..data import saving, widgets
from .search import Search, passing, threshold_now

_HELP = (
    "What has no box yet is added, and the editor opens. An outline stays a guess, and teaches nothing, until you "
    "accept it there."
)


def allowed(photos: Sequence[Photo]) -> bool:
    """A viewer may change only a data set of their own, and it cannot keep the files of other uploads."""
    return state.can_edit() or (state.can_change_data() and set(photos) <= set(state.dataset().photos))


def draw(search: Search, photos: Sequence[Photo], label: str, key: str = "all") -> None:
    """A button that takes the detections in `photos`. Each on a page needs its own `key`."""
    if not allowed(photos):
        return
    data = state.dataset()
    held = {photo.content_digest for photo in data.photos if photo.split in HELD_OUT} if has_own_split(data) else set()
    count, release = sum(photo.content_digest in held for photo in photos), False
    if count:
        release = st.checkbox(
            f"Move {'this held-out photo' if len(photos) == 1 else 'held-out photos'} to training",
            key=f"release-{key}",
            help="A model must not be scored against its own answers, so no held-out photo takes detections.",
        )  # fmt: skip
    words = "Correct in the editor" if len(photos) == 1 else "Take into the data set and correct"
    barred = count == len(photos) and not release
    if not st.button(words, key=f"take-{key}", icon=":material/edit:", help=_HELP, disabled=barred):
        return
    found = [passing(item, threshold_now(), label) for item in search.find(photos)]
    taken = take_detections(data, photos, found, release=release)

    def change(latest: Dataset) -> Dataset:
        nonlocal taken
        taken = taken if latest is data else take_detections(latest, photos, found, release=release)
        return taken.dataset

    if not taken.changed:
        st.info(f"There is nothing new to take. {_held_out(taken, release)}")
    elif saving.save(change, "taking the detections"):
        st.session_state.notice = _summary(taken, release)
        widgets.open_editor(min(taken.changed, default=0))
        page.switch("Data")
    else:
        saving.show_complaint()


def _summary(taken: Taken, release: bool) -> str:
    words = [f"Took {counted(taken.boxes, 'new box')} into {counted(len(taken.changed), 'photo')}."]
    if taken.guesses:
        words.append(f"{counted(taken.guesses, 'earlier box')} gained a guessed outline.")
    if taken.new_photos:
        words.append(f"{counted(taken.new_photos, 'upload')} joined the training photos.")
    return " ".join([*words, _held_out(taken, release)])


def _held_out(taken: Taken, release: bool) -> str:
    fate = "Moved to training" if release else "Left alone, to keep the test fair"
    return f"{fate}: {counted(taken.held_out, 'held-out photo')}." if taken.held_out else ""
