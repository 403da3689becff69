"""The class and group on the page, and its sketches, each drawn once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.base.digest import digest
from core.base.errors import ShapewrightError
from core.data.counts import counted
from core.data.dataset import Dataset
from core.deformation.sample import Sample
from core.figures.contours import Evidence
from core.figures.sketch import Sketch, svg_uri
from core.figures.storyboard import leading_label
from core.pipeline.learnt_shapes import learnt_sample
from core.pipeline.settings import Settings
from core.pipeline.stages import Stages
from core.workspace.listings import content_key

from .. import controls, gallery, link, page, state
from ..queueing import QueuedCache

Draw = Callable[..., Sketch]
WAYS = {"pixels": "Pixels and fitted shapes", "contours": "Contours (first paper)"}
_MOST_TILES = 32


@dataclass(frozen=True)
class StageView:
    stages: Stages
    data: Dataset  # The training photos.
    group: int = 0

    @classmethod
    def of(cls, label: str, settings: Settings, data: Dataset | None = None) -> StageView:
        """By default the class is learnt from the data in the sidebar."""
        data = state.training() if data is None else data
        return cls(Stages(data, label, settings, state.seed(), QueuedCache(state.cache())), data)

    def changed(self, key: str, value: object) -> StageView:
        """The view with one setting changed. The link keeps the old value, so other pages do not retrain."""
        return self.of(self.stages.label, self.stages.settings.updated({key: value}), self.data)

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.stages, self.group)

    @property
    def count(self) -> int:
        return len(self.stages.windows(self.group))

    def cached[T](self, stage: str, what: object, compute: Callable[[], T]) -> T:
        """Kept until the stage's result changes."""
        kind: Any = object
        return state.memory().fetch(digest("drawn", self.stages.key(stage, self.group), what), kind, compute)

    def shapes(self, way: str) -> Sample:
        """The outlines that one of `WAYS` learns from the boxes."""
        by_pixels = way == "pixels"
        with page.progress() as progress:
            return self.cached(
                "shape_prior" if by_pixels else "refinement", ("shapes", content_key(self.data)),
                lambda: learnt_sample(self.stages, self.group, progress, by_pixels=by_pixels),
            )  # fmt: skip

    def sketch(self, stage: str, draw: Draw, *arguments: object) -> Sketch:
        return self.cached(stage, (draw.__name__, arguments), lambda: draw(self.evidence, *arguments))

    def small(self, stage: str, draw: Draw, *arguments: object) -> str:
        plain = replace(self.evidence, sharp=False)
        what = "small", draw.__name__, arguments
        return self.cached(stage, what, lambda: svg_uri(draw(plain, *arguments), gallery.SMALL))

    def strip(
        self, key: str, selected: int, count: int, tile: Callable[[int], gallery.Tile], aspect: float = 0
    ) -> None:
        """Tiles that set the control called `key`, which counts from 1. By default they have the windows' aspect."""
        shown = gallery.page_around(selected, count, _MOST_TILES)
        gallery.tiles(
            [tile(number) for number in shown], "strip", selected=selected, first=shown.start,
            aspect=aspect or self.evidence.frame.aspect, on_click=lambda number: link.put(key, number + 1, 1),
        )  # fmt: skip
        if len(shown) < count:
            st.caption(f"{shown.start + 1} to {shown.stop} of {count}. The slider in the sidebar reaches the rest.")


def planned_way(stages: Stages) -> str:
    """The one of `WAYS` that training tries first. A quick trial tells, so no detector is trained."""
    return "pixels" if stages.plan().pixels_first else "contours"


def choose_class() -> str:
    data = state.training()
    if not data.labels:
        raise ShapewrightError("None of the training photos has a box. Draw some on the Data page.")
    return controls.choice(
        "Class", "class", data.labels, default=leading_label(data), help="Each class is learnt by itself."
    )


def choose_group(view: StageView) -> StageView:
    groups = view.stages.examples().groups
    if len(view.stages.groups) == 1:
        return view
    number = controls.choice(
        "Group", "stages.group", [group + 1 for group in view.stages.groups], buttons=False,
        format=lambda number: f"Group {number}: {counted(int((groups == number - 1).sum()), 'box')}",
        help="E2LSH splits a large class into kinds or viewpoints, and each gets a shape of its own.",
    )  # fmt: skip
    return replace(view, group=number - 1)


def choose_number(
    label: str, key: str, count: int, help: str, default: int = 1, place: DeltaGenerator | None = None
) -> int:
    """A slider that counts from 1; the result counts from 0. A number past the end starts again."""
    if link.get(key).isdecimal() and len(link.get(key)) < 9 and int(link.get(key)) > count:
        link.put(key, "")
    with place or st.sidebar:
        return controls.slider(label, key, default, 1, count, help=help) - 1
