"""Content digests, the keys of every cache."""

import hashlib
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np


def digest(*parts: object) -> str:
    """A hash of numbers, text, bytes, whole arrays, and dataclasses, sequences and dictionaries of them."""
    state = hashlib.sha256()
    _feed(state, parts)
    return state.hexdigest()[:32]


def _feed(state: Any, item: object) -> None:
    if isinstance(item, np.ndarray):
        state.update(f"{item.dtype}{item.shape}".encode())
        state.update(item.tobytes())
    elif isinstance(item, bytes):
        state.update(b"%d:%b" % (len(item), item))
    elif is_dataclass(item):
        _feed(state, [getattr(item, field.name) for field in fields(item)])
    elif isinstance(item, dict):
        _feed(state, list(item.items()))
    elif isinstance(item, list | tuple):
        state.update(b"[%d" % len(item))
        for part in item:
            _feed(state, part)
    else:
        state.update(f"{item.item() if isinstance(item, np.generic) else item!r};".encode())
