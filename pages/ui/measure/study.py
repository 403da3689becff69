"""The study on the page: its controls in the sidebar, and its results, each computed once."""

from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from core.base.errors import ShapewrightError
from core.base.text import markdown_text
from core.formats.splits import split_of
from core.measurement.design import EACH_OBJECT, Advice, Design, grouping_columns, plan_comparison
from core.measurement.facts import Facts
from core.measurement.scales import scale_columns
from core.measurement.settings import MeasureSettings
from core.measurement.study import Comparison, compare_groups
from core.measurement.table import Measurements, Raw, measure_raw, tabulate
from core.measurement.wording import finding

from .. import controls, link, page, state
from .source import Source

SCALE_FROM, SCALE, UNIT = "measure.scale_from", "measure.scale", "measure.unit"
UNITS = ("mm", "µm", "cm", "m", "nm", "in")
_SETTINGS = "measuring"
_SCALES = {
    "own": "The files' own, or none",
    "alike": "Pixels, all at one magnification",
    "number": "A number or the ruler",
}


@dataclass(frozen=True, eq=False)
class Analysis:
    source: Source
    measured: Measurements
    comparison: Comparison | None
    advice: str  # why there is no comparison

    @classmethod
    def of(cls, source: Source) -> Analysis:
        settings, seed = controls.current(MeasureSettings(), _SETTINGS), state.seed()
        try:
            raw = _raw(source, settings)
            with st.sidebar:
                scale, unit = _scale_controls(source)

            def table(facts: Facts | None, scale: float | str | None) -> Measurements:
                excluded = frozenset(_excluded(source) & {item.name for item in raw.specimens.objects})
                given = raw, facts, scale, unit, excluded, settings, seed
                return source.cached("table", given, lambda: tabulate(*given))

            measured = None
            with page.advice():
                measured = table(source.facts, scale)
            measured = measured or table(None, None)
            with st.sidebar:
                by, independent = _group_controls(source, measured)
        finally:
            with st.sidebar, controls.advanced("Settings"):
                controls.settings_panel(MeasureSettings(), _SETTINGS)

        def compare() -> tuple[Comparison | None, str]:
            try:
                with page.progress() as progress:
                    return compare_groups(measured, by, independent=independent, seed=seed, progress=progress), ""
            except Advice as error:
                return None, str(error)

        return cls(source, measured, *source.cached("comparison", (measured, by, independent), compare))

    @property
    def design(self) -> Design | None:
        return self.comparison.design if self.comparison else None

    @property
    def excluded(self) -> set[str]:
        return _excluded(self.source)

    def compared(self) -> Comparison:
        if not self.comparison:
            raise ShapewrightError(self.advice)
        return self.comparison

    def headline(self) -> None:
        text = finding(self.comparison) if self.comparison else self.advice
        with st.container(border=True):
            st.markdown(f"**{self.measured.summary}.** {markdown_text(text)}")

    def footnotes(self) -> None:
        for note in (*self.measured.notes, *(self.comparison.notes if self.comparison else ())):
            st.caption(markdown_text(note))
        if self.excluded:
            st.button(
                f"Bring back the excluded ({len(self.excluded)})", icon=":material/undo:", on_click=self.excluded.clear
            )
        page.problems(self.measured.problems)


def _excluded(source: Source) -> set[str]:
    return source.kept.setdefault("excluded", {}).setdefault(source.key, set())


def _raw(source: Source, settings: MeasureSettings) -> Raw:
    with page.progress() as progress:
        specimens = source.cached("specimens", settings.specimens, lambda: source.load(settings.specimens, progress))
        if not specimens.objects:
            raise ShapewrightError("No objects were found in these photos.")
        label = ""
        if len(specimens.labels) > 1:
            with st.sidebar:
                label = controls.choice(
                    "Class", "measure.class", ["", *specimens.labels], format=lambda name: name or "All classes",
                    buttons=False, help="Measure the objects of one class, or all.",
                )  # fmt: skip
        chosen = specimens.of_class(label) if label else specimens
        return source.cached(
            "raw", (specimens, label, settings.read_as), lambda: measure_raw(chosen, settings, progress)
        )


def _scale_controls(source: Source) -> tuple[float | str | None, str]:
    columns = {f"column:{name}": name for name in scale_columns(source.facts)} if source.facts else {}
    names = _SCALES | {key: f"The column {name}" for key, name in columns.items()}
    kind = controls.choice(
        "Scale", SCALE_FROM, list(names), format=names.__getitem__, default="alike" if source.scale else "own",
        buttons=False, help="How many pixels make a real unit. Sizes are compared between groups only with a scale.",
    )  # fmt: skip
    if kind in ("own", "alike"):
        return 1 if kind == "alike" else None, ""
    if kind in columns:
        return columns[kind], ""
    number = None
    with suppress(ValueError):
        number = float(link.get(SCALE)) if 0 < float(link.get(SCALE)) < 1e12 else None
    left, right = st.columns([3, 2])
    key = f"measure-scale-{number}"
    left.number_input(
        "Pixels a unit", 1e-9, 1e12, number, format="%g", key=key, help="Type it, or draw a line in the Ruler view.",
        on_change=lambda: link.put(SCALE, st.session_state[key], None),
    )  # fmt: skip
    with right:
        return number, controls.choice("Unit", UNIT, UNITS, buttons=False, help="The unit of the scale.")


def _group_controls(source: Source, measured: Measurements) -> tuple[str, str | None]:
    columns = grouping_columns(measured)

    def first_fair() -> str:
        # Folders that only split the photos into training and test are no groups.
        splits = all(split_of([name]) for name in set(measured.objects["folder"]))
        sensible = [column for column in columns if column != "folder" or not splits]
        for column in sensible:
            with suppress(Advice):
                return plan_comparison(measured, column).by
        return sensible[0]

    by = controls.choice(
        "Compare by", "measure.by", columns, default=source.cached("by", (measured.raw, source.facts), first_fair),
        buttons=False, help="The column that says which group each object is in.",
    )  # fmt: skip
    names = {"": "Each photo or individual", EACH_OBJECT: "Each object"}
    names |= {name: f"Each {name}" for name in columns if name not in (by, "label")}
    independent = controls.choice(
        "Counts once", "measure.independent", list(names), format=names.__getitem__, buttons=False,
        help="Objects that share a photo or an individual resemble each other, so tests permute and hold out that "
        "unit whole. Counting each object finds differences that are not there, unless they truly are independent.",
    )  # fmt: skip
    return by, independent or None
