"""One project: a folder of data sets, runs and models.

A record is written last, after every file that it names, and by one rename. A kill or a full disk at any moment
therefore leaves at worst some files that nothing names, which emptying the bin removes.
"""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..base.digest import digest
from ..base.errors import ShapewrightError
from ..base.progress import Progress, quiet
from ..base.storage import replacing
from ..data.dataset import Dataset, Photo
from . import chunks, listings, records
from .names import KIND_NAMES, checked_name, unused_name
from .photos import bring_in
from .records import Conflict, Damaged, DataEntry, Entry, Listing, ProjectEntry, Run

ID = r"[0-9a-f]{10,32}"
MAX_EDITS = 200  # More edits than this are folded into a new listing.
_MAX_EDITED_POINTS = 150_000
_FOLDERS: dict[type, str] = {DataEntry: "data", Run: "runs"}
_RECOVERED = "The file project.zip was damaged, so this project's name and notes are lost. Nothing else was in it."


@contextmanager
def holding(path: Path) -> Iterator[None]:
    """Hold a lock among threads and processes. The system frees it if its holder is killed."""
    try:
        lock = FileLock(path).acquire(poll_interval=0.01)
    except OSError as error:
        raise ShapewrightError(f"Cannot write in {path.parent}: {error.strerror}.") from error
    with lock:
        yield


def checked_id(text: str) -> str:
    """Ids come from links and imported files and become paths, so anything but hexadecimal digits is refused."""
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

    def get[E: Entry](self, kind: type[E], id: str) -> E:
        path = self.path(kind, id)
        if not path.exists():
            raise ShapewrightError(f"The {KIND_NAMES[kind].lower()} has been removed for good.")
        try:
            return records.read(kind, path)
        except Damaged:
            if kind is not ProjectEntry:
                raise
        # The project's own record holds only its name and notes, so everything else still opens without it.
        stand_in: Any = ProjectEntry(
            id=self.id, name=f"Recovered project {self.id[:4]}", notes=_RECOVERED, created=path.stat().st_mtime
        )
        return stand_in

    def entries[E: Entry](self, kind: type[E], *, deleted: bool = False) -> list[E]:
        """Return the data sets or the runs, oldest first. Those that cannot be read are listed by `damaged`."""
        found = []
        for path in (self.folder / _FOLDERS[kind]).glob("*.zip"):
            with suppress(ShapewrightError):
                found.append(records.read(kind, path))
        return sorted((entry for entry in found if entry.deleted == deleted), key=lambda entry: entry.created)

    def damaged(self) -> list[Path]:
        """Return the files of data sets and runs whose records are damaged."""
        found = []
        for kind, path in self._records():
            with suppress(ShapewrightError):
                try:
                    records.read(kind, path)
                except Damaged:
                    found.append(path)
        return found

    def require_open(self) -> None:
        """Raise an error if the project is in the bin or has been removed."""
        if (entry := self.entry).deleted:
            raise ShapewrightError(f"The project “{entry.name}” is in the bin. Restore it, or open another project.")

    def change[E: Entry](self, seen: E, **changes: Any) -> E:
        """Rename, annotate, delete or restore, unless someone changed the same field after `seen` was read.

        A project or data set that would share its name with another is given a number.
        """
        if "name" in changes:
            changes["name"] = checked_name(changes["name"])
        with self._lock(".edit.lock"):
            if not (isinstance(seen, ProjectEntry) and "deleted" in changes):
                self.require_open()
            now = self.get(type(seen), seen.id)
            for name, value in changes.items():
                if getattr(now, name) not in (getattr(seen, name), value):
                    raise Conflict(f"Someone else has just changed the {name} of “{seen.name}”. Yours was not saved.")
            now = replace(now, **changes)
            if not now.deleted:
                now = replace(now, name=unused_name(now.name, self._siblings(now)))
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
        """Return the photos and boxes. It is the same object for as long as the data set is unchanged."""
        return _dataset(self, entry.listing, tuple(entry.edits.items()))

    def live_dataset(self, id: str) -> DataEntry:
        """Return the latest version of a data set, or raise an error if it has been deleted."""
        entry = self.get(DataEntry, id)
        if entry.deleted:
            raise Conflict(f"Someone has put “{entry.name}” in the bin. Restore it on the Projects page.")
        return entry

    def update_dataset(self, id: str, change: Callable[[Dataset], Dataset]) -> DataEntry:
        """Apply `change` to the latest version, under the lock, so that two editors' changes both count."""
        with self.editing():
            entry = self.live_dataset(id)
            old = self.dataset(entry)
            new = change(old)
            moved = {str(i): b for i, (a, b) in enumerate(zip(old.photos, new.photos, strict=False)) if a is not b}
            alike = len(new.photos) == len(old.photos) and all(
                getattr(new, one.name) == getattr(old, one.name) for one in fields(Dataset) if one.name != "photos"
            )
            if alike and len(moved) + len(entry.edits) <= MAX_EDITS and not _heavy(new, {*moved, *entry.edits}):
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
        parts = chunks.split(model_file) if model_file else []
        run = replace(run, model=tuple(map(chunks.key_of, parts)))
        with self.adding():
            if not self.listing_path(run.data.listing).exists():
                raise ShapewrightError(f"The data set “{run.data.name}” was removed for good while this run trained.")
            for key, chunk in zip(run.model, parts, strict=True):
                _ensure(self._chunk_path(key), chunk)
            records.write(run, self.path(Run, run.id))
        return run

    def model_file(self, run: Run) -> io.BytesIO:
        """Return the run's model as `save_model` wrote it, after checking every chunk against its digest."""
        try:
            parts = [self._chunk_path(key).read_bytes() for key in run.model]
        except FileNotFoundError:
            parts = []
        except OSError as error:
            raise ShapewrightError(f"Cannot read the model of “{run.name}”: {error.strerror}.") from error
        if tuple(map(chunks.key_of, parts)) != run.model:
            raise Damaged(f"The stored model of “{run.name}” is damaged. Train it again with the same settings.")
        return io.BytesIO(b"".join(parts))

    def listing_path(self, key: str) -> Path:
        return self.folder / "listings" / f"{checked_id(key)}.zip"

    def files(self, *, with_bin: bool) -> set[Path]:
        """Return every file that a record needs. This raises if one of the records is damaged."""
        entries = [records.read(kind, path) for kind, path in self._records()]
        wanted = [entry for entry in entries if with_bin or not entry.deleted]
        return {self.path(ProjectEntry, self.id), *self.files_of(wanted)}

    def files_of(self, entries: Sequence[DataEntry | Run]) -> set[Path]:
        """Return the records of these data sets and runs, with their listings, photos and models."""
        needed = {self.path(type(entry), entry.id) for entry in entries}
        needed |= {self._chunk_path(key) for entry in entries if isinstance(entry, Run) for key in entry.model}
        versions = [entry.data if isinstance(entry, Run) else entry for entry in entries]
        for key in {data.listing for data in versions}:
            needed |= {self.listing_path(key), *(photo.source for photo in _listed(self, key).photos)}
        edited = {photo for data in versions for photo in data.edits.values()}
        return needed | {listings.from_stored(photo, self.folder / "photos").source for photo in edited}

    def size(self) -> int:
        """Return the approximate size in bytes. It changes only when `stamp` does."""
        return sum(path.stat().st_size for path in self.folder.glob("*/[!.]*"))

    def stamp(self) -> str:
        return digest([(str(path), path.stat().st_mtime_ns) for path in sorted(self.folder.glob("*/"))])

    def empty_bin(self, seen: Iterable[Entry], damaged: Iterable[Path] = ()) -> None:
        """Remove for good those of `seen` that are still in the bin, then every file that nothing needs.

        The `damaged` records go too, unless they have been repaired since they were listed.
        """
        with self.adding(), self.editing():
            for path in set(damaged) & set(self.damaged()):
                path.unlink()
            for entry in seen:
                path = self.path(type(entry), entry.id)
                if path.exists() and self.get(type(entry), entry.id).deleted:
                    path.unlink()
            for path in set(self.folder.glob("*/*")) - self.files(with_bin=True):
                path.unlink()

    def adding(self) -> AbstractContextManager[None]:
        """Hold this while files exist that no record names yet. A long copy under it delays no edit."""
        return self._lock_while_open(".add.lock")

    def editing(self) -> AbstractContextManager[None]:
        return self._lock_while_open(".edit.lock")

    def _records(self) -> list[tuple[Any, Path]]:
        return [(kind, path) for kind, name in _FOLDERS.items() for path in sorted(self.folder.glob(f"{name}/*.zip"))]

    def _siblings(self, entry: Entry) -> list[Entry]:
        """Return the entries whose names this one must not take. Runs may share a name."""
        others: list[Entry] = []
        if isinstance(entry, ProjectEntry):
            others += [project.entry for project in projects_in(self.folder.parent)]
        elif isinstance(entry, DataEntry):
            others += self.entries(DataEntry)
        return [other for other in others if other.id != entry.id]

    def _chunk_path(self, key: str) -> Path:
        return self.folder / "models" / f"{checked_id(key)}.part"

    def _lock(self, name: str) -> AbstractContextManager[None]:
        self.get(ProjectEntry, self.id)  # A lock would make the folder of a removed project again.
        return holding(self.folder / name)

    @contextmanager
    def _lock_while_open(self, name: str) -> Iterator[None]:
        with self._lock(name):
            self.require_open()
            yield

    def _store(self, dataset: Dataset, progress: Progress = quiet, scratch: Path | None = None) -> str:
        bring_in(dataset.photos, self.folder / "photos", progress, scratch)
        listing = listings.to_listing(dataset)
        key = digest(listing)
        _ensure(self.listing_path(key), records.to_bytes(listing))
        return key


def projects_in(folder: Path, *, deleted: bool = False) -> list[Project]:
    """Return the projects of a workspace's `projects` folder, oldest first."""
    found = {}
    for path in folder.glob("[!.]*/project.zip"):
        with suppress(ShapewrightError):
            found[Project(path.parent)] = Project(path.parent).entry
    return sorted((p for p, entry in found.items() if entry.deleted == deleted), key=lambda p: found[p].created)


def _heavy(dataset: Dataset, edited: set[str]) -> bool:
    """Whether the edited photos, but for the largest, have so many outlines that rewriting them slows every edit.

    Folding them in rewrites the whole listing, so in a large data set it waits until they are a tenth of it.
    """

    def points(photo: Photo) -> int:
        return sum(len(ring) for item in photo.objects for ring in (*item.polygons, *item.guess))

    burden = sum(sorted(points(dataset.photos[int(place)]) for place in edited)[:-1])
    return burden > _MAX_EDITED_POINTS and burden > sum(map(points, dataset.photos)) / 10


def _ensure(path: Path, content: bytes) -> None:
    """Write a file that is named by its digest, unless it is there and whole. This repairs a damaged copy."""
    with suppress(OSError):
        if path.read_bytes() == content:
            return
    with replacing(path) as file:
        file.write(content)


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
