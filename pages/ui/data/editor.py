"""The box editor's side on the server: it stores each edit, and asks the model for proposals."""

from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

import streamlit as st

from core.base.digest import digest
from core.base.errors import ShapewrightError
from core.data.colours import SERIES, class_colours
from core.data.dataset import Annotation, Dataset, Photo
from core.data.edits import Edit, drawn_box
from core.labelling.suggestions import MIN_BOXES, Proposer

from .. import controls, link, state
from . import saving, widgets

_KEY = "box-editor"
_SIDE = 1600


def draw(dataset: Dataset) -> None:
    photos, wanted = dataset.photos, link.get(widgets.PHOTO)
    index = min(max(int(wanted[:9]) - 1, 0), len(photos) - 1) if wanted.isdecimal() else 0
    photo, editable = photos[index], state.can_change_data()
    # Changes with the data set, but not when the first edit turns a sample into a stored copy.
    series = digest(len(photos), photos[0].file_name, photos[0].content_digest, photos[-1].file_name)
    with st.sidebar:
        help = "Once a class has a few boxes, a model learns from them and proposes boxes on unlabelled photos."
        proposing = editable and controls.toggle("Propose boxes", "photos.propose", True, help=help)
    proposals, advice, awaited = _proposals(dataset, photo, series) if proposing else ([], "", None)
    others = (*range(index + 1, len(photos)), *range(index))
    (picture,) = widgets.pictures([photo], _SIDE)
    data = {
        "series": series, "index": index, "count": len(photos), "editable": editable,
        "name": photo.file_name, "picture": picture, "width": photo.width, "height": photo.height,
        "objects": [widgets.to_browser(item) for item in photo.objects], "labelled": photo.labelled,
        "unlabelled": next((other for other in others if not photos[other].labelled), None),
        "proposals": proposals, "advice": advice if picture else "This photo is damaged and cannot be shown.",
        "colours": list(class_colours(photos).items()), "palette": SERIES, "confirmed": _confirmed(),
    }  # fmt: skip
    widgets.component("editor", "ledger", "display")(key=_KEY, data=data, on_log_change=store)
    if awaited:
        _redraw_when_done(awaited)


def store() -> None:
    """Carry out the steps that the browser has sent and we have not confirmed."""
    log, confirmed = (st.session_state.get(_KEY) or {}).get("log"), _confirmed()
    if not log:
        return
    editor = log["editor"]

    def waiting() -> Iterator[dict[str, Any]]:
        return (step for step in log["steps"] if step["number"] > confirmed.get(editor, 0))

    def claimed() -> Iterator[Edit]:
        """Read under the data set's lock, just before it is written: a redraw that cuts in cannot repeat an edit."""
        for step in waiting():
            confirmed[editor] = step["number"]
            if "photo" in step:
                yield _edit(step)

    for step in waiting():
        if "go" in step:
            link.put(widgets.PHOTO, int(step["go"]) + 1, 1)
    if any("photo" in step for step in waiting()):
        saving.save_edits(claimed())
    for step in waiting():  # moves alone, and edits that could not be saved
        confirmed[editor] = step["number"]


def _confirmed() -> dict[str, int]:
    return st.session_state.setdefault("box-editor-confirmed", {})


def _edit(step: dict[str, Any]) -> Edit:
    def annotation(sent: dict[str, Any] | None) -> Annotation | None:
        return drawn_box(sent["label"], sent["box"], sent["polygons"], sent["ignore"]) if sent else None

    return Edit(step["photo"], annotation(step.get("before")), annotation(step.get("after")), bool(step["labelled"]))


def _proposals(dataset: Dataset, photo: Photo, series: str) -> tuple[list[dict[str, Any]], str, Future[Any] | None]:
    """What the model offers, what to say, and the work to wait for."""
    if st.session_state.get("proposer", ("",))[0] != series:
        st.session_state.proposer = series, Proposer()
    proposer: Proposer = st.session_state.proposer[1]
    proposer.leave(photo)
    if photo.labelled and not proposer.asked(photo):
        return [], "", None
    future = proposer.ask(dataset, photo)
    if future is None:
        return [], f"Draw {MIN_BOXES} boxes of a class, and a model will propose the rest.", None
    if not future.done():
        return [], "The model is learning from your boxes…", future
    try:
        return [widgets.to_browser(item) for item in future.result()], "", None
    except ShapewrightError as error:
        return [], str(error), None


@st.fragment(run_every=0.3)
def _redraw_when_done(future: Future[Any]) -> None:
    if future.done():
        st.rerun()
