"""The gate before every page. On the server's own machine it stands open; for anyone else it needs a key or a login."""

import os
import tempfile
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode

import streamlit as st

from core.base.digest import digest
from core.base.text import markdown_text
from core.workspace.records import new_id
from core.workspace.roles import Role, read_keys, role_of_key, role_of_user
from core.workspace.store import default_root

from . import link

_COOKIE_DAYS = 30


def locked() -> bool:
    """True when sharing, and also for a visitor who came from elsewhere to a server that was not meant to share."""
    if "locked" not in st.session_state:
        st.session_state.locked = _exposed()
    return st.session_state.locked


def _exposed() -> bool:
    return (
        bool(os.environ.get("SHAPEWRIGHT_SHARE"))
        or st.get_option("server.address") not in (None, "127.0.0.1", "localhost", "::1")
        or isinstance(st.context.ip_address, str)
        or any(header in st.context.headers for header in ("Forwarded", "X-Forwarded-For", "X-Real-Ip"))
    )


def role() -> Role | None:
    if not locked():
        return "editor"
    if st.user.get("is_logged_in"):
        return role_of_user(st.user.to_dict(), st.secrets.get("shapewright", {}))
    return role_of_key(_key(), read_keys(default_root()))


def author() -> str:
    """Whom to name beside a run or a job. A key names nobody."""
    return str(st.user.get("name") or st.user.get("email") or "")


def owner() -> str:
    """Tells visitors apart in the queue."""
    return digest(st.user.get("email") or st.session_state.setdefault("visitor", new_id()))


def private_folder() -> Path:
    """A temporary folder for this session's uploads."""
    if "folder" not in st.session_state:
        st.session_state.folder = tempfile.TemporaryDirectory(prefix="shapewright-uploads-")
    return Path(st.session_state.folder.name)


def require() -> None:
    """Show only the way in, unless the visitor has a role."""
    if "key" in st.query_params:
        _key()
        del st.query_params["key"]
    if role() is not None:
        return
    _, middle, _ = st.columns([1, 2, 1])
    with middle:
        st.title("Shapewright", anchor=False)
        _ways_in()
    st.stop()


def remember(page: str) -> None:
    """Keep a good key in a cookie, so that reloads and links work, and drop any other.

    A login always comes back to the first page, so the link that led to it waits in a cookie too.
    """
    if locked():
        admitted = role() is not None
        key = _key() if admitted and not st.user.get("is_logged_in") else ""
        back = f"{page}?{urlencode(link.values())}" if _has_login() and not admitted else ""
        script = _cookie("key", key, _COOKIE_DAYS * 86400) + _cookie("back", back, 600)
        st.container(key="unseen-cookie").html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def resume() -> str:
    """Just after a login, restore the link that led to it and give its page."""
    if not st.user.get("is_logged_in") or "resumed" in st.session_state:
        return ""
    st.session_state.resumed = True
    page, _, query = unquote(st.context.cookies.get(_cookie_name("back"), "")).partition("?")
    link.values().update(parse_qsl(query))
    return page


def sign_out() -> None:
    if st.user.get("is_logged_in"):
        st.logout()
    st.session_state.access_key = ""


def _ways_in() -> None:
    if st.user.get("is_logged_in"):
        st.warning(f"{markdown_text(st.user.get('email'))} is not listed as an editor or a viewer here.")
        st.button("Sign out", on_click=sign_out)
        return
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
    st.session_state.access_key = st.session_state.typed_key.strip()


def _key() -> str:
    if "access_key" not in st.session_state:
        st.session_state.access_key = st.query_params.get("key") or str(st.context.cookies.get(_cookie_name("key"), ""))
    return st.session_state.access_key


def _has_login() -> bool:
    return "is_logged_in" in st.user


def _cookie(name: str, value: str, seconds: int) -> str:
    """The script that sets it, or for an empty value removes it."""
    cookie = f"{_cookie_name(name)}={quote(value, safe='')}; max-age={seconds if value else 0}; path=/; samesite=lax"
    return f"document.cookie = '{cookie}' + (location.protocol == 'https:' ? '; secure' : '');"


def _cookie_name(name: str) -> str:
    """Cookies ignore the port, so each workspace on a machine has its own."""
    return f"shapewright_{name}_{digest(str(default_root()))[:8]}"
