"""Access at the level of HTTP: which browser sent a request, and whether it may fetch downloads and photos.

Streamlit knows only sessions, one for each tab, and serves `/media/` to anyone. So each browser gets a random id in a
cookie. Its tabs share that id, which lets one sign-out end them all.
"""

import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from tempfile import TemporaryDirectory
from urllib.parse import quote
from weakref import WeakSet

import streamlit as st
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from core.base.digest import digest
from core.workspace.roles import Role, read_keys, role_of_key, role_of_user
from core.workspace.store import default_root

Credential = str | Mapping[str, object]  # an access key, or the claims of a login
KEY_SECONDS = 30 * 86400
_ID_SECONDS = 400 * 86400  # Browsers keep no cookie for longer.
_LOOPBACK = (None, "127.0.0.1", "localhost", "::1")


@dataclass
class Browser:
    credential: Credential = ""  # what it was last admitted with
    successor: str = ""  # its new id, once it has signed out
    folders: WeakSet[TemporaryDirectory] = field(default_factory=WeakSet)  # its sessions' uploads

    def sign_out(self) -> None:
        self.successor = self.successor or secrets.token_urlsafe()
        self.credential = ""
        for folder in list(self.folders):
            folder.cleanup()


browsers: dict[str, Browser] = {}  # by id; only those that have signed in or uploaded since the server started


def exposed(headers: Mapping[str, str], address: str | None) -> bool:
    """True when sharing, and also for a visitor who came from elsewhere to a server that was not meant to share."""
    return (
        bool(os.environ.get("SHAPEWRIGHT_SHARE"))
        or st.get_option("server.address") not in _LOOPBACK
        or address not in _LOOPBACK
        or any(header in headers for header in ("Forwarded", "X-Forwarded-For", "X-Real-Ip"))
    )


def role_of(credential: Credential) -> Role | None:
    """Looked up at each use, so that new keys or a new list of members take effect at once."""
    if isinstance(credential, str):
        return role_of_key(credential, read_keys(default_root()))
    return role_of_user(credential, st.secrets.get("shapewright", {}))


def signed_out(id: str) -> bool:
    return id in browsers and bool(browsers[id].successor)


def cookie_name(name: str) -> str:
    """Cookies ignore the port, so each workspace on a machine has its own names."""
    return f"shapewright_{name}_{digest(str(default_root()))[:8]}"


def url_path(*parts: str) -> str:
    """The path of one of the server's routes, which may lie under a proxy's prefix."""
    return "/" + "/".join(filter(None, (st.get_option("server.baseUrlPath").strip("/"), *parts)))


class Gate(BaseHTTPMiddleware):
    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        if not exposed(request.headers, request.client.host if request.client else None):
            return await call_next(request)
        id, path = request.cookies.get(cookie_name("browser"), ""), request.scope["path"]
        if path.startswith(url_path("media/")):
            admitted = id in browsers and not signed_out(id) and role_of(browsers[id].credential)
            response = await call_next(request) if admitted else PlainTextResponse("Sign in first.", 403)
            response.headers["Cache-Control"] = "private, no-store"
            return response
        if "text/html" not in request.headers.get("Accept", ""):
            return await call_next(request)

        if signed_out(id):
            # Streamlit's route removes a login's cookies. The id changes in the same response, so that no tab can
            # come back with the new id and the old login.
            if path != url_path("auth/logout"):
                return RedirectResponse(url_path("auth/logout"), 303)
            response, id = await call_next(request), browsers[id].successor
            response.delete_cookie(cookie_name("key"))
        elif role_of(key := request.query_params.get("key", "")):
            # A redirect keeps the key out of the tab's history, where Back would find it after a sign-out.
            query = request.url.remove_query_params("key").query
            response = RedirectResponse(f"./{quote(path.rpartition('/')[2])}{'?' * bool(query)}{query}", 303)
            response.set_cookie(cookie_name("key"), quote(key, safe=""), KEY_SECONDS, secure=_secure(request))
        else:
            response = await call_next(request)
        id = id or secrets.token_urlsafe()
        response.set_cookie(cookie_name("browser"), id, _ID_SECONDS, secure=_secure(request), httponly=True)
        return response


def _secure(request: Request) -> bool:
    return request.headers.get("X-Forwarded-Proto", request.url.scheme) == "https"
