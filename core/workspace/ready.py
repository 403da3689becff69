"""Results on the first sample that come with the app, so that a new server's pages wait for no training or compiling.

They are filed under the digest of the source that made them. After any edit they are passed over, and computed.
"""

import io
import zipfile
from collections.abc import Callable, Mapping
from functools import cache

from ..base import storage
from ..base.digest import digest
from ..formats.samples import SAMPLE_DATA
from .versions import versions

FILE = SAMPLE_DATA / "ready.zip"


def has(key: str) -> bool:
    return _member(key) in _members()


def fetch[T](key: str, kind: type[T], compute: Callable[[], T]) -> T:
    if not has(key):
        return compute()
    with zipfile.ZipFile(FILE) as archive:
        return storage.load(kind, io.BytesIO(archive.read(_member(key))), kind="ready", version=1)


def store(results: Mapping[str, object]) -> None:
    with storage.replacing(FILE) as file, zipfile.ZipFile(file, "w") as archive:
        for key in sorted(results):
            storage.dump(results[key], packed := io.BytesIO(), kind="ready", version=1)
            archive.writestr(zipfile.ZipInfo(_member(key)), packed.getvalue(), zipfile.ZIP_DEFLATED)
    _members.cache_clear()


def _member(key: str) -> str:
    return digest(key, versions()["code"])


@cache
def _members() -> frozenset[str]:
    if not FILE.exists():
        return frozenset()
    with zipfile.ZipFile(FILE) as archive:
        return frozenset(archive.namelist())
