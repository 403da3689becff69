"""The views that need no more than a few controls and a figure."""

from functools import partial

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from core.deformation.explore import repair
from core.figures import live_modes, mode_charts
from core.figures import modes as figures
from core.figures.live import Dial, LiveFigure
from core.pipeline.mode_files import FILES, export_file

from .. import charts, controls, gallery, state
from ..live import dials
from . import scoreboard
from .study import ShapeStudy

_MOST_MIXED = 4


def play(study: ShapeStudy) -> None:
    left, middle, right = st.columns([3, 6, 7], gap="medium")
    with left:
        mode = controls.slider("Mode", "shapes.mode", 1, 1, study.count, help="Modes come in order of variance.")
    with middle, st.container(horizontal=True, vertical_alignment="center", wrap=False):
        amount = _amount("Along the mode", "shapes.amount", 1.0)
        dials.player(amount)
    with right:
        overlay = _overlay(live_modes.OVERLAYS)
    figure = study.cached(
        ("mode", mode), LiveFigure, lambda: live_modes.mode_figure(study.modes, study.pen, mode - 1, amount, overlay)
    )
    _shapes(figure, "mode", 44)
    scoreboard.verdict(study.scoreboard())


def mix(study: ShapeStudy) -> None:
    count = min(study.count, _MOST_MIXED)
    with st.grid(count, min_column_width=150):
        amounts = [_amount(f"Mode {number}", f"mix.{number}", 0.6 * (number == 1)) for number in range(1, count + 1)]
    overlay = _overlay(tuple(name for name in live_modes.OVERLAYS if name != "range"))
    figure = study.cached("mix", LiveFigure, lambda: live_modes.mix_figure(study.modes, study.pen, amounts, overlay))
    _shapes(figure, "mix", 46)
    st.caption("Kernel PCA fills in the modes after the last one that you move, as the training shapes suggest.")
    controls.reset_button("mix")


def strips(study: ShapeStudy) -> None:
    count = controls.slider(
        "Modes shown", "shapes.strips", min(2, study.count), 1, study.count, help="One row for each mode."
    )
    for name in study.modes.by_name():
        _shapes(figures.strips_figure(study.modes, study.pen, name, count), f"strips-{name}", 24 * count, 620)
    st.caption("As in the paper's figures 3 and 4. Under each shape is its score b, in that model's own units.")
    _shapes(figures.mean_figure(study.modes, study.pen), "mean", 44)
    st.caption("As in its figure 5: the mean shape that both models share, over the aligned training shapes.")


def spectra(study: ShapeStudy) -> None:
    *columns, last = st.columns(3)
    for name, column in zip(study.modes.by_name(), columns, strict=True):
        with column:
            charts.show(mode_charts.spectrum_figure(study.modes, name), f"spectrum-{name}", least=270)
    with last:
        charts.show(mode_charts.kernel_figure(study.modes), "kernel-matrix", least=270)
    st.markdown(
        "Move **sigma** in the sidebar. A wide kernel gives PCA's spectrum. A narrow one sees every shape as "
        "unlike the rest: the matrix shrinks to its diagonal and the spectrum goes flat. The two spectra live in "
        "different spaces, so a taller bar does not mean a better model. The scoreboard compares them fairly."
    )


def mend(study: ShapeStudy) -> None:
    with st.grid(4, min_column_width=150):
        number = controls.slider("Shape", "repair.shape", 1, 1, len(study.sample.points), help="Which to damage.")
        noise = controls.slider("Noise", "repair.noise", 0.05, 0.0, 0.5, step=0.01, help="As a share of its radius.")
        hidden = controls.slider("Hidden", "repair.hidden", 0.35, 0.0, 0.9, step=0.05, help="The share of its points.")
        start = controls.slider("Hidden from", "repair.start", 0.1, 0.0, 1.0, step=0.05, help="How far round it.")
    rng = np.random.default_rng([state.seed(), number])
    unseen = study.of_others(number - 1)
    result = repair(unseen, study.sample.points[number - 1], noise=noise, hidden=hidden, start=start, rng=rng)
    _shapes(figures.repair_figure(result, study.pen), "repair", 44, 440)
    st.caption(
        f"Grey is the true shape, unseen by both. PCA restores it with {unseen.pca.kept} of its modes and "
        f"kernel PCA with {unseen.kpca.kept}, as the detector does with an outline that it finds."
    )


def export(study: ShapeStudy) -> None:
    for name, about in FILES.items():
        button, text = st.columns([1, 2.5], vertical_alignment="center")
        button.download_button(
            name, partial(export_file, name, study.modes, study.sample), name, on_click="ignore",
            icon=":material/download:", width="stretch",
        )  # fmt: skip
        text.markdown(about)


def _shapes(figure: go.Figure | LiveFigure, key: str, tallest: int, least: int = 0) -> None:
    gallery.fitted(figure, key, tallest=tallest, least=least, buttons=charts.STILL)


def _amount(label: str, key: str, default: float) -> Dial:
    dial = dials.steps(key, -1.0, 1.0, 0.05)
    dials.slider(label, dial, default, help="0 is the mean; -1 and 1 are the extremes among the training shapes.")
    return dial


def _overlay(options: tuple[str, ...]) -> Dial:
    return dials.buttons(
        "Show also", "shapes.overlay", options,
        format=lambda name: "Nearest real" if name == "real" else name.capitalize(),
        help="In green, the training shape most like the model's; the mode's whole range; arrows from the mean shape; "
        "or a grid that bends with the shape.",
    )  # fmt: skip
