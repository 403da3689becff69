"""Where the page's specimens and facts come from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import streamlit as st

from core.base.progress import Progress
from core.data.dataset import Dataset
from core.formats.load import load_dataset
from core.formats.samples import SAMPLE_DATA, SAMPLES, load_sample
from core.measurement.facts import Facts, read_facts
from core.measurement.sources import (
    detected_specimens,
    is_marked,
    is_results,
    labelled_specimens,
    load_specimens,
    plain_specimens,
)
from core.measurement.specimens import Specimens

from .. import controls, link, page, state, uploads
from ..detect.search import Search

_SOURCE = "measure.source"
_EXAMPLE = "worms"


@dataclass(frozen=True, eq=False)
class Source:
    title: str
    key: object  # changes whenever the specimens do
    load: Callable[[str, Progress], Specimens]  # given `MeasureSettings.specimens`
    kept: dict[str, Any]  # lasts as long as the source does
    facts: Facts | None = None
    scale: float = 0  # to begin with; 0 is none

    def cached[T](self, name: str, key: object, compute: Callable[[], T]) -> T:
        """Only the latest result of each name is kept."""
        if self.kept.get(name, (None,))[0] != (self.key, key):
            self.kept[name] = (self.key, key), compute()
        return self.kept[name][1]


def choose() -> Source:
    """Draws the choice of specimens and both uploaders."""
    data, place = state.dataset(), st.container()
    upload = uploads.uploader(
        "Your own specimens", "measure.files",
        help="Photos on a plain background, photos with outlines or landmarks, landmark files, or detections with "
        "their photos. Zip a folder a group. They stay private to this session.",
    )  # fmt: skip
    names = {
        "example": "Example: live and dead worms",
        "labels": "Labels of this data set" * is_marked(data),
        "detections": "Detections in this data set" * bool(data.labels),
        "plain": "This data set, traced" * (not data.labels),
        "uploads": "Your own specimens" * bool(upload),
        "searched": "Detections in your photos" * bool(upload and data.labels),
    }
    names = {key: name for key, name in names.items() if name}
    if upload:
        # Whoever is measuring detections wants the same model to search the new photos.
        wanted = "searched" if link.get(_SOURCE) in ("detections", "searched") and data.labels else "uploads"
        upload.read(lambda _: link.put(_SOURCE, wanted), "turn to it")
    with place:
        kind = controls.choice(
            "Measure", _SOURCE, list(names), format=names.__getitem__, buttons=False,
            default="example" if state.chosen() == next(iter(SAMPLES)) else list(names)[1],
            help="Labelled outlines and landmarks are measured as they are. Detections come from the model of the data "
            "set above. Tracing needs no labels, but a plain background.",
        )  # fmt: skip
    source = (
        _uploaded(upload, kind == "searched") if upload and kind in ("uploads", "searched") else _of_data(kind, data)
    )
    table = uploads.uploader(
        "Facts about them (CSV)", "measure.table", single=True,
        help="A row a photo or specimen: its name, and columns such as its group, its individual or its scale.",
    )  # fmt: skip
    if table and kind != "example":
        with page.advice():
            return replace(source, facts=table.read(lambda _: read_facts(table.files[0].path)))
    return source


def _of_data(kind: str, data: Dataset) -> Source:
    sample = _EXAMPLE if kind == "example" else state.chosen()

    def load(plain: str, progress: Progress) -> Specimens:
        if kind == "detections":
            found = _detected(data)
            note = (
                f"The model learnt from {sum(photo.labelled for photo in state.training().photos):,} of these photos."
            )
            return replace(found, notes=(*found.notes, note))
        if kind == "plain":
            return plain_specimens(data, plain, progress)
        return labelled_specimens(load_sample(sample, outlines=True) if sample in SAMPLES else data)

    kept = st.session_state.setdefault("measure.kept", {})
    key = _model_key() if kind == "detections" else state.dataset_key()
    source = Source(state.dataset_name(), (kind, key), load, kept)
    if kind == "example":
        source = replace(source, title=SAMPLES[_EXAMPLE].title, key=kind)
    if kind == "example" or state.chosen() == _EXAMPLE:  # all its wells are at one magnification
        facts = source.cached("facts", None, lambda: read_facts(SAMPLE_DATA / _EXAMPLE / "wells.csv"))
        return replace(source, facts=facts, scale=1)
    return source


def _uploaded(upload: uploads.Upload, searched: bool) -> Source:
    def load(plain: str, progress: Progress) -> Specimens:
        if searched:
            return _detected(load_dataset(upload.folder, scratch=upload.folder, progress=progress))
        # Detections count only when they are named.
        named = [file.path for file in upload.files]
        paths = named if any(map(is_results, named)) else [upload.folder]
        return load_specimens(*paths, plain=plain, scratch=upload.folder, progress=progress)

    kept: dict[str, Any] = upload.read(lambda _: {}, "kept")
    return Source(Path(upload.files[0].name).stem, (upload.folder, searched and _model_key()), load, kept)


def _detected(data: Dataset) -> Specimens:
    return detected_specimens(data, Search.of_current_data().find(data.photos))


def _model_key() -> tuple[object, ...]:
    """Changes whenever the model does, and trains nothing."""
    return state.dataset_key(), state.settings(), state.seed(), link.get("run")
