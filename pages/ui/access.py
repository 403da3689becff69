"""Who a session's visitor is. The server's own machine needs no sign-in; anyone else needs a key or a login."""

import tempfile
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode

import streamlit as st

from core.base.digest import digest
from core.base.text import markdown_text
from core.workspace.records import new_id
from core.workspace.roles import Role, read_keys
from core.workspace.store import default_root

from . import gate, link, scripts

_OLD_KEY = "The key in this link is no longer valid."


def locked() -> bool:
    if "locked" not in st.session_state:
        address = st.context.ip_address
        st.session_state.locked = gate.exposed(st.context.headers, address if isinstance(address, str) else None)
    return st.session_state.locked


def role() -> Role | None:
    if not locked():
        return "editor"
    return None if gate.signed_out(_browser_id()) else gate.role_of(_credential())


def author() -> str:
    """The name to record with a run or a job. It is empty for a visitor with a key."""
    return str(st.user.get("name") or st.user.get("email") or "")


def owner() -> str:
    """Identifies a visitor: by their login, or on a shared server by their browser until it signs out."""
    return digest(st.user.get("email") or _browser_id())


def private_folder() -> Path:
    """A folder for this session's uploads. It is deleted when the session ends or its browser signs out."""
    if "folder" not in st.session_state:
        folder = tempfile.TemporaryDirectory(prefix="shapewright-uploads-", ignore_cleanup_errors=True)
        _browser().folders.add(folder)
        st.session_state.folder = folder
    return Path(st.session_state.folder.name)


def require(page: str) -> None:
    """End the run at the sign-in form, unless the visitor has a role."""
    if not locked():
        return
    admitted, leaving = role() is not None, gate.signed_out(_browser_id())
    if admitted:
        _browser().credential, st.session_state.admitted = _credential(), True
    elif st.session_state.get("admitted"):
        # The visitor has signed out or lost their key, and whoever signs in next must find nothing of theirs.
        for key in st.session_state.keys() - {"visitor"}:
            del st.session_state[key]
    scripts.run(
        "access", cookies=_cookies(page, admitted), channel=gate.cookie_name("tabs"),
        logout=gate.url_path("auth/logout"), leaving=leaving,
    )  # fmt: skip
    if not admitted:
        with st.columns([1, 2, 1])[1]:
            st.title("Shapewright", anchor=False)
            st.caption("Signing out…") if leaving else _ways_in()
        st.stop()
    if st.session_state.pop("old_key", False):
        st.session_state.notice = f"{_OLD_KEY} You are still signed in."


def resume() -> str:
    """Just after a login, restore the link that led to it and give its page."""
    if not st.user.get("is_logged_in") or "resumed" in st.session_state:
        return ""
    st.session_state.resumed = True
    page, _, query = _cookie("back").partition("?")
    link.values().update(parse_qsl(query, keep_blank_values=True))
    return page


def sign_out() -> None:
    """End every session of this browser. Its tabs then load the sign-in form afresh."""
    _browser().sign_out()


def _ways_in() -> None:
    if st.user.get("is_logged_in"):
        st.warning(f"{markdown_text(st.user.get('email'))} is not listed as an editor or a viewer here.")
        st.button("Sign out", on_click=sign_out)
        return
    if st.session_state.get("old_key"):
        st.warning(_OLD_KEY)
    if _has_login():
        st.button("Sign in", type="primary", on_click=st.login)
    if read_keys(default_root()):
        with st.form("sign-in"):
            st.text_input("Access key", type="password", key="typed_key", help="Ask whoever runs this server.")
            tried = st.form_submit_button("Open", type="primary", on_click=_take_typed_key)
        if tried:
            st.error("That key is not right.")
    elif not _has_login():
        st.info("This server is not shared. To let others in, its owner starts it with `shapewright app --share`.")


def _take_typed_key() -> None:
    st.session_state.update(access_key=st.session_state.typed_key.strip(), old_key=False)


def _credential() -> gate.Credential:
    if st.user.get("is_logged_in"):
        return st.user.to_dict()
    if "access_key" not in st.session_state:
        linked = st.query_params.get("key", "")
        valid = gate.role_of(linked) is not None
        st.session_state.update(access_key=linked if valid else _cookie("key"), old_key=bool(linked) and not valid)
    return st.session_state.access_key


def _browser_id() -> str:
    """A client without cookies counts as a browser with one tab."""
    return _cookie("browser") or st.session_state.setdefault("visitor", new_id())


def _browser() -> gate.Browser:
    return gate.browsers.setdefault(_browser_id(), gate.Browser())


def _has_login() -> bool:
    return "is_logged_in" in st.user


def _cookie(name: str) -> str:
    return unquote(str(st.context.cookies.get(gate.cookie_name(name), "")))


def _cookies(page: str, admitted: bool) -> list[str]:
    """A typed key is kept for reloads and links. A login returns to the first page, so its link is kept meanwhile."""
    wanted = {}
    if admitted and isinstance(key := _credential(), str) and key != _cookie("key"):
        wanted["key"] = key, gate.KEY_SECONDS
    if _has_login():
        wanted["back"] = ("", 0) if admitted else (f"{page}?{urlencode(link.values())}", 600)
    return [f"{gate.cookie_name(name)}={quote(text, '')}; max-age={age}" for name, (text, age) in wanted.items()]
