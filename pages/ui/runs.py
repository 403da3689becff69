"""The table of runs, and the start of new ones."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import streamlit as st

from core.base.digest import digest
from core.base.errors import ShapewrightError
from core.base.text import markdown_text
from core.figures.report import run_report
from core.formats.samples import SAMPLES
from core.workspace import results
from core.workspace.axes import Point
from core.workspace.project import Project
from core.workspace.records import Run
from core.workspace.requests import Plan
from core.workspace.splits import for_sweep

from . import access, link, server, state, training

# These are as many columns as fit a laptop's screen. The CSV has the rest.
_OF_SWEEP = ("ap", "outline_f", "mask_ap", "count_error", "ms a photo", "train")
_OF_PROJECT = ("ap", "mask_ap", "count_error", "ms a photo", "Data", "made", "By")


def submit(points: tuple[Point, ...] = (), labels: tuple[str, ...] = ()) -> Plan:
    """Queue one run of the current data and settings, or a sweep around them."""
    if points:
        for_sweep(state.dataset())  # This refuses unfit data before anything is stored.
    project, data = state.writable_project(), state.stored_entry()
    if state.chosen() in SAMPLES:
        state.choose(data.id)
    plan = Plan(
        project.id, data, state.settings().values(), points, state.seed(), labels, access.author(), server.cluster()
    )
    title = f"Sweep of {sweep_name(points[0])}" if points else f"Training on {data.name}"
    server.workspace().jobs.submit(plan.id, plan, title, access.owner())
    return plan


def sweep_name(keys: Sequence[str] | Point) -> str:
    return " × ".join(map(results.label_of, keys))


def adopt(run: Run) -> None:
    state.adopt(run)
    st.session_state.notice = f"Every page now shows **{markdown_text(run.name)}**."


def adopt_button(run: Run, key: str = "") -> None:
    used = link.get("run") == run.id
    st.button(
        "In use" if used else "Adopt this run", key=f"adopt:{key}", icon=":material/check:", disabled=used,
        on_click=adopt, args=(run,), help="Use its data, settings and model on every page.",
    )  # fmt: skip


def table(runs: Sequence[Run], key: str, *, selectable: bool = False) -> list[Run]:
    """Draw the runs, each with a button that adopts it, and return those that are ticked."""
    ticked: set[str] = st.session_state.setdefault(f"runs:{key}:ticked", set())
    runs, widget = _steady_rows(runs, key, bool(ticked))
    column, now = st.column_config, link.get("run")
    cells: dict[str, list[Any]] = {
        "adopt": [None if run.problem else ":material/check: In use" if run.id == now else "Adopt" for run in runs],
        "Run": [run.name for run in runs],
        **{metric: [run.score(metric) for run in runs] for metric in results.METRICS},
        "ms a photo": [round(1000 * run.detect_seconds) or None for run in runs],
        "train": [run.train_seconds for run in runs],
        "Data": [", ".join(filter(None, (run.data.name, run.scored_on))) for run in runs],
        "made": [datetime.fromtimestamp(run.created, UTC) for run in runs],
        "By": [run.author for run in runs],
        "Problem": [run.problem for run in runs],
    }

    def clicked() -> None:
        adopt(runs[st.session_state[f"{widget}:adopt"].row])

    def tick() -> None:
        rows = st.session_state[widget]["selection"]["rows"]
        st.session_state[f"runs:{key}:ticked"] = {runs[row].id for row in rows}

    columns: dict[str, Any] = {
        "adopt": column.ButtonColumn("", width=80, key=f"{widget}:adopt", on_click=clicked),
        "train": column.NumberColumn("Trained in", format="%.1f s", help="Less if it could reuse earlier stages."),
        "made": column.DatetimeColumn("Made", format="distance"),
        **{metric: column.NumberColumn(name, format="%.3f") for metric, name in results.METRICS.items()},
    }
    shown = "adopt", "Run", *(_OF_PROJECT if selectable else _OF_SWEEP), "Problem"
    rows = [row for row, run in enumerate(runs) if run.id in ticked]
    ticking: Any = {"on_select": tick, "selection_default": {"selection": {"rows": rows}}} if selectable else {}
    st.dataframe(
        {name: cells[name] for name in shown if any(value not in (None, "") for value in cells[name])},
        key=widget, placeholder="–", hide_index=True, column_config=columns, **ticking,
    )  # fmt: skip
    return [runs[row] for row in rows]


def _steady_rows(runs: Sequence[Run], key: str, ticked: bool) -> tuple[list[Run], str]:
    """Return the runs in the order to show, and the table's widget key.

    The browser knows a tick by its row number. While any is ticked, new runs therefore join at the foot of the same
    table. Any other change of rows makes a new table.
    """
    by_id = {run.id: run for run in runs}
    order, widget = st.session_state.get(f"runs:{key}:rows", ([], ""))
    if ticked and widget and by_id.keys() >= set(order):
        order = list(dict.fromkeys([*order, *by_id]))
    elif order != list(by_id):
        order, widget = list(by_id), f"{key}:{digest(widget, list(by_id))}"
    st.session_state[f"runs:{key}:rows"] = order, widget
    return [by_id[id] for id in order], widget


def show_notes(run: Run) -> None:
    if run.notes:
        st.caption(f":material/info: {markdown_text(' '.join(run.notes))}")


def download_table(runs: Sequence[Run]) -> None:
    st.download_button(
        "Table as CSV", lambda: results.csv_text(runs), "runs.csv", "text/csv",
        icon=":material/download:", on_click="ignore",
    )  # fmt: skip


def downloads(project: Project, run: Run, key: str = "") -> None:
    try:
        project.model_file(run)  # A download that fails cannot say why, so the model is checked first.
    except ShapewrightError as error:
        st.caption(f":material/warning: {markdown_text(error)}")
        return

    def report() -> str:
        return run_report(run, training.of_run(project, run), project.dataset(run.data))

    for label, make, suffix, help in (
        ("Model", lambda: project.model_file(run), "model", "The file that `shapewright detect` takes."),
        ("Report", report, "html", "Its settings, scores, shapes and detections as one page that works offline."),
    ):
        st.download_button(
            label, make, f"run-{run.id}.{suffix}", key=f"{label}:{key}", help=help, icon=":material/download:",
            on_click="ignore", disabled=bool(run.problem),
        )  # fmt: skip


def listed(project: Project | None) -> list[Run]:
    """Return the project's runs, newest first."""
    return project.entries(Run)[::-1] if project else []
