"""Where the page's photos and model come from, and the detector's settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from core.base.digest import digest
from core.base.errors import ShapewrightError
from core.base.text import markdown_text
from core.data.dataset import Dataset, Photo
from core.data.found import class_numbers
from core.data.split import leaked
from core.figures.storyboard import searchable
from core.formats.load import load_dataset
from core.pipeline.model import load_model
from core.pipeline.settings import Settings
from core.workspace import splits

from .. import controls, link, page, state, uploads
from .search import Search

PHOTO = "detect.photo"
_SET = "detect.photos"
SETTINGS = {"proposals": "Proposals", "verifier": "Verifier", "score": "Score", "align": "Box", "outline": "Outline"}


class Photos(NamedTuple):
    name: str
    photos: tuple[Photo, ...]
    note: str = ""
    classes: Mapping[str, int] = {}  # the ids that the photos' own labels give their classes


def choose_photos(search: Search, uploaded: Dataset) -> Photos:
    """Draws the list of the sets of photos that can be searched."""
    data = state.dataset()
    split = splits.for_run(data)
    seen = "" if search.file_name else "The model learnt from these photos, so it does better here than on new ones."
    unlabelled = tuple(photo for photo in data.photos if not photo.labelled)
    sets = {
        "held-out": Photos(f"{split.name.capitalize()} photos", splits.take(data, split.score).photos, split.note),
        "unlabelled": Photos("Photos without boxes", unlabelled),
        "training": Photos(
            "Training photos", tuple(p for p in state.training().photos if p.labelled), f"{seen} {split.note}"
        ),
        "uploads": Photos("Uploaded photos", uploaded.photos),
    }
    sets = {key: item for key, item in sets.items() if item.photos}
    if not sets:
        raise ShapewrightError("There are no photos to search. Upload some.")
    key = controls.choice(
        "Search in", _SET, list(sets), format=lambda key: f"{sets[key].name} ({len(sets[key].photos):,})",
        buttons=False, help="Test photos are held out of training. Set some aside on the Data page.",
    )  # fmt: skip
    name, photos, note, _ = sets[key]
    used = searchable(photos)
    if key == "uploads" and not search.file_name and _holds_training_photos(used):
        note = "Some of these are training photos, so their scores flatter the model."
    if len(used) < len(photos):
        note += f" An even sample of {len(used)} of the {len(photos):,} is used; `shapewright detect` takes them all."
    return Photos(name, used, note.strip(), class_numbers(uploaded if key == "uploads" else data))


def uploader() -> Dataset:
    """Draws the uploader and gives its photos. After each change the page turns to the newest of them."""
    upload = uploads.uploader(
        "Try your own photos", "detect.files",
        help="Photos or a zip, with their labels if you want them scored. They stay private to this session.",
    )  # fmt: skip
    if not upload:
        return Dataset(())

    def load(folder: Path) -> Dataset:
        data = load_dataset(folder, scratch=folder)
        link.put(_SET, "uploads")
        link.put(PHOTO, upload.newest_among([photo.source for photo in data.photos]) + 1)
        return data

    with page.advice():
        data = upload.read(load)
        page.problems(data.problems)
        return data
    return Dataset(())


def model_controls() -> Search | None:
    """Gives the model file that is open, if any. Otherwise the settings are drawn."""
    with controls.advanced("Open a model file"):
        upload = uploads.uploader(
            "Model file", "detect.model", single=True,
            help="From this page's downloads or from `shapewright train`. It stays private to this session.",
        )  # fmt: skip
    if upload:
        (file,) = upload.files
        with page.advice():
            model = upload.read(lambda _: load_model(file.path))
            st.caption(f"Using **{markdown_text(file.name)}**, with the settings that it was trained with.")
            return Search(lambda: model, file.digest, file.name)
    specs = {key: spec for key, spec in Settings.specs().items() if key.partition(".")[0] in (*SETTINGS, "neural")}
    for key, spec in specs.items():
        if not spec.advanced and key != "outline.constraint":  # That one has its switch beside the photo.
            controls.setting(key, spec)
    if not controls.presenting():
        with controls.advanced("More detector settings"):
            part = controls.choice(
                "Part", "detect.settings", list(SETTINGS), format=SETTINGS.__getitem__, buttons=False,
                help="A change here trains that part again, and those after it.",
            )  # fmt: skip
            for key, spec in specs.items():
                if spec.advanced and key.startswith(f"{part}."):
                    controls.setting(key, spec)
    return None


def _holds_training_photos(photos: tuple[Photo, ...]) -> bool:
    key = digest("leaked", state.dataset_key(), [photo.content_digest for photo in photos])
    return state.memory().fetch(key, bool, lambda: any(leaked(photos, state.training().photos)))
