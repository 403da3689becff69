"""The names that people give to projects, data sets and runs."""

from collections.abc import Iterable

from ..base.errors import ShapewrightError
from .records import DataEntry, Entry, ProjectEntry, Run

MAX_NAME = 120
KIND_NAMES: dict[type, str] = {ProjectEntry: "Project", DataEntry: "Data set", Run: "Run"}


def checked_name(name: str) -> str:
    if not name.strip():
        raise ShapewrightError("Give it a name.")
    return " ".join(name.split())[:MAX_NAME]


def unused_name(name: str, taken: Iterable[Entry]) -> str:
    """Return `name`, with a number after it if one of the entries has it."""
    names = {entry.name for entry in taken}
    return next(n for n in (name, *(f"{name} ({i + 2})" for i in range(len(names)))) if n not in names)
