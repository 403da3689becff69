"""What heads every page: the data, the run and the presenter switch, and a warning if the project is gone."""

import streamlit as st

from core.base.text import markdown_text

from . import access, actions, controls, networks, server, state


def draw() -> None:
    # One container holds them all, so that the page below keeps its place when a warning comes or goes.
    with st.container(key="warnings-shown" if "warnings" in st.session_state or _project_gone() else "unseen-warnings"):
        actions.show_warnings()
        if _project_gone():
            _offer_another_project()
    with st.sidebar:
        actions.ignore_second_clicks()
        controls.picker(
            "Data", state.choices(), state.chosen(), state.choose,
            help="The photos that every page works on. Add your own on the Data page.",
        )  # fmt: skip
        if run := state.run():
            st.caption(f":material/bookmark: Run **{markdown_text(run.name)}**")
        networks.offer_download()
        controls.toggle("Presenter view", "present", help="Large type and only the main controls. Kept in the link.")
        if access.locked() and not controls.presenting():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.badge(str(access.role()).capitalize(), icon=":material/person:", color="violet")
                st.button("Sign out", type="tertiary", on_click=access.sign_out)
        st.html("<hr style='margin: 0; border: 0; border-top: 1px solid rgba(138, 143, 152, 0.3)'>")


def _project_gone() -> bool:
    return bool(state.project_id()) and state.project() is None


def _offer_another_project() -> None:
    """The session stays with its deleted project until the person chooses, so nothing is stored in another unawares."""
    workspace = server.workspace()
    binned = next((one for one in workspace.projects(deleted=True) if one.id == state.project_id()), None)
    fate = f"**{markdown_text(binned.entry.name)}** is in the bin" if binned else "has been removed for good"
    st.warning(f"The project {fate}. Nothing can be stored until a project is open.", icon=":material/delete:")

    def restore() -> None:
        assert binned is not None
        binned.change(binned.entry, deleted=False)
        state.open_project(binned)

    with st.container(horizontal=True):
        if others := workspace.projects():
            label, first = f"Open {markdown_text(others[0].entry.name)}", others[0]
            actions.button(label, f"open:{first.id}", lambda: state.open_project(first), anyone=True, type="primary")
        else:
            actions.button("Start afresh", "close-project", state.close_project, anyone=True, type="primary")
        if binned and state.can_edit():
            actions.button("Restore", f"reopen:{binned.id}", restore, icon=":material/undo:")
