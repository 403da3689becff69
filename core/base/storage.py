"""Frozen dataclasses of arrays, stored as one zip of versioned JSON and NPY members. No pickle."""

import json
import os
import time
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, get_origin

import cattrs
import numpy as np

from .errors import ShapewrightError

# Takes the stored tree of one version and gives that of the next.
Migration = Callable[[Any], Any]

MAX_UNPACKED_BYTES = 4 << 30
_INDEX = "index.json"
_ARRAY = "__array__"

_converter = cattrs.Converter()
_converter.register_structure_hook_func(lambda kind: np.ndarray in (kind, get_origin(kind)), lambda a, _: np.asarray(a))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on disk."""
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _rename(temporary, path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise ShapewrightError(f"Cannot write {path}: {error.strerror or error}.") from error


def _rename(source: Path, target: Path) -> None:
    """Windows refuses while a reader or a virus scanner has the target open, so this tries for two seconds."""
    for _ in range(100):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(0.02)
    source.replace(target)


def dump(value: object, file: BinaryIO, *, kind: str, version: int) -> None:
    """Write `value`. Equal values give equal bytes."""
    arrays: list[np.ndarray] = []

    def set_aside(item: Any) -> Any:
        if isinstance(item, np.generic):
            return item.item()
        if not isinstance(item, np.ndarray):
            raise TypeError(f"{type(item).__name__} cannot be stored")
        arrays.append(item)
        return {_ARRAY: len(arrays) - 1}

    index = json.dumps({"kind": kind, "version": version, "value": _converter.unstructure(value)}, default=set_aside)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_INDEX), index)
        for number, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def save(value: object, path: Path, *, kind: str, version: int) -> None:
    with replacing(path) as file:
        dump(value, file, kind=kind, version=version)


def is_stored(path: Path) -> bool:
    """Whether `save` wrote this file."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist()[:2] == [_INDEX, "0.npy"]
    except _DAMAGE:
        return False


def load[T](
    shape: type[T], source: str | Path | BinaryIO, *, kind: str, version: int, migrations: Mapping[int, Migration] = {}
) -> T:
    """Read what `save` wrote. `migrations[n]` brings a tree of version n to n + 1."""
    source = Path(source) if isinstance(source, str) else source
    name = Path(getattr(source, "name", "The file")).name
    try:
        with zipfile.ZipFile(source) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ShapewrightError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB.")

            def fetch(node: dict[str, Any]) -> Any:
                if not isinstance(node.get(_ARRAY), int):
                    return node
                with archive.open(f"{node[_ARRAY]}.npy") as member:
                    return np.lib.format.read_array(member, allow_pickle=False)

            index = json.loads(archive.read(_INDEX), object_hook=fetch)
        if index["kind"] != kind:
            raise ShapewrightError(f"{name} holds a {index['kind']}, not a {kind}.")
        if index["version"] > version:
            raise ShapewrightError(f"{name} was made by a newer Shapewright. Upgrade to open it.")
        tree = index["value"]
        for old in range(index["version"], version):
            tree = migrations[old](tree)
        return _converter.structure(tree, shape)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise ShapewrightError(f"Cannot read {source}: {error.strerror}.") from error
    except _DAMAGE as error:
        raise ShapewrightError(f"{name} is damaged or is not a Shapewright {kind}.") from error


_DAMAGE = (
    zipfile.BadZipFile, zlib.error, cattrs.BaseValidationError, OSError, EOFError, LookupError, TypeError, ValueError,
    AttributeError, RuntimeError, MemoryError,
)  # fmt: skip
