"""A sweep's runs, as they arrive."""

from collections.abc import Sequence

import plotly.graph_objects as go
import streamlit as st

from core.base.digest import digest
from core.base.text import markdown_text
from core.figures import sweeps
from core.workspace import results
from core.workspace.project import Project
from core.workspace.records import Run

from .. import charts, controls, jobs, link, runs, server, state


def progress(project: Project | None) -> None:
    if project:
        jobs.watch(lambda job: job.project == project.id, news=lambda: len(project.entries(Run)))
        linked = [job for job in server.workspace().jobs.all() if job.id == link.get("explore.sweep")]
        if linked and linked[0].state in ("failed", "killed", "cancelled"):
            jobs.show_ended(linked[0])


def draw(project: Project, stored: Sequence[Run]) -> bool:
    """Draw the chosen sweep. Return False if there is nothing to show yet."""
    by_sweep: dict[str, list[Run]] = {}
    for run in stored:
        if run.sweep and not run.problem:
            by_sweep.setdefault(run.sweep, []).append(run)
    awaited = any(job.active and job.id == link.get("explore.sweep") for job in server.workspace().jobs.all())
    if not by_sweep or (awaited and link.get("explore.sweep") not in by_sweep):
        return False

    with st.grid(3, min_column_width=220):
        sweep = controls.choice(
            "Sweep", "explore.sweep", list(by_sweep), format=lambda id: _name(by_sweep[id]), buttons=False, pin=True,
            help="Newest first.",
        )  # fmt: skip
        scored = by_sweep[sweep]
        metrics = [metric for metric in results.METRICS if any(run.score(metric) is not None for run in scored)]
        moved = [metric for metric in metrics if len({run.score(metric) for run in scored}) > 1]
        metric = controls.choice(
            "Score", "explore.metric", metrics, default=(moved or metrics)[0], format=results.METRICS.__getitem__,
            buttons=False,
            help="AP is average precision. A rate is the share found at that many false positives a photo. Outline F "
            "and mask AP need true outlines. Count error is a share of the true count, so lower is better.",
        )  # fmt: skip
        key = controls.choice(
            "Across", "explore.across", scored[0].varied, format=results.label_of, buttons=False,
            help="The setting along the foot of the curves and the heat map.",
        )  # fmt: skip

    _best(scored, metric)
    views = {
        "Curves": lambda: sweeps.curves_figure(scored, metric, key),
        "Heat map": lambda: sweeps.heat_figure(scored, metric, key),
        "Accuracy against time": lambda: sweeps.trade_off_figure(scored, metric),
        "Parallel coordinates": lambda: sweeps.parallel_figure(scored, metric),
    }
    content = digest(project.id, [(run.id, run.name) for run in scored], metric, key)
    with st.grid(2, min_column_width=380):
        for title, make in views.items():
            with st.card(title):
                charts.show(state.memory().fetch(title + content, go.Figure, make), title.lower().replace(" ", "-"))
    every = results.ranked([run for run in stored if run.sweep == sweep], metric)
    runs.table(every, "sweep")
    runs.download_table(every)
    return True


def _best(scored: Sequence[Run], metric: str) -> None:
    run = results.ranked(scored, metric)[0]
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="medium"):
        st.metric(f"Best {results.METRICS[metric]} of {len(scored)}", f"{run.score(metric) or 0:.3f}", width="content")
        where = f"On {len(run.scored_photos)} validation photos, at {1000 * run.detect_seconds:.0f} ms a photo."
        scores = [other.score(metric) or 0 for other in scored]
        if len(scores) > 1 and max(scores) - min(scores) < 0.01:
            where += " All runs are within 0.01: these settings hardly matter here."
        st.markdown(f"**{markdown_text(run.name)}**  \n:gray[{where}]", width="stretch")
        runs.adopt_button(run)
    runs.show_notes(run)


def _name(sweep: Sequence[Run]) -> str:
    return f"{runs.sweep_name(sweep[0].varied)} · {sweep[0].data.name} · {sweep[0].sweep[:4]}"
