"""Choosing what a sweep tries."""

from typing import NamedTuple

import streamlit as st

from core.base.errors import ShapewrightError
from core.base.text import markdown_text
from core.figures.sweeps import plan_figure
from core.workspace import axes, results, splits

from .. import charts, controls, link, runs, state, thumbnails

_ALL = "All classes"
# These make a quick first sweep that trades accuracy against time.
_SUGGESTED = "windows.size", "outline.snap"


class SweepDesign(NamedTuple):
    points: tuple[axes.Point, ...] = ()
    labels: tuple[str, ...] = ()
    problem: str = ""


def sweep_controls() -> SweepDesign:
    specs = results.specs()
    keys = controls.several(
        "Settings to vary", "sweep.vary", list(specs), _SUGGESTED, format=results.label_of,
        help="In the order of the stages. Later ones are cheaper to vary, since all before them is reused.",
    )  # fmt: skip
    search = controls.choice(
        "Search", "sweep.search", ["grid", "random"], format=str.capitalize,
        help="A grid tries every combination. Random points cover many settings with fewer runs.",
    )  # fmt: skip
    draws, steps = None, axes.STEPS
    if search == "random":
        draws = controls.slider("Points", "sweep.points", 20, 2, 100, help="How many runs to make.")
    else:
        steps = controls.slider("Steps in each range", "sweep.steps", 4, 2, 20, help="Evenly spaced, ends included.")
    chosen = [_axis(key, steps) for key in keys]
    with controls.advanced():
        label = controls.choice("Class", "sweep.class", [_ALL, *state.dataset().labels], help="One class is quicker.")
        state.seed_control()
    controls.reset_button("sweep", "seed")
    try:
        return SweepDesign(
            axes.points(chosen, state.settings(), draws, state.seed()), () if label == _ALL else (label,)
        )
    except ShapewrightError as error:
        return SweepDesign(problem=str(error))


def start_button(design: SweepDesign) -> bool:
    return st.button(
        f"Run {len(design.points)} points" if design.points else "Run", type="primary", icon=":material/play_arrow:",
        key="run-sweep", disabled=not design.points or not state.can_edit(),
        help=markdown_text(design.problem) or (None if state.can_edit() else "Only editors can add runs to a project."),
    )  # fmt: skip


def start(design: SweepDesign) -> None:
    link.put("explore.sweep", runs.submit(design.points, design.labels).id)
    link.put("explore.view", "results")
    st.rerun()


def preview(design: SweepDesign) -> None:
    if design.problem:
        raise ShapewrightError(design.problem)
    dataset = state.dataset()
    split = splits.for_sweep(dataset)
    with st.grid(2, min_column_width=380):
        with st.card(f"{len(design.points)} points to try", caption="Each is a training. Unchanged stages are reused."):
            charts.show(plan_figure(design.points, state.settings().values()), "sweep-plan")
        caption = f"{len(split.train)} others train. Test photos take no part, so they stay a fair test."
        caption += f" {markdown_text(split.note)}"
        with st.card(f"Scored on {len(split.score)} validation photos", caption=caption):
            thumbnails.strip(splits.take(dataset, split.score[:12]).photos, columns=4)


def _axis(key: str, steps: int) -> axes.Axis:
    spec = results.specs()[key]
    if options := axes.options(spec):
        picked = controls.several(spec.label, f"sweep.of.{key}", options, options, format=results.shown, help=spec.help)
        return axes.Axis(key, spec, tuple(picked))
    low, high = controls.interval(f"sweep.of.{key}", spec)
    return axes.span(key, spec, low, high, steps, "log" if 0 < 30 * low <= high else "linear")
