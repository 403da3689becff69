"""Jobs on the page: their progress, and the buttons that stop and restart them."""

from collections.abc import Callable

import streamlit as st

from core.base.text import markdown_text
from core.workspace.jobs import Job

from . import access, server
from .waiting import advice_shown

_ENDINGS = {
    "done": ("Done", "green", ""),
    "failed": ("Failed", "red", ""),
    "cancelled": ("Cancelled", "gray", "What it had finished is kept."),
    "killed": ("Killed", "orange", "Its process was killed, or the disk filled. What it had finished is kept."),
}


def watch(wanted: Callable[[Job], bool], news: Callable[[], object] = lambda: None) -> bool:
    """Show the active jobs that are `wanted`, if any. The page is redrawn when one ends, or when `news` changes."""

    def look() -> list[Job]:
        return [job for job in server.workspace().jobs.all() if job.active and wanted(job)]

    jobs = look()
    seen = [job.id for job in jobs], news()

    @st.fragment(run_every=1)
    def live() -> None:
        now = look()
        if ([job.id for job in now], news()) != seen:
            st.rerun()
        if any(job.state == "queued" for job in now):
            server.workspace().jobs.dispatch()
        for job in now:
            show(job)

    if jobs:
        live()
    return bool(jobs)


def show(job: Job, again: Callable[[], None] | None = None) -> None:
    """`again` is how this visitor may restart it. By default only editors may."""
    queue, editor = server.workspace().jobs, access.role() == "editor"
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        if job.active:
            st.progress(min(job.done, 1.0), f"**{markdown_text(job.title)}** · {_status(job)}")
            pressed = editor and st.button("Cancel", key=f"cancel:{job.id}")
        else:
            name, colour, meaning = _ENDINGS[job.state]
            detail = markdown_text(job.problem) or meaning or f"It took {duration(job.ended - job.started)}."
            st.markdown(f":{colour}-badge[{name}] **{markdown_text(job.title)}** :gray[{detail}]", width="stretch")
            pressed = bool(again or editor) and job.state != "done" and st.button("Run again", key=f"again:{job.id}")
    if pressed:
        with advice_shown():
            if job.active:
                queue.cancel(job.id)
            else:
                again() if again else queue.rerun(job)
            st.rerun()


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _status(job: Job) -> str:
    if job.state == "queued":
        return "waiting for a free place"
    left = "" if job.seconds_left is None else f" · about {duration(job.seconds_left)} left"
    return markdown_text(job.step) + left
