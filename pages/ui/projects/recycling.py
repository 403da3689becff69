"""The bin. Nothing leaves it until an editor empties it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import streamlit as st

from core.base.digest import digest
from core.base.text import markdown_text
from core.workspace.names import KIND_NAMES
from core.workspace.project import Project
from core.workspace.records import DataEntry, Entry, ProjectEntry, Run

from .. import actions, server, state


def delete_button(project: Project, entries: Sequence[Entry], label: str = "") -> None:
    if state.can_edit():
        actions.button(
            label, f"delete:{project.id}:{digest([entry.id for entry in entries])}", partial(_delete, project, entries),
            icon=":material/delete:", help="Move to the bin, from which it can be restored.",
        )  # fmt: skip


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
    damaged = project.damaged() if project else []
    if not groups and not damaged:
        return
    with st.expander(f"Bin ({len(projects) + len(inside) + len(damaged)})", icon=":material/delete:", key="bin"):
        for key, (holder, entries) in groups.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                kind = KIND_NAMES[type(entries[0])]
                more = f" and {len(entries) - 1} more of its sweep" if len(entries) > 1 else ""
                st.markdown(f":gray-badge[{kind}] {markdown_text(entries[0].name)}{more}", width="stretch")
                restore = partial(_restore, holder, entries)
                actions.button("Restore", f"restore:{holder.id}:{key}", restore, icon=":material/undo:")
        for path in damaged:
            st.markdown(f":red-badge[Damaged] {markdown_text(f'{path.parent.name}/{path.name}')}")
        with st.popover("Empty the bin"):
            st.write("Everything listed here is removed for good. This cannot be undone.")
            listed = digest(state.project_id(), list(groups), [entry.id for entry in inside], list(map(str, damaged)))
            empty = partial(_empty, project, inside, damaged, projects)
            actions.button("Remove for good", f"empty:{listed}", empty, type="primary")


def _delete(project: Project, entries: Sequence[Entry]) -> None:
    if isinstance(entries[0], ProjectEntry):
        project.require_open()
        server.workspace().move_to_bin(project)
        return
    for entry in entries:
        project.change(entry, deleted=True)
        state.leave(entry.id)
    st.session_state.notice = "Moved to the bin, at the foot of this page."


def _restore(project: Project, entries: Sequence[Entry]) -> None:
    for entry in entries:
        project.change(entry, deleted=False)


def _empty(project: Project | None, inside: list[Entry], damaged: list[Path], projects: list[Project]) -> None:
    if project:
        project.empty_bin(inside, damaged)
    for other in projects:
        server.workspace().remove_for_good(other)
