"""The bin. Nothing leaves it until an editor empties it."""

from collections.abc import Sequence

import streamlit as st

from core.base.text import markdown_text
from core.workspace.project import Project
from core.workspace.records import DataEntry, Entry, ProjectEntry, Run

from .. import page, server, state


def delete_button(entries: Sequence[Entry], key: str, label: str = "") -> None:
    hint = "Move to the bin, from which it can be restored."
    if state.can_edit() and st.button(label, key=f"delete:{key}", icon=":material/delete:", help=hint):
        project = state.writable_project()
        for entry in entries:
            project.change(entry, deleted=True)
            state.leave(entry.id)
        st.session_state.notice = "Moved to the bin, at the foot of this page."
        st.rerun()


def draw(project: Project | None) -> None:
    if not state.can_edit():
        return
    projects = server.workspace().projects(deleted=True)
    groups: dict[str, tuple[Project, list[Entry]]] = {other.id: (other, [other.entry]) for other in projects}
    inside: list[Entry] = []
    if project:
        inside = [*project.entries(DataEntry, deleted=True), *project.entries(Run, deleted=True)]
        for entry in inside:
            groups.setdefault(getattr(entry, "sweep", "") or entry.id, (project, []))[1].append(entry)
    if not groups:
        return
    with st.expander(f"Bin ({len(projects) + len(inside)})", icon=":material/delete:", key="bin"):
        for key, (holder, entries) in groups.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                kind = {ProjectEntry: "Project", DataEntry: "Data set", Run: "Run"}[type(entries[0])]
                more = f" and {len(entries) - 1} more of its sweep" if len(entries) > 1 else ""
                st.markdown(f":gray-badge[{kind}] {markdown_text(entries[0].name)}{more}", width="stretch")
                if st.button("Restore", key=f"restore:{key}", icon=":material/undo:"):
                    for entry in entries:
                        holder.change(entry, deleted=False)
                    st.rerun()
        with st.popover("Empty the bin"):
            st.write("Everything listed here is removed for good. This cannot be undone.")
            # The arguments are those of this drawing, so nothing goes that the editor has not seen listed.
            st.button("Remove for good", type="primary", on_click=_empty, args=(project, inside, projects))


def _empty(project: Project | None, inside: list[Entry], projects: list[Project]) -> None:
    with page.advice():
        state.require_editor()
        for other in projects:
            server.workspace().remove_for_good(other)
        if project:
            project.empty_bin(inside)
