"""The top and the foot of every page, and how a page waits and complains."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

import streamlit as st

from core.base.text import markdown_text
from core.data.counts import counted
from core.data.dataset import Problem
from core.formats.load import describe

from . import controls, navigation, queueing, sidebar, state
from . import link as address
from .waiting import advice_shown
from .waiting import progress as progress


def start(name: str, *, heading: bool = True) -> None:
    """The first call of every page."""
    if not st.session_state.pop("through_app", False):  # The page's file was run by itself, as AppTest can do.
        navigation.admit()
    st.session_state.page = name
    controls.forget_drawn()
    about = navigation.PAGES[name]
    st.set_page_config(page_title="Shapewright" if name == "Home" else f"{name} · Shapewright")
    if heading:
        st.title(about.title, anchor=False)
        st.container(key="lead").markdown(about.lead)
    with advice(stop=True):
        state.follow_link()
        sidebar.draw()
    queueing.reserve_place()
    address.publish()
    if notice := st.session_state.pop("notice", ""):
        st.toast(notice)


def finish(words: str = "Next") -> None:
    """The last call of every page. `words` lead into the link to the following page."""
    names = navigation.names()
    following = names[(names.index(st.session_state.page) + 1) % len(names)]
    st.space("small")
    with st.container(key="next", horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        controls.page_reset_button()
        title = navigation.PAGES[following].title
        link(following, "Back to the start" if following == names[0] else f"{words}: {title}")
    address.publish()


def link(name: str, label: str, icon: str | None = ":material/arrow_forward:") -> None:
    """A link to another page that keeps the data and settings."""
    if name in navigation.names():
        st.page_link(navigation.path(name), label=label, icon=icon, icon_position="right")


def advice(*, stop: bool = False) -> AbstractContextManager[None]:
    """Shows a fault that the user can mend in place of the rest of the block, or with `stop`, of the page."""
    return advice_shown(_end) if stop else advice_shown()


def problems(found: Sequence[Problem]) -> None:
    """A fold that lists what was wrong with some uploaded files, if anything was."""
    if found:
        with st.expander(counted(len(found), "problem"), icon=":material/warning:"):
            st.markdown("\n".join(f"- {markdown_text(describe(problem))}" for problem in found[:50]))


def switch(name: str) -> None:
    st.switch_page(navigation.path(name))


def _end() -> None:
    finish()
    st.stop()
