"""The gate before every page. On the server's own machine it stands open; for anyone else it needs a key or a login."""

import json
import os

import streamlit as st

from core.base.digest import digest
from core.base.text import markdown_text
from core.workspace.roles import Role, read_keys, role_of_key, role_of_user
from core.workspace.store import default_root

_COOKIE_DAYS = 30


def locked() -> bool:
    """True when sharing, and also for a visitor who came from elsewhere to a server that was not meant to share."""
    proxied = any(header in st.context.headers for header in ("Forwarded", "X-Forwarded-For", "X-Real-Ip"))
    return bool(os.environ.get("SHAPEWRIGHT_SHARE")) or proxied or isinstance(st.context.ip_address, str)


def role() -> Role | None:
    if not locked():
        return "editor"
    if st.user.get("is_logged_in"):
        return role_of_user(st.user.to_dict(), st.secrets.get("shapewright", {}))
    return role_of_key(_key(), read_keys(default_root()))


def author() -> str:
    """Whom to name beside a run or a job. A key names nobody."""
    return str(st.user.get("name") or st.user.get("email") or "")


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


def remember() -> None:
    """Keep a good key in a cookie, so that reloads and links work, and drop any other."""
    if locked():
        key = _key() if role() else ""
        cookie = f"{_cookie_name()}={key}; max-age={_COOKIE_DAYS * 86400 if key else 0}; path=/; samesite=lax"
        script = f"document.cookie = {json.dumps(cookie)} + (location.protocol == 'https:' ? '; secure' : '')"
        if not st.user.get("is_logged_in"):
            st.container(key="unseen-cookie").html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def sign_out() -> None:
    if st.user.get("is_logged_in"):
        st.logout()
    st.session_state.access_key = ""


def _ways_in() -> None:
    has_login = st.secrets.load_if_toml_exists() and "auth" in st.secrets
    if st.user.get("is_logged_in"):
        st.warning(f"{markdown_text(st.user.get('email'))} is not listed as an editor or a viewer here.")
        st.button("Sign out", on_click=sign_out)
    elif has_login:
        st.button("Sign in", type="primary", on_click=st.login)
    if st.user.get("is_logged_in"):
        return
    if read_keys(default_root()):
        with st.form("sign-in"):
            st.text_input("Access key", type="password", key="typed_key", help="Ask whoever runs this server.")
            tried = st.form_submit_button("Open", type="primary", on_click=_take_typed_key)
        if tried:
            st.error("That key is not right.")
    elif not has_login:
        st.info("This server is not shared. To let others in, its owner starts it with `shapewright app --share`.")


def _take_typed_key() -> None:
    st.session_state.access_key = st.session_state.typed_key.strip()


def _key() -> str:
    if "access_key" not in st.session_state:
        st.session_state.access_key = st.query_params.get("key") or str(st.context.cookies.get(_cookie_name(), ""))
    return st.session_state.access_key


def _cookie_name() -> str:
    """Cookies ignore the port, so each workspace on a machine has its own."""
    return f"shapewright_{digest(str(default_root()))[:8]}"
