"""What all sessions of one server share."""

import gc
import os
import sys
import threading
from pathlib import Path

from streamlit import net_util

from core.neural.weights import download_only_on_request
from core.workspace.cache import LayeredCache
from core.workspace.store import Workspace, default_root

# Streamlit would ask an outside service for this machine's address when a page of another origin tries to connect.
net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]

# While one thread computes, another waits this long for the interpreter after each read or write. The default is 5 ms.
sys.setswitchinterval(0.001)
# Imports and figures make many objects and little garbage. At the default of 700, collecting takes a tenth of the time.
gc.set_threshold(20_000)

# A viewer's link or model file may ask for the pretrained networks, and must not start a download.
download_only_on_request()

_opened: dict[Path, tuple[Workspace, LayeredCache]] = {}
_opening = threading.Lock()


def workspace() -> Workspace:
    return _open(default_root())[0]


def cache() -> LayeredCache:
    return _open(default_root())[1]


def cluster() -> str:
    return os.environ.get("SHAPEWRIGHT_CLUSTER", "")


def _open(root: Path) -> tuple[Workspace, LayeredCache]:
    with _opening:
        if root not in _opened:
            opened = Workspace(root)
            _opened[root] = opened, LayeredCache(opened.cache)
        return _opened[root]
