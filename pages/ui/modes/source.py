"""Where the page's shapes come from: a sample, the learnt model, polygons or an upload."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.base.digest import digest
from core.base.errors import ShapewrightError
from core.data.shapes import ShapeSet
from core.deformation.sample import Sample, SampleSettings, make_sample
from core.formats.samples import SAMPLES, load_sample
from core.formats.shapes.load import labelled_shapes
from core.formats.shapes.samples import SHAPE_SAMPLES, load_shape_sample

from .. import controls, page, state, uploads
from .study import Decisions, ShapeStudy

_UPLOAD = "upload"
_FEW = 20
_WIDE = 10  # median distances


def choose() -> str:
    """Draws the picker, and gives its key: a sample's, `upload`, or `learnt:` or `polygons:` and a class."""
    names = {key: f"{sample.title} (sample)" for key, sample in SHAPE_SAMPLES.items()}
    learnt = {f"learnt:{label}": f"{label}, learnt from boxes" for label in state.training().labels}
    names = names | learnt if state.chosen() in SAMPLES else learnt | names  # people's own data comes first
    names |= {f"polygons:{label}": f"{label}, from its labels" for label in _polygons().labels}
    names[_UPLOAD] = "Your own files"
    return controls.choice(
        "Shapes", "shapes.source", list(names), format=names.__getitem__, buttons=False,
        help="A sample, the shapes learnt from the photos chosen above, or landmarks and outlines of your own.",
    )  # fmt: skip


def load(key: str, place: DeltaGenerator) -> tuple[Sample, Decisions]:
    """The shapes that `choose` named. The controls that say which files, class or group are drawn in `place`."""
    kind, _, label = key.partition(":")
    if kind == "learnt":
        sample = _choose_learnt(label, place)
        return sample, Decisions.about(sample.content_digest)
    if kind == _UPLOAD:
        return _uploaded(place)
    if key in SHAPE_SAMPLES:
        place.caption(SHAPE_SAMPLES[key].description)
    found = _polygons().of_class(label) if kind == "polygons" else load_shape_sample(key)
    identity = key, state.dataset_key() if kind == "polygons" else ""
    settings, decisions = _reading(), Decisions.about(*identity)
    keep = sorted(decisions.kept)
    return _cached((*identity, settings, *keep), Sample, lambda: make_sample(found, settings, keep=keep)), decisions


def bundled(key: str) -> Sample:
    """A sample read at the defaults, with no controls."""
    return _cached((key, "", SampleSettings()), Sample, lambda: make_sample(load_shape_sample(key), SampleSettings()))


def describe(study: ShapeStudy) -> None:
    """What the figures above were made from."""
    excluded = study.decisions.excluded
    left_out = f", {len(excluded)} excluded" if excluded else ""
    few = f" With under {_FEW} shapes, expect the modes to change as you add more." * (len(study.sample.points) < _FEW)
    wide = " So wide a kernel scores shapes as PCA does, and any gain comes from the pre-image."
    wide *= (study.modes.kpca.relative_sigma or 0) >= _WIDE
    st.caption(f"{study.sample.summary}{left_out}.{few} {study.modes.kpca.summary}.{wide}")


def undo_button(decisions: Decisions) -> None:
    if decisions.excluded:
        st.button("Bring back the excluded shapes", icon=":material/undo:", on_click=decisions.excluded.clear)


def notes(sample: Sample) -> None:
    """What was guessed or left out in reading the files. The quality check's findings have a place of their own."""
    flagged = {(flag.name, flag.message) for flag in sample.flags}
    page.problems([problem for problem in sample.problems if (problem.file, problem.message) not in flagged])


def _reading() -> SampleSettings:
    with st.sidebar, controls.advanced("Reading the shapes"):
        return controls.settings_panel(SampleSettings(), "reading")


def _cached[T](what: object, kind: type[T], compute: Callable[[], T]) -> T:
    return state.memory().fetch(digest("shape source", what), kind, compute)


def _choose_learnt(label: str, place: DeltaGenerator) -> Sample:
    # The learning stages are slow to import, and the samples need none of them.
    from ..stages.view import WAYS, StageView, planned_way

    view = StageView.of(label, state.settings())
    with st.spinner("Learning the shape"), place:
        way = controls.choice(
            "Learnt by", "shapes.way", list(WAYS), default=planned_way(view.stages), format=WAYS.__getitem__,
            buttons=False, help="The two ways from boxes to outlines. By default, the one that training tries first.",
        )  # fmt: skip
        if way == "contours" and len(view.stages.groups) > 1:
            group = controls.choice(
                "Group", "shapes.group", view.stages.groups, format=lambda number: str(number + 1),
                help="The class falls into kinds or viewpoints, and each has its own shape.",
            )  # fmt: skip
            view = replace(view, group=group)
    return view.shapes(way)


def _polygons() -> ShapeSet:
    """A sample's training photos have outlines too, which are kept from training."""
    data = load_sample(state.chosen(), outlines=True) if state.chosen() in SAMPLES else state.dataset()
    return _cached((state.dataset_key(), state.chosen()), ShapeSet, lambda: labelled_shapes(data))


def _uploaded(place: DeltaGenerator) -> tuple[Sample, Decisions]:
    from core.measurement.sources import load_any_shapes  # It is slow to import, and the samples do not need it.

    with place:
        upload = uploads.uploader(
            "Landmarks, outlines or photos", "shapes.files", help="They stay private to this session."
        )
    if upload is None:
        raise ShapewrightError(
            "In the sidebar, add TPS, PTS or CSV points, detections, silhouettes, photos on a plain background or "
            "with labels, or a zip of any of these."
        )
    with page.progress() as progress:
        found = upload.read(lambda folder: load_any_shapes(folder, scratch=folder, progress=progress))
    label = ""
    if len(found.labels) > 1:
        with place:
            label = controls.choice(
                "Class", "shapes.class", ["", *found.labels], format=lambda name: name or "All together", buttons=False,
                help="The classes are the folders, files or labels of your upload.",
            )  # fmt: skip
    chosen = found.of_class(label) if label else found
    settings, decisions = _reading(), Decisions.about(str(upload.folder), label)
    keep = sorted(decisions.kept)
    return upload.read(lambda _: make_sample(chosen, settings, keep=keep), label, settings, keep), decisions
