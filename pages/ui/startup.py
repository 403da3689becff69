"""What a server does as it starts: it imports slow modules, resumes waiting jobs and learns the samples."""

import importlib
import os
import queue
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import streamlit as st
from streamlit import cli_util
from streamlit.web.server import server_util

from core.base.errors import ShapewrightError

from . import gate, server

_PATIENCE = 10  # seconds that the warm-up waits for a first visitor, and then for their page

_importing = threading.Lock()
_first_page: queue.Queue[threading.Thread] = queue.Queue(maxsize=1)


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    threading.Thread(target=_warm, name="warm-up", daemon=True).start()
    if not st.get_option("server.headless"):  # Streamlit itself opens a browser only for a plain script.
        cli_util.open_browser(server_util.get_url(server_util.get_display_address(st.get_option("server.address"))))
    yield
    for browser in list(gate.browsers.values()):
        browser.sign_out()  # This deletes its uploads.


def before_page() -> None:
    """Wait for the slow imports, because Plotly fails on a pandas that another thread has half imported."""
    with suppress(queue.Full):
        _first_page.put_nowait(threading.current_thread())
    _import_slow_modules()


def _import_slow_modules() -> None:
    """Every page needs them. The warm-up imports them while the first browser is still loading Streamlit's script."""
    with _importing:
        for name in ("pandas", "core.pipeline.train"):
            importlib.import_module(name)


def _warm() -> None:
    # Pages report these faults themselves. A RuntimeError means that the server is stopping.
    with suppress(ShapewrightError, RuntimeError):
        _import_slow_modules()
        server.workspace().jobs.dispatch()
        if os.environ.get("SHAPEWRIGHT_WARM_UP") == "0":
            return
        # Learning would hold up the first picture, so it waits for the first page, whose thread ends once it is drawn.
        with suppress(queue.Empty):
            _first_page.get(timeout=_PATIENCE).join(_PATIENCE)
        from .warming import learn_samples  # This module is slow to import.

        learn_samples()
