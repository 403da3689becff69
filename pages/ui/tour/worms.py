"""The steps on real worms, whichever data set is open."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.base.digest import digest
from core.figures import crowd_learning
from core.figures.modes import mode_animation
from core.figures.study import trait_figure
from core.formats.samples import SAMPLE_DATA, load_sample
from core.measurement.design import plan_comparison
from core.measurement.facts import read_facts
from core.measurement.settings import MeasureSettings
from core.measurement.sources import detected_specimens, labelled_specimens
from core.measurement.table import Measurements, measure_raw, tabulate
from core.pipeline.detect import detect_photos
from core.pipeline.settings import Settings
from core.workspace import splits

from .. import charts, controls, gallery, page, state, training
from ..stages import crowds, tangles
from ..stages.view import StageView, choose_number
from .bending import learnt_study

SAMPLE, LABEL = "worms", "worm"


def _view() -> StageView:
    return StageView.of(LABEL, Settings(), splits.training(load_sample(SAMPLE)))


def pixels(place: DeltaGenerator) -> None:
    panels = list(crowds.evidence(_view(), 0).values())
    panel = panels[choose_number("Picture", "tour.panel", len(panels), "From boxes to pixel evidence.", place=place)]
    gallery.picture(panel.sketch, "worm-pixels")
    st.markdown(f"**{panel.title}.** {panel.about}")


def shape(place: DeltaGenerator) -> None:
    with place:
        turned = controls.toggle("Turn them one way", "tour.posed", help="Lays every outline on their mean.")
    view = _view()
    found = crowds.posed(view)
    sketch = crowd_learning.posed_sketch(view.stages.shape_prior()) if turned else crowd_learning.unposed_sketch(found)
    gallery.picture(sketch, "worm-shape")


def bend(place: DeltaGenerator) -> None:
    study = learnt_study(_view())
    mode = choose_number("Mode", "tour.worm-mode", min(study.count, 4), "The largest comes first.", place=place)
    gallery.fitted(mode_animation(study.modes, study.pen, mode), "worm-bend")


def tangle(place: DeltaGenerator) -> None:
    view = _view()
    found = tangles.tangles_in(view, load_sample(SAMPLE))
    tangles.compare(view, found[tangles.choose_tangle(found, "tour.tangle", place)], columns=2)
    st.caption(tangles.KEY)


def live_and_dead(place: DeltaGenerator) -> None:
    with place:
        labelled = controls.toggle(
            "Use the true outlines", "tour.labelled", help="The collection's own, in place of those that were found."
        )
    seed, settings = state.seed(), MeasureSettings()

    def measure() -> Measurements:
        data = load_sample(SAMPLE, outlines=labelled)
        with page.progress() as progress:
            if labelled:
                specimens = labelled_specimens(data)
            else:
                model = training.quick(splits.training(data), Settings(), seed, progress)
                specimens = detected_specimens(data, detect_photos(model, data.photos, progress=progress))
            raw = measure_raw(specimens, settings, progress)
        return tabulate(raw, read_facts(SAMPLE_DATA / SAMPLE / "wells.csv"), 1, "", frozenset(), settings, seed)

    measured = state.memory().fetch(digest("live and dead", labelled, seed), Measurements, measure)
    charts.show(trait_figure(measured, plan_comparison(measured, "group"), "bend"), "live-dead", least=420)
    st.caption(f"{measured.summary}, the training wells included. Each dot is a worm.")
