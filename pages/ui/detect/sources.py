"""Where the page's photos and model come from, and the detector's settings."""

from typing import NamedTuple

import streamlit as st

from core.base.digest import digest
from core.base.errors import ShapewrightError
from core.base.text import markdown_text
from core.data.counts import counted
from core.data.dataset import Dataset, Photo
from core.figures.storyboard import searchable
from core.formats.load import describe, load_dataset
from core.pipeline.model import load_model
from core.pipeline.settings import Settings
from core.workspace import splits

from .. import controls, link, page, state
from .search import Search

PHOTO = "detect.photo"
_SET, _UPLOADS, _OPENED = "detect.photos", "detect.uploads", "detect.opened"
_SETTINGS = {"proposals": "Proposals", "verifier": "Verifier", "score": "Score", "align": "Box", "outline": "Outline"}


class Photos(NamedTuple):
    name: str
    photos: tuple[Photo, ...]
    note: str = ""


def choose_photos(search: Search) -> Photos:
    """Draws the picker and the uploader."""
    data = state.dataset()
    split = splits.for_run(data)
    seen = "" if search.file_name else "The model learnt from these photos, so it does better here than on new ones."
    unlabelled = tuple(photo for photo in data.photos if not photo.labelled)
    sets = {
        "held-out": Photos(f"{split.name.capitalize()} photos", splits.take(data, split.score).photos),
        "unlabelled": Photos("Photos without boxes", unlabelled),
        "training": Photos("Training photos", tuple(p for p in state.training().photos if p.labelled), seen),
        "uploads": Photos("Uploaded photos", _uploaded()),
    }
    sets = {key: item for key, item in sets.items() if item.photos}
    if not sets:
        raise ShapewrightError("There are no photos to search. Upload some.")
    name, photos, note = sets[controls.choice(
        "Search in", _SET, list(sets), format=lambda key: f"{sets[key].name} ({len(sets[key].photos):,})",
        buttons=False, help="Test photos are held out of training. Set some aside on the Data page.",
    )]  # fmt: skip
    used = searchable(photos)
    if len(used) < len(photos):
        note += f" An even sample of {len(used)} of the {len(photos):,} is used; `shapewright detect` takes them all."
    return Photos(name, used, note.strip())


def uploader() -> None:
    def arrived() -> None:
        # The uploader forgets its files on a page switch, so the session keeps them.
        st.session_state["detect.arrived"] = st.session_state["detect.files"]

    st.file_uploader(
        "Try your own photos", accept_multiple_files=True, key="detect.files", on_change=arrived,
        help="Photos or a zip, with their labels if you want them scored. They stay private to this session.",
    )  # fmt: skip
    files = st.session_state.pop("detect.arrived", None)
    if files is not None:
        st.session_state.pop(_UPLOADS, None)
    if files:
        with page.advice():
            folder = state.save_uploads(files)
            data = st.session_state[_UPLOADS] = load_dataset(folder, scratch=folder)
            names = [photo.file_name for photo in data.photos]
            link.put(_SET, "uploads")
            link.put(PHOTO, names.index(files[-1].name) + 1 if files[-1].name in names else 1)
    if problems := st.session_state.get(_UPLOADS, Dataset(())).problems:
        with st.expander(counted(len(problems), "problem"), icon=":material/warning:"):
            st.markdown("\n".join(f"- {markdown_text(describe(problem))}" for problem in problems[:50]))


def model_controls() -> Search | None:
    """Gives the model file that is open, if any. Otherwise the settings are drawn."""
    with controls.advanced("Open a model file"):
        file = st.file_uploader(
            "Model file", key="detect.model", on_change=lambda: st.session_state.pop(_OPENED, None),
            help="From this page's downloads or from `shapewright train`. It stays private to this session.",
        )  # fmt: skip
    if file and _OPENED not in st.session_state:
        with page.advice():
            st.session_state[_OPENED] = Search(load_model(file), digest(file.getvalue()), file.name)
    if opened := st.session_state.get(_OPENED):
        st.caption(f"Using **{markdown_text(opened.file_name)}**, with the settings that it was trained with.")
        if not file:
            st.button("Close the model file", on_click=lambda: st.session_state.pop(_OPENED))
        return opened
    if not controls.presenting():
        with controls.advanced("Detector settings"):
            part = controls.choice(
                "Part", "detect.settings", list(_SETTINGS), format=_SETTINGS.__getitem__, buttons=False,
                help="A change here trains that part again, and those after it.",
            )  # fmt: skip
            controls.settings_panel(getattr(Settings(), part), part)
    return None


def _uploaded() -> tuple[Photo, ...]:
    return st.session_state.get(_UPLOADS, Dataset(())).photos
