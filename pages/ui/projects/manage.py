"""Making, opening, renaming, exporting and importing projects."""

import io
import re

import streamlit as st

from core.base.errors import ShapewrightError
from core.base.text import markdown_text
from core.workspace.archive import SUFFIX, export_project, import_project
from core.workspace.names import MAX_NAME
from core.workspace.project import Project
from core.workspace.records import Conflict, Entry, ProjectEntry
from core.workspace.store import FIRST_PROJECT

from .. import actions, controls, page, server, state
from . import recycling

# Streamlit holds a download in memory.
MAX_DOWNLOAD_BYTES = 1 << 30


def picker() -> None:
    workspace = server.workspace()
    if names := {project.id: project.entry.name for project in workspace.projects()}:
        controls.picker(
            "Project", names, state.project_id(), lambda id: state.open_project(workspace.project(id)),
            help="A project keeps its own data sets, runs and models.",
        )  # fmt: skip
    if not state.can_edit():
        return
    with st.expander("New project", icon=":material/add:"), st.form("new", clear_on_submit=True, border=False):
        name = st.text_input("Name of the new project", max_chars=MAX_NAME)
        if st.form_submit_button("Create", type="primary"):
            with page.advice():
                state.open_project(workspace.create(name))
                st.rerun()
    with (
        st.expander("Import a project", icon=":material/upload:"),
        st.form("import", clear_on_submit=True, border=False),
    ):
        file = st.file_uploader(f"A {SUFFIX} file", help="It becomes a new project. Nothing is overwritten.")
        if st.form_submit_button("Import", type="primary") and file:
            with page.advice():
                state.open_project(import_project(workspace, file))
                st.rerun()


def heading(project: Project | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(markdown_text(project.entry.name if project else FIRST_PROJECT), anchor=False)
        if project:
            edit_button(project, project.entry, "Name and notes")
            _export_button(project)
            recycling.delete_button(project, [project.entry], "Delete")
    if project is None:
        st.caption("Nothing is stored yet. The project begins with your first data set or run.")
    elif project.entry.notes:
        st.text(project.entry.notes)
    if project and (damaged := project.damaged()):
        names = ", ".join(path.relative_to(project.folder).as_posix() for path in damaged)
        st.warning(
            f"Damaged records of this project cannot be opened or exported: {markdown_text(names)}. "
            "Copy them back from a backup, or empty the bin to remove them.", icon=":material/warning:",
        )  # fmt: skip


def edit_button(project: Project, entry: Entry, label: str = "Rename") -> None:
    """The dialog keeps the entry as it was drawn, so that a colleague's change in the meantime is noticed."""

    def edit() -> None:
        st.session_state.editing = project, entry, entry

    if state.can_edit():
        actions.button(label, f"edit:{project.id}:{entry.id}", edit, icon=":material/edit:")


def open_editor() -> None:
    if "editing" in st.session_state:
        _editor()


def _close_editor() -> None:
    st.session_state.pop("editing", None)


@st.dialog("Edit", on_dismiss=_close_editor)
def _editor() -> None:
    # `first` is what the text boxes began with, and `seen` is the latest version that this editor knows of.
    project, first, seen = st.session_state.editing
    with st.form("edit", border=False):
        typed = {"name": st.text_input("Name", first.name, max_chars=MAX_NAME)}
        if isinstance(first, ProjectEntry):
            typed["notes"] = st.text_area("Notes", first.notes, max_chars=10_000)
        saved = st.form_submit_button("Save", type="primary")
    if saved:
        with page.advice():
            state.require_editor()
            changes = {name: text for name, text in typed.items() if text != getattr(first, name)}
            try:
                project.change(seen, **changes)
            except Conflict as conflict:
                theirs = project.get(type(seen), seen.id)
                st.session_state.editing = project, first, theirs
                st.text("\n".join(f"Their {name}: {getattr(theirs, name)}" for name in changes))
                raise ShapewrightError(f"{conflict} Save again to replace theirs.") from conflict
            _close_editor()
            st.rerun()


def _export_button(project: Project) -> None:
    def packed() -> io.BytesIO:
        export_project(project, file := io.BytesIO())
        return file

    large = state.memory().fetch(f"size {project.stamp()}", int, project.size) > MAX_DOWNLOAD_BYTES
    st.download_button(
        "Export", packed, re.sub(r"[^\w-]+", "-", project.entry.name) + SUFFIX, icon=":material/download:",
        key=f"export:{project.id}", on_click="ignore", disabled=large,
        help="Over 1 GB: export it from Python instead." if large else "Photos, runs and models in one file.",
    )  # fmt: skip
