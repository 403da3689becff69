"""Ways to bring photos and labels in: files, a folder, the webcam, the samples, a download."""

import shutil
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.base.errors import ShapewrightError
from core.base.text import markdown_text
from core.data.counts import counted
from core.data.dataset import Dataset
from core.data.edits import rename_class
from core.data.split import with_training_photos
from core.formats.fetch import ETHZ_TITLE, fetch_ethz
from core.formats.load import NoPhotos, load_dataset
from core.formats.samples import SAMPLES

from .. import link, page, state
from . import saving, widgets

_FORMATS = (
    "Photos, alone or with labels from COCO, Pascal VOC, YOLO, LabelMe, CVAT, VIA, Label Studio, CSV, ETHZ or Caltech. "
    "Any layout will do, and labels can follow later."
)


def draw() -> None:
    # A new key empties the uploaders once their files are in.
    turn = st.session_state.setdefault("uploads-taken", 0)
    files, folder, webcam, samples = st.tabs(
        ["Files or zip", "Folder", "Webcam", "Samples"], key="source", on_change="rerun"
    )
    with samples:
        _samples()
    label = "Photos, labels or a zip"
    uploads = files.file_uploader(label, accept_multiple_files=True, key=f"files-{turn}", help=_FORMATS)
    label = "A folder of photos and labels"
    uploads = uploads + folder.file_uploader(
        label, accept_multiple_files="directory", key=f"folder-{turn}", help=_FORMATS
    )
    if samples.open:
        return
    own = state.chosen() not in SAMPLES and state.can_change_data()
    if webcam.open:  # the browser asks for the camera as soon as this is drawn
        shot = webcam.camera_input("Each picture joins the data set", key=f"webcam-{turn}", resolution="720p")
        uploads = [shot] if shot else []
        if shot:
            shot.name = time.strftime("webcam-%Y%m%d-%H%M%S.jpg")
    # Pictures from the webcam gather in one data set unless the user says otherwise.
    gathering = bool(webcam.open) and state.dataset_name().startswith("Webcam")
    key = f"joining-{state.chosen()}-{webcam.open}"
    joining = own and st.toggle("Add to the open data set", gathering, key=key, help="Otherwise they start a new one.")
    if uploads:
        with page.advice():
            _take(uploads, joining, "Webcam photos" if webcam.open else _name(uploads))


def _take(uploads: Sequence[UploadedFile], joining: bool, name: str) -> None:
    folder = state.save_uploads(uploads)

    def load(base: Dataset | None = None) -> Dataset:
        with page.progress() as progress:
            loaded = load_dataset(folder, base=base, scratch=folder, progress=progress)
        # Caltech's labels take their class from their folder, and loose uploads have none.
        return rename_class(loaded, folder.name, "object")

    if not joining:
        try:
            state.set_dataset(with_training_photos(load()), name)
        except NoPhotos as error:
            if not error.has_labels:
                raise
            if not _offer_labels(load(state.dataset()), error):
                return
            joining = True
    if joining and not saving.save(load):
        saving.show_complaint()
        return
    if state.can_edit():  # the project has its own copy now
        shutil.rmtree(folder, ignore_errors=True)
    for key in link.under("photos"):
        link.put(key, "")
    st.session_state["uploads-taken"] += 1
    st.rerun()


def _offer_labels(trial: Dataset, error: NoPhotos) -> bool:
    """Labels came alone. Whether the user wants them on the open data set, if they fit it."""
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
            state.set_dataset(dataset, ETHZ_TITLE)
            link.put(widgets.PHOTO, "")
            st.rerun()
