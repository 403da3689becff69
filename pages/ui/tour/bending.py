"""The steps about modes: koi to explain them, and the current class for the paper's figures."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.deformation.settings import ModeSettings
from core.figures.likeness import likeness_figure, points_figure
from core.figures.live import LiveFigure, either
from core.figures.modes import mean_figure, mode_animation, strips_figure

from .. import controls, gallery
from ..live import dials
from ..modes import source
from ..modes.study import ShapeStudy
from ..stages.view import StageView, choose_number, planned_way
from .shape import current_class, from_fewer

KOI = "koi.tps"
_WIDTHS = (0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 5.0, 20.0)


def sample_study(name: str) -> ShapeStudy:
    return ShapeStudy.of(source.bundled(name), ModeSettings())


def learnt_study(view: StageView) -> ShapeStudy:
    return ShapeStudy.of(view.shapes(planned_way(view.stages)), view.stages.settings.modes)


def points(place: DeltaGenerator) -> None:
    with place:
        bent = dials.toggle("Let the line bend", "tour.bent", help="Adds the path of kernel PCA's first mode.")
    koi = sample_study(KOI)
    gallery.fitted(either(bent, partial(points_figure, koi.modes, koi.pen)), "points", least=480)


def figure_3(place: DeltaGenerator) -> None:
    study = learnt_study(current_class())
    most = study.modes.pca.count
    count = 1 + choose_number("Modes", "tour.modes-shown", most, "One row for each.", min(3, most), place)
    gallery.fitted(strips_figure(study.modes, study.pen, "PCA", count, 5), "figure-3", least=460)
    st.caption("Under each shape is b, the amount of that mode.")


def kernel(place: DeltaGenerator) -> None:
    with place:
        sigma = dials.stops(
            "Kernel width σ", "tour.sigma", _WIDTHS, 0.7,
            help="In multiples of the median distance between two koi.",
        )  # fmt: skip
        controls.reset_button("tour.sigma")
    koi = sample_study(KOI)
    figure = koi.cached(sigma.values, LiveFigure, lambda: either(sigma, partial(likeness_figure, koi.modes, koi.pen)))
    gallery.fitted(figure, "likeness")


def race(place: DeltaGenerator) -> None:
    koi = sample_study(KOI)
    gallery.fitted(mode_animation(koi.modes, koi.pen), "race")


def figure_4(place: DeltaGenerator) -> None:
    view = current_class()
    study = learnt_study(view)
    # The slider starts at the model's own width, among the others, so that left is narrower and right is wider.
    start = float(f"{study.modes.kpca.relative_sigma or 1:.2g}")
    with place:
        sigma = controls.stops(
            "Kernel width σ", "tour.learnt-sigma", sorted({*_WIDTHS, start}), default=start, format="{:g}".format,
            help="In multiples of the median distance between shapes. It starts at the width that the model uses.",
        )  # fmt: skip
        controls.reset_button("tour.learnt-sigma")
    if sigma != start:
        study = learnt_study(view.changed("modes.sigma", sigma))
    for name in ("KPCA", "PCA"):
        gallery.fitted(strips_figure(study.modes, study.pen, name, 1, 5), f"figure-4-{name}", tallest=26, least=460)
    st.caption(f"{study.modes.kpca.summary}. PCA's first mode is below, to compare.")


def figure_5(place: DeltaGenerator) -> None:
    """Fewer boxes matter only to the first paper's way of learning, so this figure always follows that."""
    view = from_fewer(place, "tour.final-boxes")
    study = ShapeStudy.of(view.shapes("contours"), view.stages.settings.modes)
    gallery.fitted(mean_figure(study.modes, study.pen), "figure-5")
