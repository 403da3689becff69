"""What all sessions of one server share."""

import importlib
import os
import threading
from contextlib import suppress
from pathlib import Path

from streamlit import net_util

from core.base.errors import ShapewrightError
from core.formats.samples import load_sample
from core.pipeline.detect import detect_photos
from core.pipeline.settings import Settings
from core.workspace import splits
from core.workspace.cache import LayeredCache
from core.workspace.store import Workspace, default_root

# Streamlit would ask an outside service for this machine's address when a page of another origin tries to connect.
net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]

_opened: dict[Path, tuple[Workspace, LayeredCache]] = {}
_opening, _cold = threading.Lock(), threading.Lock()


def workspace() -> Workspace:
    return _open(default_root())[0]


def cache() -> LayeredCache:
    return _open(default_root())[1]


def cluster() -> str:
    return os.environ.get("SHAPEWRIGHT_CLUSTER", "")


def warm_up() -> None:
    """Once a server: resume the waiting jobs, and learn the samples so that the first visitor finds them ready."""
    if _cold.acquire(blocking=False):
        threading.Thread(target=_warm, name="warm-up", daemon=True).start()
    # Plotly trips over a pandas that another thread has half imported, so no page may draw before this returns.
    importlib.import_module("pandas")


def _warm() -> None:
    # Pages report these faults themselves; a RuntimeError means that the server is stopping.
    with suppress(ShapewrightError, RuntimeError):
        workspace().jobs.dispatch()
        from core.mkl.settings import MklSettings
        from core.pipeline.classify_study import Study, kinds_sample

        from . import training  # which imports this module

        sample = load_sample()
        detect_photos(training.quick(splits.training(sample), Settings(), 0), sample.photos[-1:])
        study = Study(kinds_sample(), cache=cache(), memory=cache().memory)
        study.model(MklSettings())
        study.placed()
        study.trials(MklSettings())


def _open(root: Path) -> tuple[Workspace, LayeredCache]:
    with _opening:
        if root not in _opened:
            opened = Workspace(root)
            _opened[root] = opened, LayeredCache(opened.cache)
        return _opened[root]
