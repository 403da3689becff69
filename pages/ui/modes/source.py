"""Where the page's shapes come from: a sample, the learnt model, polygons or an upload."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import streamlit as st

from core.base.digest import digest
from core.base.errors import ShapewrightError
from core.data.shapes import ShapeSet
from core.deformation.sample import Sample, SampleSettings, make_sample
from core.formats.samples import SAMPLES
from core.formats.shapes.load import load_shapes, polygon_shapes
from core.formats.shapes.samples import SHAPE_SAMPLES, load_shape_sample

from .. import controls, page, state
from .study import Study, excluded

T = TypeVar("T")
_UPLOAD = "upload"
_FEW = 20
_WIDE = 10  # median distances
_MOST_PROBLEMS = 1000


def choose() -> str:
    """Draws the picker, and gives its key: a sample's, `upload`, or `learnt:` or `polygons:` and a class."""
    names = {key: f"{sample.title} (sample)" for key, sample in SHAPE_SAMPLES.items()}
    learnt = {f"learnt:{label}": f"{label}, learnt from boxes" for label in state.training().labels}
    names = names | learnt if state.chosen() in SAMPLES else learnt | names  # people's own data comes first
    names |= {f"polygons:{label}": f"{label}, from its polygons" for label in _polygons().labels}
    names[_UPLOAD] = "Your own files"
    return controls.choice(
        "Shapes", "shapes.source", list(names), format=names.__getitem__, buttons=False,
        help="A sample, the shapes learnt from the photos chosen above, or landmarks and outlines of your own.",
    )  # fmt: skip


def load(key: str) -> Sample:
    kind, _, label = key.partition(":")
    if kind == "learnt":
        return _learnt(label)
    if kind == "polygons":
        found, identity = _polygons().of_class(label), state.dataset_key()
    elif kind == _UPLOAD:
        found, identity = _uploaded()
    else:
        found, identity = load_shape_sample(key), ""
    with st.sidebar, controls.advanced("Reading the shapes"):
        settings = controls.settings_panel(SampleSettings(), "reading")
    return _cached((key, identity, settings), Sample, lambda: make_sample(found, settings))


def bundled(key: str) -> Sample:
    """A sample read at the defaults, with no controls."""
    return _cached((key, "", SampleSettings()), Sample, lambda: make_sample(load_shape_sample(key), SampleSettings()))


def describe(study: Study) -> None:
    """What the figures above were made from, and what was mended or left out on the way."""
    left_out = f", {len(excluded(study.whole))} excluded" if excluded(study.whole) else ""
    few = f" With under {_FEW} shapes, expect the modes to change as you add more." * (len(study.sample.points) < _FEW)
    wide = " So wide a kernel scores shapes as PCA does, and any gain comes from the pre-image."
    wide *= (study.modes.kpca.relative_sigma or 0) >= _WIDE
    st.caption(f"{study.sample.summary}{left_out}.{few} {study.modes.kpca.summary}.{wide}")
    if left_out:
        st.button("Bring back the excluded shapes", icon=":material/undo:", on_click=excluded(study.whole).clear)
    if problems := study.sample.problems:
        with st.expander(f"Notes on the files ({len(problems)})", icon=":material/info:"):
            rows = [{"Where": p.file, "Line": p.line, "Note": p.message} for p in problems[:_MOST_PROBLEMS]]
            st.dataframe(rows, hide_index=True)


def _cached(what: object, kind: type[T], compute: Callable[[], T]) -> T:
    return state.memory().fetch(digest("shape source", what), kind, compute)


def _learnt(label: str) -> Sample:
    # The learning stages are slow to import, and the samples need none of them.
    from core.pipeline.learnt_shapes import learnt_sample
    from core.pipeline.stages import Stages

    with page.progress() as progress, st.spinner("Learning the shape"):
        stages, group = Stages(state.training(), label, state.settings(), state.seed(), state.cache()), 0
        if len(stages.groups) > 1:
            with st.sidebar:
                group = controls.choice(
                    "Group", "shapes.group", stages.groups, format=lambda number: str(number + 1),
                    help="The class falls into kinds or viewpoints, and each has its own shape.",
                )  # fmt: skip
        identity = state.dataset_key(), label, stages.key("refinement", group)
        return _cached(identity, Sample, lambda: learnt_sample(stages, group, progress))


def _polygons() -> ShapeSet:
    return _cached(state.dataset_key(), ShapeSet, lambda: polygon_shapes(state.dataset()))


def _uploaded() -> tuple[ShapeSet, str]:
    # The uploader forgets its files on a page switch, so the session keeps their folder.
    with st.expander("Your files", expanded="shapes.folder" not in st.session_state, icon=":material/upload:"):
        if files := st.file_uploader(
            "Landmarks, outlines or silhouettes", accept_multiple_files=True, key="shapes.files",
            help="They stay private to this session.",
        ):  # fmt: skip
            st.session_state["shapes.folder"] = state.save_uploads(files)
    folder: Path | None = st.session_state.get("shapes.folder")
    if folder is None:
        raise ShapewrightError(
            "Add TPS, PTS or CSV points, silhouettes, photos with polygons, or a zip of any of these."
        )
    with page.progress() as progress:
        found = _cached(str(folder), ShapeSet, lambda: load_shapes(folder, scratch=folder, progress=progress))
    label = ""
    if len(found.labels) > 1:
        with st.sidebar:
            label = controls.choice(
                "Class", "shapes.class", [*found.labels, ""], format=lambda name: name or "All together", buttons=False,
                help="The classes are the folders, files or labels of your upload.",
            )  # fmt: skip
    return found.of_class(label) if label else found, f"{folder}:{label}"
