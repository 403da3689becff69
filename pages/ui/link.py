"""What the address bar holds: project, data, run and every control that is off its default.

The values are kept in the session, because Streamlit clears the address and forgets widgets on a page switch.
"""

import json
from contextlib import suppress

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

COURIER = "unseen-courier"  # The hidden text box in which the browser reports its live controls.
_READ, _RECEIVED, _VISITS = "link.read", "link.received", "link.visits"


def values() -> dict[str, str]:
    kept = st.session_state.get("link")
    if kept is None:
        kept = st.session_state.link = {key: value for key, value in st.query_params.items() if key != "key"}
    # Callbacks run before any script, and Reset must undo the moves that came with its own click.
    for key, text in _new_moves().items():
        if text is None:
            kept.pop(key, None)
        else:
            kept[key] = str(text)
    return kept


def read_address() -> None:
    """Take the values from the address at the start of a session, and again after the browser's Back or Forward."""
    context = get_script_run_ctx()
    if context and context.is_history_navigation:
        for key in ("link", "link.published", "link.followed"):
            st.session_state.pop(key, None)
        _new_moves()  # The address overrules them.
        st.session_state[_VISITS] = visits() + 1
    values()


def received() -> int:
    """The number of the last move of a live control that the link has taken in."""
    return st.session_state.get(_RECEIVED, 0)


def visits() -> int:
    """How often Back or Forward has replaced the values."""
    return st.session_state.get(_VISITS, 0)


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


def under(*prefixes: str) -> list[str]:
    """The keys that are one of the `prefixes`, or begin with one and a dot."""
    starts = tuple(f"{prefix}." for prefix in prefixes)
    return [key for key in values() if f"{key}.".startswith(starts)]


def publish() -> None:
    """Write the values to the address, unless it has them and no earlier write may still be on its way."""
    now = dict(values())
    if now != st.query_params.to_dict() or now != st.session_state.get("link.published", now):
        st.query_params.from_dict(now)
    st.session_state["link.published"] = now


def _new_moves() -> dict[str, str | None]:
    """The texts of the live controls that have moved since the last call. None stands for a control's default."""
    report = st.session_state.get(COURIER)
    if not report or report == st.session_state.get(_READ):
        return {}
    last = received()
    with suppress(ValueError, TypeError, AttributeError):
        moves = {key: (int(number), text) for key, (number, text) in json.loads(report).items()}
        st.session_state.update({_READ: report, _RECEIVED: max(last, *(number for number, _ in moves.values()))})
        st.session_state["link.published"] = None  # The browser has written an address that Streamlit has not seen.
        return {key: text for key, (number, text) in moves.items() if number > last}
    return {}
