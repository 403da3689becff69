"""What heads the sidebar of every page: the data, the run and the presenter switch."""

import streamlit as st

from core.base.text import markdown_text

from . import access, controls, state


def draw() -> None:
    with st.sidebar:
        controls.picker(
            "Data", state.choices(), state.chosen(), state.choose,
            help="The photos that every page works on. Add your own on the Data page.",
        )  # fmt: skip
        if run := state.run():
            st.caption(f":material/bookmark: Run **{markdown_text(run.name)}**")
        controls.toggle("Presenter view", "present", help="Large type and only the main controls. Kept in the link.")
        if access.locked() and not controls.presenting():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.badge(str(access.role()).capitalize(), icon=":material/person:", color="violet")
                st.button("Sign out", type="tertiary", on_click=access.sign_out)
        st.html("<hr style='margin: 0; border: 0; border-top: 1px solid rgba(138, 143, 152, 0.3)'>")
