"""What the address bar holds: project, data, run and every control that is off its default.

The session keeps the truth, because Streamlit clears the address and forgets widgets on a page switch.
"""

import streamlit as st


def values() -> dict[str, str]:
    if "link" not in st.session_state:
        st.session_state.link = {key: value for key, value in st.query_params.items() if key != "key"}
    return st.session_state.link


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


def publish(page: str | None = None) -> None:
    """Write the address, but only after a change: each write is a step in the browser's history."""
    last = st.session_state.get("link.published", (None, None))
    now = page or last[0], dict(values())
    if now != last:
        st.session_state["link.published"] = now
        if st.query_params.to_dict() != values():
            st.query_params.from_dict(values())
