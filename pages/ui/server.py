"""What all sessions of one server share."""

import gc
import importlib
import os
import queue
import sys
import threading
from contextlib import suppress
from pathlib import Path

from streamlit import net_util

from core.base.errors import ShapewrightError
from core.workspace.cache import LayeredCache
from core.workspace.store import Workspace, default_root

# Streamlit would ask an outside service for this machine's address when a page of another origin tries to connect.
net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]

# While one thread computes, another waits this long for the interpreter after each read or write. The default is 5 ms.
sys.setswitchinterval(0.001)
# Imports and figures make many objects and little garbage. At the default of 700, collecting takes a tenth of the time.
gc.set_threshold(20_000)

_PATIENCE = 10  # seconds that the warm-up waits for a first visitor, and then for their page

_opened: dict[Path, tuple[Workspace, LayeredCache]] = {}
_opening, _cold, _importing = threading.Lock(), threading.Lock(), threading.Lock()
_first_page: queue.Queue[threading.Thread] = queue.Queue(maxsize=1)


def workspace() -> Workspace:
    return _open(default_root())[0]


def cache() -> LayeredCache:
    return _open(default_root())[1]


def cluster() -> str:
    return os.environ.get("SHAPEWRIGHT_CLUSTER", "")


def warm_up() -> None:
    """Called at the start and by every page. Once a server, it resumes the waiting jobs and learns the samples."""
    if _cold.acquire(blocking=False):
        threading.Thread(target=_warm, name="warm-up", daemon=True).start()
    if threading.current_thread() is not threading.main_thread():
        with suppress(queue.Full):
            _first_page.put_nowait(threading.current_thread())
        # Plotly trips over a pandas that another thread has half imported, so no page may draw before this returns.
        _import_slow_modules()


def _import_slow_modules() -> None:
    """Every page needs them. The warm-up imports them while the first browser is still loading Streamlit's script."""
    with _importing:
        for name in ("pandas", "core.pipeline.train"):
            importlib.import_module(name)


def _warm() -> None:
    # Pages report these faults themselves; a RuntimeError means that the server is stopping.
    with suppress(ShapewrightError, RuntimeError):
        _import_slow_modules()
        workspace().jobs.dispatch()
        # Learning would hold up the first picture, so it waits for the first page, whose thread ends once it is drawn.
        with suppress(queue.Empty):
            _first_page.get(timeout=_PATIENCE).join(_PATIENCE)
        from .warming import learn_samples  # slow to import, and it imports this module

        learn_samples()


def _open(root: Path) -> tuple[Workspace, LayeredCache]:
    with _opening:
        if root not in _opened:
            opened = Workspace(root)
            _opened[root] = opened, LayeredCache(opened.cache)
        return _opened[root]
