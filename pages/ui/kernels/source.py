"""The photos that the Clusters and Kernels pages work on."""

import html
from collections.abc import Mapping, Sequence
from pathlib import Path

import streamlit as st

from core.base.digest import digest
from core.base.errors import ShapewrightError
from core.classification.classifier import PhotoClassifier
from core.classification.examples import Examples, boxed_examples, load_labelled, load_unlabelled
from core.classification.study import Study, kinds_sample
from core.data.counts import counted
from core.features.describer import DescriptorSettings
from core.figures.drawing import jpeg_uri
from core.formats.samples import SAMPLES
from core.mkl.classifier import Features
from core.mkl.settings import MklSettings
from core.neural.weights import DINOV2

from .. import controls, page, state, uploads
from ..queueing import QueuedCache

MAX_EXAMPLES = 2000
MAX_NEW = 60
_CLASS_FOLDERS = "class-folders"
_SOURCES = {
    "kinds": "Butterflies, leaves and eggs",
    "boxes": "The boxes of the current data",
    "own": "Your class folders",
}


def choose() -> str:
    """Draws in the sidebar."""
    source = controls.choice(
        "Photos", "examples", list(_SOURCES), format=_SOURCES.__getitem__,
        default="kinds" if state.chosen() in SAMPLES else "boxes",
        help="A sample made for this page, the objects boxed in the chosen data, or your own folder a class.",
    )  # fmt: skip
    if source == "own":
        uploads.uploader(
            "A zip with a folder a class", _CLASS_FOLDERS,
            help="Photos or videos. Folders named test are held out. They stay in your session only.",
        )  # fmt: skip
    return source


def descriptor_controls() -> None:
    with controls.advanced("Descriptors"):
        controls.settings_panel(DescriptorSettings(), "descriptors", only=_offered())


def study(source: str, features: Mapping[str, Path] = {}) -> Study:
    examples = _examples(source)
    if len(examples) > MAX_EXAMPLES:
        if source == "own":
            raise ShapewrightError(f"This page takes {MAX_EXAMPLES:,} photos. For more, use `shapewright classify`.")
        examples = examples.take(range(0, len(examples), -(-len(examples) // MAX_EXAMPLES)))
    settings = controls.current(DescriptorSettings(), "descriptors")
    if settings.dinov2 and not state.can_edit():
        raise ShapewrightError("Only editors may switch on DINOv2, since it makes the server download a model.")
    with page.progress() as progress:
        if settings.dinov2:
            DINOV2.download(progress)
        return Study(
            examples, settings, features=features, seed=state.seed(), cache=QueuedCache(state.cache()),
            memory=state.memory(), progress=progress,
        )  # fmt: skip


def classifier(study: Study, settings: MklSettings) -> PhotoClassifier:
    with page.progress() as progress:
        key = digest("classifier", study.key, settings)
        return QueuedCache(state.memory()).fetch(key, PhotoClassifier, lambda: study.model(settings, progress))


def footnote(source: str, study: Study) -> None:
    about = counted(len(study.examples), "box" if source == "boxes" else "photo")
    about += f" in {counted(len(study.labels), 'class')}."
    if source == "kinds":
        about += (
            " They are synthetic finds from a meadow, a shore and a wood. A butterfly's habitat shows only in its"
            " colour, a leaf's in its outline, an egg's in its markings."
        )
    st.caption(about)
    page.problems(study.examples.problems)


def new_photos(study: Study, label: str, key: str) -> tuple[Examples, Features] | None:
    """Draws an uploader. Gives an even sample of its photos and their features, or None if it is empty."""
    upload = uploads.uploader(label, key, help="Photos, a zip of them, or a video.")
    if not upload:
        return None
    found = upload.read(lambda folder: load_unlabelled(folder, scratch=folder))
    total = len(found)
    examples, features = upload.read(
        lambda _: study.describe(found.take(range(0, total, -(-total // MAX_NEW)))), study.key
    )
    if total > MAX_NEW:
        st.caption(f"{len(examples)} of {total:,} are shown. `shapewright classify predict` labels them all.")
    page.problems(examples.problems)
    return examples, features


def gallery(study: Study, rows: Sequence[int], most: int = 20, captions: Sequence[str] = (), width: int = 84) -> None:
    """An even sample of the rows, captioned by class unless told otherwise."""
    count = min(len(rows), most)
    shown = [index * len(rows) // count for index in range(count)]
    labels = [captions[index] if captions else str(study.examples.labels[rows[index]]) for index in shown]
    tiles([jpeg_uri(study.thumbnail(rows[index])) for index in shown], labels, width)
    if len(shown) < len(rows):
        st.caption(f"{len(shown)} of {len(rows):,}")


def tiles(uris: Sequence[str], captions: Sequence[str] = (), width: int = 84) -> None:
    """One element for all, which a browser lays out far sooner than an image each."""
    cells = [
        f'<div style="min-width:0"><img src="{uri}" alt="" style="width:100%;aspect-ratio:1;object-fit:contain;'
        f'border-radius:6px;display:block"><div style="font-size:0.8rem;text-align:center;overflow:hidden;'
        f'text-overflow:ellipsis;white-space:nowrap">{html.escape(captions[index]) if captions else ""}</div></div>'
        for index, uri in enumerate(uris)
    ]
    grid = f"display:grid;gap:6px;grid-template-columns:repeat(auto-fill,minmax({width}px,1fr))"
    st.html(f'<div class="photo-tiles" style="{grid}">{"".join(cells)}</div>')


def _offered() -> list[str]:
    return [key for key, spec in DescriptorSettings().specs().items() if not spec.advanced]


def _examples(source: str) -> Examples:
    if source == "kinds":
        return kinds_sample()
    if source == "boxes":
        # The key includes a path, since two visitors may have uploaded the same photos to folders of their own.
        photos = state.dataset().photos
        key = f"boxed examples {state.dataset_key()} {[photo.source for photo in photos[:1]]}"
        return state.memory().fetch(key, Examples, lambda: boxed_examples(photos))
    if upload := uploads.held(_CLASS_FOLDERS):
        return upload.read(lambda folder: load_labelled(folder, scratch=folder))
    raise ShapewrightError("Upload a zip in the sidebar that holds one folder of photos for each class.")
