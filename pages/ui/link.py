"""What the address bar holds: project, data, run and every control that is off its default.

The values are kept in the session, because Streamlit clears the address and forgets widgets on a page switch.
"""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx


def values() -> dict[str, str]:
    if "link" not in st.session_state:
        st.session_state.link = {key: value for key, value in st.query_params.items() if key != "key"}
    return st.session_state.link


def read_address() -> None:
    """Take the values from the address at the start of a session, and again after the browser's Back or Forward."""
    context = get_script_run_ctx()
    if context and context.is_history_navigation:
        for key in ("link", "link.published", "link.followed"):
            st.session_state.pop(key, None)
    values()


def get(key: str, default: str = "") -> str:
    return values().get(key, default)


def put(key: str, value: object, default: object = "") -> None:
    if value == default:
        values().pop(key, None)
    else:
        values()[key] = str(value).lower() if isinstance(value, bool) else str(value)


def drop(*keys: str) -> None:
    for key in keys:
        values().pop(key, None)


def under(prefix: str) -> list[str]:
    """The keys that are `prefix` or begin with it and a dot."""
    return [key for key in values() if key == prefix or key.startswith(f"{prefix}.")]


def publish() -> None:
    """Write the values to the address, unless it has them and no earlier write may still be on its way."""
    now = dict(values())
    if now != st.query_params.to_dict() or now != st.session_state.get("link.published", now):
        st.query_params.from_dict(now)
    st.session_state["link.published"] = now
