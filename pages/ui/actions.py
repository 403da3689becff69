"""Buttons that change what is stored.

Each acts in a callback whose arguments were fixed when it was drawn. A click therefore reaches the thing that the
person saw, even if a colleague has changed the page's contents since, and a redraw cannot swallow it.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.base.errors import ShapewrightError
from core.base.text import markdown_text

from . import access

# A quick redraw can put another button under the pointer before the second click of a double click.
_IGNORE_SECOND_CLICKS = """<script>
window.ignoreSecondClick ??= event => {
  if (event.detail > 1 && event.target.closest('[class*="st-key-action"]')) event.stopPropagation();
};
addEventListener("click", window.ignoreSecondClick, true);
</script>"""


def can_edit() -> bool:
    return access.role() == "editor"


def require_editor() -> None:
    if not can_edit():
        raise ShapewrightError("Viewers cannot change what is stored. Ask for the editor's key.")


def button(label: str, key: str, action: Callable[[], object], *, anyone: bool = False, **look: Any) -> None:
    """Draw a button that only editors may use, unless `anyone` may. `key` must hold the ids that it acts on."""

    def act() -> None:
        try:
            if not anyone:
                require_editor()
            action()
        except ShapewrightError as error:
            warn(f"Nothing was changed. {error}")

    st.button(label, key=f"action:{key}", on_click=act, **look)


def warn(text: str) -> None:
    """Show plain text at the top of the next drawing of the page."""
    st.session_state.setdefault("warnings", []).append(text)


def show_warnings() -> None:
    for text in st.session_state.pop("warnings", ()):
        st.warning(markdown_text(text), icon=":material/warning:")


def ignore_second_clicks() -> None:
    st.container(key="unseen-clicks").html(_IGNORE_SECOND_CLICKS, unsafe_allow_javascript=True)
