"""What a label file that was named by itself may reach: its own folder, and the usual folders of photos next door."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from .files import PHOTO_SUFFIXES, File, split_suffix, walk
from .labels.class_lists import is_class_list
from .labels.records import Reading
from .locate import PHOTO_FOLDERS
from .names import name_parts

_LABEL_FOLDERS = ("labels", "annotations")


def named_photos(reading: Reading) -> Iterator[File]:
    """Those that lie under the file's folder just where it says. This spares listing the folder."""
    for image in reading.images:
        parts = name_parts(image.title)
        if parts and ".." not in parts and ":" not in image.title:
            path = reading.file.path.parent.joinpath(*parts)
            if split_suffix(parts[-1])[1].lower() in PHOTO_SUFFIXES and os.path.isfile(path):  # noqa: PTH113 (never raises)
                yield File("/".join(parts), path, (*reading.file.place, *parts[:-1]))


def nearby_photos(files: Iterable[File]) -> Iterator[File]:
    words: dict[Path, set[str]] = {}
    for file in files:
        words.setdefault(file.path.parent, set()).update(re.findall(r"(?:train|val|test)[a-z]*\d*", file.stem.lower()))
    roots = {}
    for folder, wanted in words.items():
        roots[folder] = ""
        for above in _above(folder):
            near = [path for path in _entries(above) if path.name.lower() in (*PHOTO_FOLDERS, *wanted)]
            roots |= {path: path.name + "/" for path in near if path.is_dir() and path not in roots}
    for root, prefix in roots.items():
        for file in walk(root, []):
            if file.suffix in PHOTO_SUFFIXES and file.is_photo():
                yield File(prefix + file.name, file.path, file.place)


def nearby_class_lists(files: Iterable[File]) -> Iterator[File]:
    homes = {file.path.parent for file in files}
    for folder in sorted({near for home in homes for near in (home, *_above(home))}):
        found = (File(path.name, path, folder.parts) for path in _entries(folder))
        yield from (file for file in found if is_class_list(file) and file.path.is_file())


def _above(folder: Path) -> list[Path]:
    """The parent, and for a folder like `labels/train` the one above that."""
    return [folder.parent, folder.parent.parent] if folder.parent.name.lower() in _LABEL_FOLDERS else [folder.parent]


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError:
        return []
