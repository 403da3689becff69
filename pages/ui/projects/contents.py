"""What a project holds."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.base.text import markdown_text
from core.data.dataset import Dataset
from core.formats.samples import SAMPLES, load_sample
from core.workspace import results
from core.workspace.project import Project
from core.workspace.records import DataEntry, Run

from .. import actions, jobs, link, page, runs, server, state, thumbnails
from . import manage, recycling


def current_work() -> None:
    changed = results.describe(state.settings().changed()) or "default settings"
    classes = state.classes()
    data = state.dataset_name() + (f" ({', '.join(classes)} only)" if classes else "")
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**On screen now:** {markdown_text(data)}, with {markdown_text(changed)}", width="stretch")
        actions.button(
            "Keep as a run", f"keep:{state.project_id()}:{state.chosen()}", lambda: runs.submit(labels=classes),
            type="primary", icon=":material/bookmark_add:", disabled=not state.can_edit(),
            help="Train in the background, score on the test photos, and store the settings, scores and model.",
        )  # fmt: skip


def job_list(project: Project | None) -> None:
    """Show everyone's active jobs, since all share the places, and how this project's latest ones ended."""
    jobs.watch(lambda job: True)
    ended = [job for job in server.workspace().jobs.all() if project and job.project == project.id and not job.active]
    if ended:
        with st.expander(
            f"Finished jobs ({len(ended)})", expanded=ended[-1].state != "done", icon=":material/history:"
        ):
            for job in reversed(ended):
                jobs.show_ended(job)


def data_sets(project: Project | None) -> None:
    st.subheader("Data sets", anchor=False)
    entries = project.entries(DataEntry)[::-1] if project else []
    start = 6 * (st.pagination(-(-len(entries) // 6), key="data-page") - 1) if len(entries) > 6 else 0
    with st.grid(3, min_column_width=270):
        for entry in entries[start : start + 6]:
            assert project is not None
            frame = st.container(border=True, height="stretch")
            with frame:
                # A data set whose listing is damaged cannot be drawn, but it must still be possible to delete it.
                buttons = frame
                with page.advice():
                    buttons = _card(entry.id, entry.name, project.dataset(entry))
                with buttons:
                    manage.edit_button(project, entry)
                    recycling.delete_button(project, [entry])
        for key, sample in SAMPLES.items() if not entries else ():
            with st.container(border=True, height="stretch"):
                _card(key, f"{sample.title} (sample)", load_sample(key))
    page.link("Data", "Add your own photos")


def run_list(project: Project) -> None:
    stored = runs.listed(project)
    if not stored:
        return
    st.subheader("Runs", anchor=False)
    ticked = runs.table(stored, project.id, selectable=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        runs.download_table(ticked or stored)
        if len(ticked) == 1:
            runs.downloads(project, ticked[0])
            manage.edit_button(project, ticked[0])
        if len(ticked) == 2 and st.button("Compare", icon=":material/compare:"):
            _compare(ticked)
        if ticked:
            recycling.delete_button(project, ticked, "Delete")
        else:
            st.caption("Tick runs to download, rename, compare or delete them.")
    if len(ticked) == 1:
        runs.show_notes(ticked[0])


def _card(key: str, name: str, dataset: Dataset) -> DeltaGenerator:
    """Draw a data set and return its row of buttons."""
    photos = [photo for photo in dataset.photos if photo.objects] or dataset.photos
    thumbnails.strip(photos[:: max(len(photos) // 3, 1)][:3], columns=3)
    classes = ", ".join(dataset.labels[:4]) + (
        f" and {len(dataset.labels) - 4} more" if len(dataset.labels) > 4 else ""
    )
    st.markdown(
        f"**{markdown_text(name)}**  \n:gray[{len(dataset.photos):,} photos · {markdown_text(classes) or 'no boxes'}]"
    )
    row, used = st.container(horizontal=True, gap="xsmall"), key == state.chosen()
    row.button("In use" if used else "Use", key=f"use:{key}", disabled=used, on_click=state.choose, args=(key,))
    return row


def _compare(pair: Sequence[Run]) -> None:
    for key, value in {"view": "compare", "first": pair[0].id, "second": pair[1].id}.items():
        link.put(f"explore.{key}", value)
    page.switch("Explore")
