"""The quality check's findings, each drawn beside the mean, with a button that overrules it."""

import streamlit as st

from core.base.arrays import Array, spaced
from core.base.text import markdown_text
from core.deformation.review import KEPT, LEFT_OUT, MENDED, REMEDIES, Flag, tally
from core.deformation.sample import Sample
from core.figures.shapes import Pen, flag_figure
from core.geometry.procrustes import align_all

from .. import charts, controls
from .study import Decisions

_A_PAGE = 6
_COLOURS = {LEFT_OUT: "red", MENDED: "green", KEPT: "gray"}


def draw(sample: Sample, decisions: Decisions) -> None:
    flags = sample.flags
    if not flags:
        return
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/fact_check: **Quality check:** {tally(flags)}.", width="stretch")
            if not controls.toggle("Show them", "shapes.flags", True, help="Each is drawn over the mean, in grey."):
                return
        first = 0
        if len(flags) > _A_PAGE:
            first = controls.choice(
                "Findings", "shapes.flags-from", range(0, len(flags), _A_PAGE), buttons=False,
                format=lambda at: f"{at + 1} to {min(at + _A_PAGE, len(flags))} of {len(flags)}",
                help="To take all of them back, switch off Check the specimens under Reading the shapes.",
            )  # fmt: skip
        mean = align_all(spaced(sample.points, 500))[1]
        pen, shown = Pen.of(mean, sample.paths), flags[first : first + _A_PAGE]
        with st.grid(3, min_column_width=250):
            for place, flag in enumerate(shown, first):
                with st.container(gap="xsmall"):
                    _finding(sample, decisions, flag, pen, mean, f"flag-{place}")


def _finding(sample: Sample, decisions: Decisions, flag: Flag, pen: Pen, mean: Array, key: str) -> None:
    row = sample.numbers.index(flag.number) if flag.number in sample.numbers else None
    used = sample.points[row] if row is not None and flag.action == MENDED else None
    st.markdown(f"**{markdown_text(flag.name)}** :{_COLOURS[flag.action]}-badge[{flag.kind}, {flag.action}]")
    charts.show(flag_figure(flag, pen, mean, used, 150), key, buttons=())
    st.caption(markdown_text(flag.message))
    names = decisions.kept
    if flag.overruled:
        label = "Leave it out" if REMEDIES[flag.kind][0] == LEFT_OUT else "Mend it"
        st.button(label, f"{key}-button", icon=":material/redo:", on_click=names.discard, args=(flag.name,))
    elif flag.action != KEPT:
        st.button("Use it as given", f"{key}-button", icon=":material/undo:", on_click=names.add, args=(flag.name,))
    elif row is not None:
        st.button(
            "Exclude it", f"{key}-button", icon=":material/block:", on_click=decisions.excluded.add,
            args=(flag.number,), disabled=flag.number in decisions.excluded,
        )  # fmt: skip
