"""Where stage results are kept between runs."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any, Protocol

import numpy as np


class Cache(Protocol):
    def fetch[T](self, key: str, kind: type[T], compute: Callable[[], T]) -> T:
        """The result under `key`, computed if missing. `kind` is a dataclass that `storage` can write."""


class MemoryCache:
    """Keeps the most recently used results up to a size. Threads that want one key share one computation."""

    def __init__(self, max_bytes: int = 400 << 20) -> None:
        self._max_bytes = max_bytes
        self._bytes = 0
        self._entries: OrderedDict[str, tuple[Any, int]] = OrderedDict()
        self._computing: dict[str, threading.Lock] = {}
        self._lock = threading.Lock()

    def fetch[T](self, key: str, kind: type[T], compute: Callable[[], T]) -> T:
        with self._lock:
            turn = self._computing.setdefault(key, threading.Lock())
        with turn:
            try:
                with self._lock:
                    if key in self._entries:
                        self._entries.move_to_end(key)
                        return self._entries[key][0]
                result = compute()
                self._keep(key, result)
                return result
            finally:
                with self._lock:
                    self._computing.pop(key, None)

    def _keep(self, key: str, result: object) -> None:
        size = 500 + size_of(result)
        with self._lock:
            self._bytes += size - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = result, size
            while self._bytes > self._max_bytes and len(self._entries) > 1:
                self._bytes -= self._entries.popitem(last=False)[1][1]


def size_of(item: object) -> int:
    """Roughly the bytes that a result holds."""
    if isinstance(item, np.ndarray):
        return item.nbytes
    if isinstance(item, str | bytes):
        return len(item)
    if is_dataclass(item):
        return sum(size_of(getattr(item, field.name)) for field in fields(item))
    if isinstance(item, dict | list | tuple):
        return sum(map(size_of, item.values() if isinstance(item, dict) else item))
    if hasattr(item, "to_plotly_json"):  # pages keep figures here, and a figure's objects outweigh its data
        return 200_000 + size_of(item.to_plotly_json())
    return 8
