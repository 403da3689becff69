"""Shape space: every training shape a point, and a shape at every place between them."""

from functools import partial

import numpy as np
import streamlit as st

from core.base.arrays import Array
from core.base.errors import ShapewrightError
from core.base.text import markdown_text
from core.deformation.explore import SpaceMap, map_space, outliers, shape_at
from core.deformation.sample import MIN_SHAPES
from core.figures import theme
from core.figures.mode_charts import space_figure
from core.figures.shapes import COLOURS, TITLES, Pen, photo_figure, shape_figure
from core.geometry.procrustes import align

from .. import charts, controls
from .study import ShapeStudy

_CLICK = "shapes.click"


def draw(study: ShapeStudy) -> None:
    if study.count < 2:
        raise ShapewrightError("A map needs two modes, and there is only one. Add more varied shapes.")
    plane, models = _plane(study.count), study.modes.by_name()
    scores = study.cached("scores", dict, lambda: {name: m.scores(study.sample.points) for name, m in models.items()})
    far = study.cached("outliers", list, lambda: outliers(study.modes.pca, study.sample.points))
    context = study.key, plane
    last, clicked, number, place = st.session_state.get(_CLICK, (None,) * 4)
    if last != context:
        number = far[0] if far else 0
    if number >= 0:
        shape = align(study.sample.points[number], study.modes.pca.mean)
    else:
        shape = shape_at(models[clicked], plane, place)

    *maps, side = st.columns([3, 3, 2])
    for (name, model), column in zip(models.items(), maps, strict=True):
        space = study.cached(("map", name, plane), SpaceMap, partial(map_space, model, plane))
        marked = place if number < 0 and name == clicked else model.scores(shape)[list(plane)]
        figure = space_figure(space, name, scores[name], study.sample.names, far, marked)
        with column:
            charts.show(figure, f"space-{name}", on_pick=partial(_keep_click, context, name))
    with side:
        if number >= 0:
            _specimen(study, number, shape)
        else:
            _invention(study, clicked, shape)
    st.caption(
        "Click a point for its shape or photo, or anywhere else for the shape that lives there. "
        "The deeper the colour, the nearer that shape is to a real one."
        + (" Pink points lie unusually far from the mean." if far else "")
    )
    if far:
        st.button(f"Exclude the outliers ({len(far)})", icon=":material/block:", on_click=_exclude, args=(study, far))


def _plane(count: int) -> tuple[int, int]:
    left, right, _ = st.columns([3, 3, 2])
    numbers = list(range(1, count + 1))
    with left:
        across = controls.choice("Across", "shapes.across", numbers, format="Mode {}".format, buttons=False,
                                 help="The mode along the bottom of both maps.")  # fmt: skip
    with right:
        up = controls.choice("Up", "shapes.up", [n for n in numbers if n != across], format="Mode {}".format,
                             buttons=False, help="The mode up the side of both maps.")  # fmt: skip
    return across - 1, up - 1


def _keep_click(context: object, name: str, point: charts.Point) -> None:
    st.session_state[_CLICK] = context, name, point.number, np.array([point.x, point.y])


def _specimen(study: ShapeStudy, number: int, shape: Array) -> None:
    source, model = study.sample.sources[number], study.modes.pca
    st.markdown(f"**{markdown_text(source.name)}**")
    if source.photo:
        figure = photo_figure(source, Pen.of(source.points) if study.sample.outlines else study.pen)
    else:
        figure = shape_figure(shape, study.pen, theme.TRUTH, model.mean, model.examples)
    charts.show(figure, "chosen-shape", buttons=())
    st.button(
        "Exclude this shape", icon=":material/block:", on_click=_exclude, args=(study, [number]),
        disabled=len(study.sample.points) <= MIN_SHAPES,
    )  # fmt: skip


def _invention(study: ShapeStudy, name: str, shape: Array) -> None:
    model = study.modes.by_name()[name]
    st.markdown(f"**{TITLES[name]}'s shape here**")
    charts.show(shape_figure(shape, study.pen, COLOURS[name], model.mean, model.examples), "chosen-shape", buttons=())
    st.markdown(f"Plausibility **{model.plausibility(shape):.2f}**")


def _exclude(study: ShapeStudy, numbers: list[int]) -> None:
    """`numbers` count the shapes still in use."""
    study.decisions.excluded.update(study.sample.numbers[number] for number in numbers)
