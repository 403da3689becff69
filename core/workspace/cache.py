"""Stage results kept on disk, where the app, its jobs and the command line all find them."""

import os
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from shutil import disk_usage

from ..base import storage
from ..base.cache import MemoryCache
from ..base.digest import digest
from ..base.errors import ShapewrightError
from . import ready
from .versions import versions

# The cache stops writing before it takes the room that projects need.
RESERVE_BYTES = 200 << 20


class DiskCache:
    """Keeps the most recently used results up to a size. A result that cannot be read or written is only recomputed."""

    def __init__(self, folder: Path, max_bytes: int | None = None) -> None:
        self._folder = folder
        self._max_bytes = max_bytes or _stated_limit()
        self._unchecked = self._max_bytes  # bytes written since the folder was last measured
        self._lock = threading.Lock()

    def fetch[T](self, key: str, kind: type[T], compute: Callable[[], T]) -> T:
        path = self._path(key)
        with suppress(ShapewrightError, OSError):
            os.utime(path)
            return storage.load(kind, path, kind=kind.__name__, version=1)
        result = compute()
        with suppress(OSError):
            self._write(result, kind.__name__, path)
        return result

    def _path(self, key: str) -> Path:
        return self._folder / f"{digest(key, versions())}.zip"

    def _write(self, result: object, kind: str, path: Path) -> None:
        self._folder.mkdir(exist_ok=True)
        if disk_usage(self._folder).free < RESERVE_BYTES:
            return
        # Not `storage.replacing`: its wait for the disk is slow, and a zip's checksums catch a torn file here.
        temporary = path.with_name(f"{uuid.uuid4().hex}.tmp")
        try:
            with temporary.open("wb") as file:
                storage.dump(result, file, kind=kind, version=1)
                size = file.tell()
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
        with self._lock:
            self._unchecked += size
            if self._unchecked >= self._max_bytes // 20:
                self._unchecked = 0
                self._trim()

    def _trim(self) -> None:
        """Down to four fifths, which leaves room for what other processes write before they next measure."""
        files = []
        for entry in os.scandir(self._folder):
            with suppress(FileNotFoundError):
                files.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
        total = 0
        for _, size, path in sorted(files, reverse=True):
            total += size
            if total > 0.8 * self._max_bytes:
                Path(path).unlink(missing_ok=True)


class LayeredCache:
    """Memory, over the results that come with the app, over disk."""

    def __init__(self, disk: DiskCache, max_bytes: int = 400 << 20) -> None:
        self.memory = MemoryCache(max_bytes)
        self._disk = disk

    def fetch[T](self, key: str, kind: type[T], compute: Callable[[], T]) -> T:
        return self.fetch_unsaved(key, kind, lambda: self._disk.fetch(key, kind, compute))

    def fetch_unsaved[T](self, key: str, kind: type[T], compute: Callable[[], T]) -> T:
        """For what must not go to disk, or is quick to make from what does."""
        return self.memory.fetch(key, kind, lambda: ready.fetch(key, kind, compute))


def _stated_limit() -> int:
    text = os.environ.get("SHAPEWRIGHT_CACHE_MB", "4000")
    if not text.isdecimal():
        raise ShapewrightError(f"SHAPEWRIGHT_CACHE_MB must be a whole number, not {text!r}.")
    return int(text) << 20
