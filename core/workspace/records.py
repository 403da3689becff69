"""What a workspace stores, with one small file for each record. Field names are part of the stored format."""

import io
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

from ..base import storage
from ..base.errors import ShapewrightError
from ..data.dataset import Calibration, Problem

VERSION = 1
# For each kind of record, the steps from one version to the next. Old files are brought up to date as they are read.
MIGRATIONS: dict[str, dict[int, storage.Migration]] = {}

# On Windows a file cannot be opened at the moment when another process replaces it. These are the pauses, in seconds.
_READ_RETRIES = (0.005, 0.02, 0.1)


class Conflict(ShapewrightError):
    """Someone else changed the same thing first."""


class Damaged(ShapewrightError):
    """A stored file can be opened, but does not hold what was written to it."""


def new_id() -> str:
    return secrets.token_hex(5)


@dataclass(frozen=True, kw_only=True)
class Entry:
    """Anything that has a name and can go in the bin."""

    name: str
    id: str = field(default_factory=new_id)
    created: float = field(default_factory=time.time)
    deleted: bool = False


@dataclass(frozen=True, kw_only=True)
class ProjectEntry(Entry):
    notes: str = ""


@dataclass(frozen=True)
class StoredObject:
    label: str
    box: tuple[float, ...]  # x0, y0, x1, y1
    polygons: tuple[tuple[float, ...], ...]  # x, y, x, y, ...
    ignore: bool
    landmarks: tuple[float | None, ...] | None = None  # x, y, x, y, ...; None where one is missing
    name: str = ""
    guess: tuple[tuple[float, ...], ...] = ()  # as `polygons`


@dataclass(frozen=True)
class StoredPhoto:
    file_name: str
    file: str  # the digest of its bytes, and a suffix
    width: int
    height: int
    objects: tuple[StoredObject, ...]
    labelled: bool
    split: str
    partial: bool = False
    calibration: Calibration | None = None
    image_id: int | None = None
    folder: str = ""
    unchecked: bool = False


@dataclass(frozen=True)
class Listing:
    """The photos of a data set as it was added. A listing never changes, and its file is named by its digest."""

    photos: tuple[StoredPhoto, ...]
    problems: tuple[Problem, ...]
    classes: dict[str, int] = field(default_factory=dict)
    landmark_names: dict[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class DataEntry(Entry):
    listing: str
    photo_count: int
    # These are the photos edited since, by their index in the listing, so an edit is cheap in a data set of any size.
    edits: dict[str, StoredPhoto] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Run(Entry):
    data: DataEntry  # the data set as it was when the run trained
    settings: dict[str, Any]  # all of them, since a later release may have other defaults
    seed: int
    versions: dict[str, str]
    metrics: dict[str, Any]  # as `evaluate --json` prints them; no scores if no photo was held out
    scored_on: str  # "validation", "test" or ""
    scored_photos: tuple[int, ...]  # their indices in the data set
    train_seconds: float  # what this run cost, given the stages that it could reuse
    detect_seconds: float  # processor time for each photo
    model: tuple[str, ...] = ()  # the digests of the chunks of its file
    problem: str = ""  # why a point of a sweep could not be trained; such a run has no model
    author: str = ""
    sweep: str = ""
    varied: tuple[str, ...] = ()  # the settings that its sweep varied

    @property
    def notes(self) -> list[str]:
        """These sentences say what the scores leave out."""
        return self.metrics.get("notes", [])

    def score(self, metric: str, label: str | None = None) -> float | None:
        """Return the score of one class, or the mean over classes if `label` is None."""
        scores = self.metrics.get("mean", {}) if label is None else self.metrics.get("classes", {}).get(label, {})
        return scores.get(metric)


def write(record: object, path: Path) -> None:
    storage.save(record, path, kind=type(record).__name__, version=VERSION)


def read[R](kind: type[R], path: Path) -> R:
    """This costs one `stat` when the file has not changed, so pages may call it on every redraw."""
    for pause in _READ_RETRIES:
        with suppress(PermissionError):
            return _read_if_changed(kind, path)
        time.sleep(pause)
    raise ShapewrightError(f"Cannot read {path}: permission denied.")


def to_bytes(record: object) -> bytes:
    with io.BytesIO() as file:
        storage.dump(record, file, kind=type(record).__name__, version=VERSION)
        return file.getvalue()


def from_bytes[R](kind: type[R], data: bytes) -> R:
    return load(kind, io.BytesIO(data))


def load[R](kind: type[R], source: Path | BinaryIO) -> R:
    name = kind.__name__
    return storage.load(kind, source, kind=name, version=VERSION, migrations=MIGRATIONS.get(name, {}))


def _read_if_changed[R](kind: type[R], path: Path) -> R:
    try:
        status = path.stat()
        return _read(kind, path, (status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size))  # type: ignore[arg-type]
    except PermissionError:
        raise
    except OSError as error:
        raise ShapewrightError(f"Cannot read {path}: {error.strerror}.") from error


@lru_cache(maxsize=8192)
def _read[R](kind: type[R], path: Path, _stamp: object) -> R:
    # The file is closed before it is parsed, because Windows cannot replace a file while it is open.
    file = io.BytesIO(path.read_bytes())
    file.name = path.name
    try:
        return load(kind, file)
    except ShapewrightError as error:
        # The storage module gives a cause only for damage. A record from a newer release has none.
        raise (Damaged if error.__cause__ else ShapewrightError)(str(error)) from error
