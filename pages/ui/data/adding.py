"""Ways to bring photos and labels in: files, a folder, the webcam, the samples, a download."""

import shutil
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.base.errors import ShapewrightError
from core.base.text import markdown_text
from core.data.counts import counted
from core.data.dataset import Dataset
from core.data.edits import labelling, rename_class
from core.data.split import with_training_photos
from core.formats.fetch import ETHZ_TITLE, fetch_ethz
from core.formats.load import NoPhotos, load_dataset
from core.formats.samples import SAMPLES

from .. import link, page, state
from ..uploads import release
from . import saving, widgets

_ARRIVALS = "arrivals"
_FORMATS = (
    "Photos, alone or with labels from COCO, Pascal VOC, YOLO, LabelMe, CVAT, VIA, Label Studio, CSV, ETHZ or Caltech. "
    "Any layout will do, and labels can follow later."
)


class _Arrival(NamedTuple):
    """An upload on disk that is not yet in a data set."""

    folder: Path
    name: str


def draw() -> None:
    files, folder, webcam, samples = st.tabs(
        ["Files or zip", "Folder", "Webcam", "Samples"], key="source", on_change="rerun"
    )

    def receiving(kind: str) -> dict[str, Any]:
        # A new key empties the uploader once its files are on disk. uploads.js knows it by this form of key.
        key = f"upload:{kind}:{st.session_state.setdefault(f'taken:{kind}', 0)}"
        return {"key": key, "on_change": partial(_receive, kind, key)}

    with samples:
        _samples()
    files.file_uploader("Photos, labels or a zip", accept_multiple_files=True, help=_FORMATS, **receiving("files"))
    label = "A folder of photos and labels"
    folder.file_uploader(label, accept_multiple_files="directory", help=_FORMATS, **receiving("folder"))
    if samples.open:
        return
    own = state.chosen() not in SAMPLES and state.can_change_data()
    if webcam.open:  # The browser asks for the camera as soon as this is drawn.
        webcam.camera_input("Each picture joins the data set", resolution="720p", **receiving("webcam"))
    # Pictures from the webcam gather in one data set unless the user says otherwise.
    gathering = bool(webcam.open) and state.dataset_name().startswith("Webcam")
    key = f"joining-{state.chosen()}-{webcam.open}"
    joining = own and st.toggle("Add to the open data set", gathering, key=key, help="Otherwise they start a new one.")
    if arrivals := st.session_state.get(_ARRIVALS):
        with page.advice():
            _take(arrivals, joining)
        if _ARRIVALS in st.session_state:
            st.button("Discard the upload", type="tertiary", icon=":material/close:", on_click=_discard)


def _receive(kind: str, key: str) -> None:
    """This runs as a callback, because an uploader that is drawn makes a second copy of its files in memory."""
    files, from_webcam = st.session_state[key], kind == "webcam"
    if not files:
        return
    if from_webcam:
        files.name = time.strftime("webcam-%Y%m%d-%H%M%S.jpg")
        files = [files]
    try:
        arrival = _Arrival(state.save_uploads(files), "Webcam photos" if from_webcam else _name(files))
        st.session_state.setdefault(_ARRIVALS, []).append(arrival)
    except ShapewrightError as error:
        saving.complain(str(error))
    st.session_state[f"taken:{kind}"] += 1
    release(files)


def _take(arrivals: Sequence[_Arrival], joining: bool) -> None:
    """Labels that came without their photos wait, and are loaded with the next upload if they fit it."""
    newest, unused = arrivals[-1], list[_Arrival]()

    def load(base: Dataset | None = None) -> Dataset:
        used, loaded = list(arrivals), _load(arrivals, base)
        for waiting in arrivals[:-1]:
            rest = [arrival for arrival in used if arrival is not waiting]
            without = _load(rest, base)
            if list(map(labelling, without.photos)) == list(map(labelling, loaded.photos)):
                used, loaded = rest, without
        unused[:] = [arrival for arrival in arrivals if arrival not in used]
        return loaded

    if not joining:
        try:
            state.set_dataset(with_training_photos(load()), newest.name, newest.folder)
            saving.forget_changes()
        except ShapewrightError as error:
            if not (isinstance(error, NoPhotos) and error.has_labels):
                _discard()
                raise
            if not _offer_labels(load(state.dataset()), error):
                return
            joining = True
    if joining and not saving.save(load, f"adding “{newest.name}”"):
        _discard()
        saving.show_complaint()
        return
    if unused:
        saving.complain(f"The earlier labels ({unused[0].name}) fit none of these photos, and were left out.")
    if state.can_edit():  # The project has its own copy now.
        _discard()
    st.session_state.pop(_ARRIVALS, None)
    for key in link.under("photos"):
        link.put(key, "")
    st.rerun()


def _load(arrivals: Sequence[_Arrival], base: Dataset | None) -> Dataset:
    folders = [arrival.folder for arrival in arrivals]
    with page.progress() as progress:
        loaded = load_dataset(*folders, base=base, scratch=folders[-1], progress=progress)
    # Caltech's labels take their class from their folder, and loose uploads have none.
    for folder in folders:
        loaded = rename_class(loaded, folder.name, "object")
    return loaded


def _discard() -> None:
    for arrival in st.session_state.pop(_ARRIVALS, ()):
        shutil.rmtree(arrival.folder, ignore_errors=True)


def _offer_labels(trial: Dataset, error: NoPhotos) -> bool:
    """Whether the user wants labels that came alone added to the open data set. They are refused if none fits it."""
    fitting = sum(new is not old for old, new in zip(state.dataset().photos, trial.photos, strict=True))
    if not fitting or not state.can_change_data():
        raise ShapewrightError(f"{error} Drop them here too.")
    st.info(f"These labels fit {counted(fitting, 'photo')} of **{markdown_text(state.dataset_name())}**.")
    return st.button("Add the labels", type="primary", icon=":material/new_label:")


def _name(uploads: Sequence[UploadedFile]) -> str:
    first = uploads[0].name.split("/")[0]
    if all(upload.name.split("/")[0] == first for upload in uploads):
        return first if "/" in uploads[0].name else first.partition(".")[0] or "My photos"
    return "My photos"


def _samples() -> None:
    with st.container(horizontal=True):
        for key, sample in SAMPLES.items():
            st.button(
                sample.title, help=sample.description, on_click=state.choose, args=(key,), icon=":material/photo:"
            )
        help = "Downloads the first paper's 255 photos from ethz.ch and verifies their checksum."
        wanted = st.button(
            f"Download the {ETHZ_TITLE}", help=help, icon=":material/download:", disabled=not state.can_edit()
        )
    if state.chosen() in SAMPLES:
        st.caption(SAMPLES[state.chosen()].description)
    if wanted:
        with page.advice(), tempfile.TemporaryDirectory(prefix="shapewright-") as scratch:
            state.require_editor()
            with page.progress() as progress:
                dataset = fetch_ethz(Path(scratch), progress)
            state.set_dataset(dataset, ETHZ_TITLE, Path(scratch))
            link.put(widgets.PHOTO, "")
            st.rerun()
