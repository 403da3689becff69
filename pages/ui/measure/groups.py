"""The views that set groups side by side."""

from functools import partial

import streamlit as st

from core.base.errors import ShapewrightError
from core.figures import study as figures
from core.measurement.study import TRAITS
from core.measurement.wording import shape_table, title_of, trait_table

from .. import charts, controls
from ..data.widgets import table
from .objects import pick, picked, specimen
from .study import Analysis

_CLICK = "Click a dot to see its object."


def measures(study: Analysis) -> None:
    measured, comparison = study.measured, study.comparison
    if not (known := measured.known([*TRAITS, "angle"])):
        raise ShapewrightError("These objects have nothing to measure: each lacks some of its landmarks.")
    # Bend tells of slender bodies only.
    slender = "bend" in known and (measured.objects["bend"] > 0).mean() > 0.5
    left, right = st.columns([5, 2])
    with left:
        column = controls.choice(
            "Show", "measure.column", known, default="bend" if slender else known[0], format=title_of, buttons=False,
            help="Bend is 0 for a straight body and 0.36 for a half circle. Length follows the body.",
        )  # fmt: skip
        figure = figures.trait_figure(measured, study.design, column, picked(study))
        charts.show(figure, f"{column}", on_pick=partial(pick, study), least=420)
        st.caption(_CLICK)
    with right:
        specimen(study)
    if comparison and comparison.traits:
        table(*trait_table(measured, comparison))


def space(study: Analysis) -> None:
    if not study.measured.space:
        raise ShapewrightError("A shape space needs at least three shapes that differ.")
    *maps, side = st.columns([3, 3, 2])
    for name, column in zip(study.measured.space.scores, maps, strict=True):
        with column:
            figure = figures.space_figure(study.measured, study.design, name, picked(study))
            charts.show(figure, f"groups-{name}", on_pick=partial(pick, study))
    with side:
        specimen(study)
    st.caption(f"{_CLICK} An ellipse holds about 95% of its group. Each share is of that model's own variance.")


def means(study: Analysis) -> None:
    comparison = study.compared()
    with st.columns(3)[0]:
        times = controls.slider(
            "Enlarge the differences", "measure.times", figures.magnification(comparison), 1, 10,
            help="1 shows the means as they are.",
        )  # fmt: skip
    charts.show(figures.means_figure(study.measured, comparison, times), "group-means", buttons=charts.STILL, least=600)
    st.caption("Each group's mean over the mean of all, in grey. The grid bends the one into the other.")


def tests(study: Analysis) -> None:
    comparison = study.compared()
    table(*shape_table(comparison))
    st.caption("R² is the share of the variation in shape that is explained, and Z is the effect size.")
    if comparison.allometry:
        left, right = st.columns([5, 2])
        with left:
            figure = figures.allometry_figure(study.measured, comparison.design, picked(study))
            charts.show(figure, "allometry", on_pick=partial(pick, study))
        with right:
            specimen(study)


def classify(study: Analysis) -> None:
    comparison = study.compared()
    if not comparison.shape:
        raise ShapewrightError(f"No {comparison.design.unit} can be held out to test a classifier. Add more of them.")
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown(f"**Shape alone: {comparison.shape.accuracy:.0%}**")
        figure = figures.confusion_figure(comparison.shape, comparison.design.names)
        charts.show(figure, "confusion", buttons=charts.STILL, least=360 + 20 * len(comparison.design.names))
    if appearance := comparison.appearance:
        with right:
            st.markdown(f"**With {', '.join(list(appearance.weights)[1:])}: {appearance.validation.accuracy:.0%}**")
            charts.show(figures.kernels_figure(appearance), "evidence", buttons=charts.STILL, least=400)
    st.caption(
        "Each object is classified by a model that has not seen it; the bars use one round of the folds. Colour and "
        "texture can give away how a group was photographed, so trust shape first."
    )
