"""Results are marked as they are written, so that a load of the folder around them does not take them for data.

The marks are in a hidden file beside them: a line `DIGEST  NAME` a file, or the line `.` for the whole folder.
A file that has changed since it was marked is the user's own again.
"""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from .storage import replacing

MARKS = ".shapewright-outputs"
_WHOLE = "."


def write_output(path: Path, content: str | bytes) -> None:
    """Write one file of results, whole or not at all, and mark it."""
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
    mark_output(path)


def write_outputs(folder: Path, contents: Mapping[str, str | bytes]) -> None:
    """Write files of results by name. A folder that holds nothing else is marked whole, so it can be loaded by name."""
    if not folder.exists() or all(path.name in contents for path in folder.iterdir()):
        _add_mark(folder, _WHOLE)
    for name, content in contents.items():
        write_output(folder / name, content)


def mark_output(path: Path) -> None:
    """Mark a file, or a whole folder, that is written already."""
    if path.is_dir():
        _add_mark(path, _WHOLE)
    else:
        _add_mark(path.parent, f"{_digest(path)}  {path.name}")


def sort_out(files: Mapping[str, Path]) -> tuple[set[str], list[str]]:
    """The names that are data, and the marked files and folders. Names are relative to a folder or an archive.

    A mark on that folder itself does not count, since it was asked for by name.
    """
    folders, marked = [], set()
    for name in (lists := {name for name in files if name.rpartition("/")[2] == MARKS}):
        prefix, marks = name.removesuffix(MARKS), _marks(files[name])
        if _WHOLE not in marks:
            listed = {prefix + line.partition("  ")[2] for line in marks} & files.keys()
            marked |= {item for item in listed if f"{_digest(files[item])}  {item.removeprefix(prefix)}" in marks}
        elif prefix:
            folders.append(prefix)
    inside = tuple(folders)
    return {name for name in files.keys() - lists - marked if not name.startswith(inside)}, sorted([*inside, *marked])


def _add_mark(folder: Path, line: str) -> None:
    # Appending loses no mark when two commands write to one folder at once.
    if not {_WHOLE, line} & _marks(folder / MARKS):
        with suppress(OSError):  # a folder that takes no mark takes no results either, and those say so
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / MARKS).open("a", encoding="utf-8", errors="replace") as file:
                file.write(f"{line}\n")


def _marks(path: Path) -> set[str]:
    try:
        return set(path.read_text("utf-8", "replace").splitlines())
    except OSError:
        return set()


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""
