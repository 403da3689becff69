"""What all sessions of one server share."""

import functools

from core.workspace.cache import LayeredCache
from core.workspace.store import Workspace, default_root


def workspace() -> Workspace:
    return _open(default_root())[0]


def cache() -> LayeredCache:
    return _open(default_root())[1]


def warm_up() -> None:
    """Nothing to warm until the pipeline lands."""


@functools.cache
def _open(root: object) -> tuple[Workspace, LayeredCache]:
    opened = Workspace(str(root))
    return opened, LayeredCache(opened.cache)
