"""Jobs on the page: their progress, and the buttons that stop and restart them."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.base.text import markdown_text
from core.workspace.jobs import Job
from core.workspace.turns import place_text

from . import actions, server

_ENDINGS = {
    "done": ("Done", "green", ""),
    "failed": ("Failed", "red", ""),
    "cancelled": ("Cancelled", "gray", "What it had finished is kept."),
    "killed": ("Killed", "orange", "Its process was killed, or the disk filled. What it had finished is kept."),
}


def watch(wanted: Callable[[Job], bool], news: Callable[[], object] = lambda: None) -> bool:
    """Show the active jobs that are `wanted`, if any. The page is redrawn when one ends, or when `news` changes."""
    queue, told = server.workspace().jobs, news()
    # Only the bars are refreshed. A button inside the fragment would lose clicks whenever the page is redrawn.
    bars = {job.id: _row(job) for job in queue.all() if job.active and wanted(job)}

    @st.fragment(run_every=1)
    def live() -> None:
        active = [job for job in queue.all() if job.active]
        if ([job.id for job in active if wanted(job)], news()) != (list(bars), told):
            st.rerun()
        waiting = [job.id for job in active if job.state == "queued"]
        if waiting:
            queue.dispatch()
        for job in filter(wanted, active):
            status = place_text(waiting.index(job.id) + 1) if job.id in waiting else _status(job)
            bars[job.id].progress(min(job.done, 1.0), f"**{markdown_text(job.title)}** · {status}")

    if bars:
        with st.container(key="unseen-jobs"):
            live()
    return bool(bars)


def show_ended(job: Job, again: Callable[[], None] | None = None) -> None:
    """`again` is how this visitor may restart the job. By default only editors may."""
    name, colour, meaning = _ENDINGS[job.state]
    detail = markdown_text(job.problem) or meaning or f"It took {duration(job.ended - job.started)}."
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f":{colour}-badge[{name}] **{markdown_text(job.title)}** :gray[{detail}]", width="stretch")
        if job.state != "done" and (again or actions.can_edit()):
            rerun = again or partial(server.workspace().jobs.rerun, job)
            actions.button("Run again", f"again:{job.id}", rerun, anyone=bool(again))


def _row(job: Job) -> DeltaGenerator:
    """Draw an active job's frame and its Cancel button, and return the place for its progress bar."""
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"job:{job.id}"):
        bar = st.container().empty()
        if actions.can_edit():
            actions.button("Cancel", f"cancel:{job.id}", partial(server.workspace().jobs.cancel, job.id))
    return bar


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _status(job: Job) -> str:
    left = "" if job.seconds_left is None else f" · about {duration(job.seconds_left)} left"
    return markdown_text(job.step) + left
