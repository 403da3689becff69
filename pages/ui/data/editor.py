"""The box editor's side on the server: it stores each edit, and asks the model for proposals."""

import secrets
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from core.base.digest import digest
from core.base.errors import ShapewrightError
from core.data.colours import SERIES, class_colours
from core.data.dataset import Dataset, Photo
from core.data.edits import Edit, drawn_box
from core.data.found import Found
from core.data.images import BadPhoto
from core.labelling.landmark_proposals import LandmarkSuggester
from core.labelling.suggestions import MIN_BOXES, Suggester, unboxed
from core.neural.weights import SAM

from .. import controls, link, state
from . import answering, saving, widgets

_KEY = "box-editor"
_SIDE = 1600
_SCRIPTS = "ledger", "questions", "display", "landmarks", "outlines", "points", "viewing", "pointer"


@dataclass
class _Session:
    """What the server knows of this session's editors."""

    # After a restart the browser sends its last log again, which may hold steps that are already stored. A log counts
    # only if it has this token, and a browser that sees a new token sends the steps that it still waits for.
    token: str = field(default_factory=secrets.token_hex)
    confirmed: dict[str, int] = field(default_factory=dict)  # The last step carried out, for each editor.
    # A redraw may begin while the last is still storing. It must wait, or it would confirm steps that it cannot show.
    storing: threading.Lock = field(default_factory=threading.Lock)
    drawing_on: str = ""  # The photo that is being boxed, whose other objects are proposed.
    series: str = ""
    suggester: Suggester = field(default_factory=Suggester)
    landmarks: LandmarkSuggester = field(default_factory=LandmarkSuggester)
    answers: answering.Answers = field(default_factory=answering.Answers)


def draw(dataset: Dataset) -> None:
    photos, wanted = dataset.photos, link.get(widgets.PHOTO)
    index = min(max(int(wanted[:9]) - 1, 0), len(photos) - 1) if wanted.isdecimal() else 0
    photo, editable = photos[index], state.can_change_data()
    # This changes with the data set, but not when the first edit turns a sample into a stored copy.
    series = digest(len(photos), photos[0].file_name, photos[0].content_digest, photos[-1].file_name)
    with st.sidebar:
        help = "Once a class has a few boxes, a model learns from them and proposes the rest. So too for landmarks."
        proposing = editable and controls.toggle("Propose boxes", "photos.propose", True, help=help)
        help = "A drawn or selected box is given a guess at its outline, which you can mend and accept."
        outlining = editable and controls.toggle("Outline boxes", "photos.outline", True, help=help)
        if outlining:
            controls.setting("neural", state.settings().specs()["neural"])
    session = _session()
    if session.series != series:
        session.series, session.suggester, session.landmarks = series, Suggester(), LandmarkSuggester()
    proposals, advice, awaited = _proposals(dataset, photo) if proposing else ([], "", None)
    marks, placing = _landmark_offers(dataset, photo, proposals) if proposing else ([], None)
    if placing:
        advice, awaited = "The model is placing landmarks…", awaited or placing
    outlines, working = _outlines(dataset, photo, proposing) if outlining else ({"answers": {}}, None)
    others = (*range(index + 1, len(photos)), *range(index))
    onward = next((other for other in others if photos[other].unchecked or not photos[other].labelled), None)
    view = _log().get("view")
    (picture,) = widgets.pictures([photo], _SIDE)
    data = {
        "series": series, "index": index, "count": len(photos), "editable": editable,
        "name": photo.file_name, "picture": picture, "width": photo.width, "height": photo.height,
        "objects": [widgets.to_browser(item) for item in photo.objects], "labelled": photo.labelled,
        "partial": photo.partial, "token": session.token, "unchecked": photo.unchecked,
        "unlabelled": onward, "checking": onward is not None and photos[onward].unchecked,
        "outlining": outlining, **outlines, "side": _SIDE,
        "closeUp": answering.close_up(photo, view["box"]) if view and view["photo"] == photo.file_name else None,
        "proposals": [widgets.to_browser(item) | {"score": item.score} for item in proposals],
        "advice": advice if picture else "This photo is damaged and cannot be shown.",
        "landmarkOffers": marks, "landmarkNames": _landmark_names(dataset, photo),
        "colours": list(class_colours(photos).items()), "palette": SERIES, "confirmed": session.confirmed,
    }  # fmt: skip
    widgets.component("editor", *_SCRIPTS)(key=_KEY, data=data, on_log_change=store)
    if futures := [future for future in (awaited, working) if future]:
        _redraw_when_done(futures)


def store() -> None:
    """Carry out the steps that the browser has sent and we have not confirmed."""
    log, session = _log(), _session()
    with session.storing:
        if log and log["token"] == session.token:
            _carry_out(log, session)


def _carry_out(log: dict[str, Any], session: _Session) -> None:
    editor, confirmed = log["editor"], session.confirmed

    def waiting() -> Iterator[dict[str, Any]]:
        return (step for step in log["steps"] if step["number"] > confirmed.get(editor, 0))

    def claimed() -> Iterator[Edit]:
        """The edits are claimed under the data set's lock, so that a redraw which cuts in cannot repeat one."""
        for step in waiting():
            confirmed[editor] = step["number"]
            if "photo" in step:
                yield _edit(step)

    for step in waiting():
        if "go" in step:
            link.put(widgets.PHOTO, int(step["go"]) + 1, 1)
        if "go" in step or step.get("finishing"):
            session.drawing_on = ""
        elif step.get("after") and not step.get("before"):  # Mending what is there asks for no proposals.
            session.drawing_on = step["photo"]
    if any("photo" in step for step in waiting()):
        saving.save_edits(claimed())
    for step in waiting():  # These are moves alone, or edits that could not be saved.
        confirmed[editor] = step["number"]


def _log() -> dict[str, Any]:
    """What the browser last posted."""
    return (st.session_state.get(_KEY) or {}).get("log") or {}


def _session() -> _Session:
    return st.session_state.setdefault("box-editor-session", _Session())


def _edit(step: dict[str, Any]) -> Edit:
    before, after = (drawn_box(**step[side]) if step.get(side) else None for side in ("before", "after"))
    flags = bool(step["labelled"]), step.get("partial"), bool(step.get("proposed")), step.get("unchecked")
    return Edit(step["photo"], before, after, *flags)


def _outlines(dataset: Dataset, photo: Photo, learning: bool) -> tuple[dict[str, Any], Future[Any] | None]:
    """The answers to the browser's questions, and the work to wait for. With `learning`, a model is learnt for them."""
    session, wanted = _session(), state.settings().neural
    asked = [one for one in _log().get("questions", ()) if one["photo"] == photo.file_name]
    neural = wanted and SAM.at_hand()
    session.answers.prepare(photo, neural)
    if learning and not neural and not all(one["clicks"] for one in asked):
        session.suggester.ask(dataset, photo)
    answers, working = session.answers.to(
        asked, photo, session.suggester.learnt(photo) if learning else (None, ()), neural
    )
    note = f"{SAM.title} is not on this server, so outlines come from the photo alone." if wanted and not neural else ""
    return {"answers": answers, "outlineNote": note}, working


def _proposals(dataset: Dataset, photo: Photo) -> tuple[list[Found], str, Future[Any] | None]:
    """The boxes that the model offers, the advice to show if there are none, and the work to wait for."""
    session = _session()
    if photo.labelled and not photo.partial and not (photo.objects and photo.file_name == session.drawing_on):
        return [], "", None
    search = session.suggester.ask(dataset, photo)
    if search is None:
        return [], f"Draw {MIN_BOXES} boxes of a class, and a model will propose the rest.", None
    if not search.done():
        return unboxed(session.suggester.earlier, photo), "The model is learning from your boxes…", search
    try:
        proposals = unboxed(search.result(), photo)
    except ShapewrightError as error:
        return [], str(error), None
    return proposals, "" if proposals else "The model finds nothing more here.", None


def _landmark_offers(
    dataset: Dataset, photo: Photo, proposals: Sequence[Found]
) -> tuple[list[dict[str, Any]], Future[Any] | None]:
    """The landmarks offered for boxes that have none, drawn or proposed, and the work to wait for."""
    placing = _session().landmarks.ask(dataset, photo, [*photo.objects, *proposals])
    if not placing or not placing.done():
        return [], placing
    try:
        placed = placing.result()
    except BadPhoto:
        return [], None
    size = photo.width, photo.height
    return [
        {
            "box": widgets.to_browser(item)["box"],
            "landmarks": own.points.clip(0, size).round(2).ravel().tolist(),
            "doubtful": own.doubtful.nonzero()[0].tolist(),
        }
        for item, own in placed
    ], None


def _landmark_names(dataset: Dataset, photo: Photo) -> list[tuple[str, list[str]]]:
    """For each class, a name for each landmark that its objects have in other photos. It may be empty."""
    names = {label: list(own) for label, own in dataset.landmark_names.items()}
    for item in (item for other in dataset.photos if other is not photo for item in other.objects):
        if item.landmarks is not None:
            own = names.setdefault(item.label, [])
            own += [""] * (len(item.landmarks) - len(own))
    return list(names.items())


@st.fragment(run_every=0.3)
def _redraw_when_done(futures: list[Future[Any]]) -> None:
    if any(future.done() for future in futures):
        st.rerun()
