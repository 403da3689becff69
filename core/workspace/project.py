"""One project: a folder of data sets, runs and models.

A record is written last, after every file that it names, and by one rename. So a kill or a full disk at any moment
leaves at worst some files that nothing names, which emptying the bin removes.
"""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from ..base.digest import digest
from ..base.errors import ShapewrightError
from ..base.progress import Progress, quiet
from ..base.storage import replacing
from ..data.dataset import Dataset
from . import listings, pieces, records
from .photos import bring_in
from .records import Conflict, DataEntry, Entry, Listing, ProjectEntry, Run

E = TypeVar("E", bound=Entry)

ID = r"[0-9a-f]{10,32}"
MAX_NAME = 120
MAX_EDITS = 200  # beyond which they are folded into a new listing
_FOLDERS: dict[type, str] = {DataEntry: "data", Run: "runs"}


@contextmanager
def holding(path: Path) -> Iterator[None]:
    """A lock among threads and processes. The system frees it if its holder is killed."""
    try:
        lock = FileLock(path).acquire(poll_interval=0.01)
    except OSError as error:
        raise ShapewrightError(f"Cannot write in {path.parent}: {error.strerror}.") from error
    with lock:
        yield


def checked_name(name: str) -> str:
    if not name.strip():
        raise ShapewrightError("Give it a name.")
    return " ".join(name.split())[:MAX_NAME]


def checked_id(text: str) -> str:
    """Ids come from links and imported files, and become paths."""
    if not re.fullmatch(ID, text):
        raise ShapewrightError(f"{text[:40]!r} is not the id of anything in this workspace.")
    return text


@dataclass(frozen=True)
class Project:
    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def entry(self) -> ProjectEntry:
        return self.get(ProjectEntry, self.id)

    def path(self, kind: type[Entry], id: str) -> Path:
        return self.folder / (f"{_FOLDERS[kind]}/{checked_id(id)}.zip" if kind in _FOLDERS else "project.zip")

    def get(self, kind: type[E], id: str) -> E:
        return records.read(kind, self.path(kind, id))

    def entries(self, kind: type[E], *, deleted: bool = False) -> list[E]:
        """The data sets or the runs, oldest first. One damaged file hides only itself."""
        found = []
        for path in (self.folder / _FOLDERS[kind]).glob("*.zip"):
            with suppress(ShapewrightError):
                found.append(records.read(kind, path))
        return sorted((entry for entry in found if entry.deleted == deleted), key=lambda entry: entry.created)

    def change(self, seen: E, **changes: Any) -> E:
        """Rename, annotate, delete or restore, unless someone changed the same field after `seen` was read."""
        if "name" in changes:
            changes["name"] = checked_name(changes["name"])
        with self.editing():
            now = self.get(type(seen), seen.id)
            for name, value in changes.items():
                if getattr(now, name) not in (getattr(seen, name), value):
                    raise Conflict(f"Someone else has just changed the {name} of “{seen.name}”. Yours was not saved.")
            now = replace(now, **changes)
            records.write(now, self.path(type(now), now.id))
        return now

    def add_dataset(
        self, dataset: Dataset, name: str, progress: Progress = quiet, scratch: Path | None = None
    ) -> DataEntry:
        """Copy the photos in. Adding the same photos and boxes again gives the data set that is already there.

        `scratch` is a folder that the caller will only remove, whose files need no copy.
        """
        name = checked_name(name)
        with self.adding():
            key = self._store(dataset, progress, scratch)
            entries = self.entries(DataEntry)
            if same := [entry for entry in entries if entry.listing == key and not entry.edits]:
                return same[0]
            entry = DataEntry(name=unused_name(name, entries), listing=key, photo_count=len(dataset.photos))
            records.write(entry, self.path(DataEntry, entry.id))
        return entry

    def dataset(self, entry: DataEntry) -> Dataset:
        """The same object for as long as the data set is unchanged."""
        return _dataset(self, entry.listing, tuple(entry.edits.items()))

    def update_dataset(self, id: str, change: Callable[[Dataset], Dataset]) -> DataEntry:
        """Apply `change` to the latest version, under the lock, so that two editors' changes both count."""
        with self.editing():
            entry = self.get(DataEntry, id)
            if entry.deleted:
                raise Conflict(f"Someone has put “{entry.name}” in the bin. Restore it on the Projects page.")
            old = self.dataset(entry)
            new = change(old)
            moved = {str(i): b for i, (a, b) in enumerate(zip(old.photos, new.photos, strict=False)) if a is not b}
            alike = len(new.photos) == len(old.photos) and new.problems == old.problems
            if alike and len(moved) + len(entry.edits) <= MAX_EDITS:
                bring_in(list(moved.values()), self.folder / "photos")
                edits = {place: listings.to_stored(photo) for place, photo in moved.items()}
                updated = replace(entry, edits=entry.edits | edits)
            else:
                updated = replace(entry, listing=self._store(new), photo_count=len(new.photos), edits={})
            if len(new.photos) < len(old.photos):
                earlier = replace(entry, id=records.new_id(), name=f"{entry.name}, with all photos", deleted=True)
                records.write(earlier, self.path(DataEntry, earlier.id))
            records.write(updated, self.path(DataEntry, id))
        return updated

    def add_run(self, run: Run, model_file: bytes = b"") -> Run:
        parts = pieces.cut(model_file) if model_file else []
        run = replace(run, model=tuple(key for key, _ in parts))
        with self.adding():
            if not self.listing_path(run.data.listing).exists():
                raise ShapewrightError(f"The data set “{run.data.name}” was removed for good while this run trained.")
            for key, piece in parts:
                if not self._piece_path(key).exists():
                    with replacing(self._piece_path(key)) as file:
                        file.write(piece)
            records.write(run, self.path(Run, run.id))
        return run

    def model_file(self, run: Run) -> io.BytesIO:
        """As `save_model` wrote it."""
        try:
            return io.BytesIO(b"".join(self._piece_path(key).read_bytes() for key in run.model))
        except OSError as error:
            raise ShapewrightError(f"Cannot read the model of “{run.name}”: {error.strerror}.") from error

    def listing_path(self, key: str) -> Path:
        return self.folder / "listings" / f"{checked_id(key)}.zip"

    def files(self, *, with_bin: bool) -> set[Path]:
        """Every file that a record needs. Raises if one of the records is damaged."""
        needed, versions = {self.path(ProjectEntry, self.id)}, []
        for kind, name in _FOLDERS.items():
            for path in (self.folder / name).glob("*.zip"):
                entry: DataEntry | Run = records.read(kind, path)
                if with_bin or not entry.deleted:
                    needed.add(path)
                    needed.update(map(self._piece_path, entry.model if isinstance(entry, Run) else ()))
                    versions.append(entry.data if isinstance(entry, Run) else entry)
        for key in {data.listing for data in versions}:
            needed |= {self.listing_path(key), *(photo.source for photo in _listed(self, key).photos)}
        edited = {photo for data in versions for photo in data.edits.values()}
        return needed | {listings.from_stored(photo, self.folder / "photos").source for photo in edited}

    def size(self) -> int:
        """Roughly, in bytes. It changes only when `stamp` does."""
        return sum(path.stat().st_size for path in self.folder.glob("*/[!.]*"))

    def stamp(self) -> str:
        return digest([(str(path), path.stat().st_mtime_ns) for path in sorted(self.folder.glob("*/"))])

    def empty_bin(self, seen: Iterable[Entry]) -> None:
        """Remove for good those of `seen` that are still in the bin, then every file that nothing needs."""
        with self.adding(), self.editing():
            for entry in seen:
                path = self.path(type(entry), entry.id)
                if path.exists() and self.get(type(entry), entry.id).deleted:
                    path.unlink()
            for path in set(self.folder.glob("*/*")) - self.files(with_bin=True):
                path.unlink()

    def adding(self) -> AbstractContextManager[None]:
        """Held while files exist that no record names yet. Apart from the edit lock, so a long copy stalls no edit."""
        return self._lock(".add.lock")

    def editing(self) -> AbstractContextManager[None]:
        return self._lock(".edit.lock")

    def _piece_path(self, key: str) -> Path:
        return self.folder / "models" / f"{checked_id(key)}.part"

    def _lock(self, name: str) -> AbstractContextManager[None]:
        if not self.path(ProjectEntry, self.id).exists():
            raise ShapewrightError("The project was removed for good.")
        return holding(self.folder / name)

    def _store(self, dataset: Dataset, progress: Progress = quiet, scratch: Path | None = None) -> str:
        bring_in(dataset.photos, self.folder / "photos", progress, scratch)
        listing = listings.to_listing(dataset)
        key = digest(listing)
        if not self.listing_path(key).exists():
            records.write(listing, self.listing_path(key))
        return key


def unused_name(name: str, taken: Iterable[Entry]) -> str:
    names = {entry.name for entry in taken}
    return next(n for n in (name, *(f"{name} ({i + 2})" for i in range(len(names)))) if n not in names)


@lru_cache(maxsize=8)
def _listed(project: Project, key: str) -> Dataset:
    return listings.from_listing(records.load(Listing, project.listing_path(key)), project.folder / "photos")


@lru_cache(maxsize=32)
def _dataset(project: Project, key: str, edits: tuple[Any, ...]) -> Dataset:
    listed = _listed(project, key)
    photos = list(listed.photos)
    for place, stored in edits:
        photos[int(place)] = listings.from_stored(stored, project.folder / "photos")
    return replace(listed, photos=tuple(photos))
