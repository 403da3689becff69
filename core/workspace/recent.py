"""The project and data set that each person last had open. Only ids are kept, never photos or names."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import ShapewrightError
from . import records
from .project import holding

MAX_PEOPLE = 200


@dataclass(frozen=True)
class Visit:
    person: str
    project: str
    data: str
    time: float


@dataclass(frozen=True)
class Visits:
    newest_first: tuple[Visit, ...]


def last_visit(root: Path, person: str) -> Visit | None:
    return next((visit for visit in _visits(root) if visit.person == person), None)


def remember(root: Path, person: str, project: str, data: str) -> None:
    """A full or read-only disk is ignored, because it must not stop anyone from looking at a page."""
    with suppress(ShapewrightError), holding(root / ".recent.lock"):
        others = [visit for visit in _visits(root) if visit.person != person][: MAX_PEOPLE - 1]
        records.write(Visits((Visit(person, project, data, time.time()), *others)), root / "recent.zip")


def _visits(root: Path) -> tuple[Visit, ...]:
    with suppress(ShapewrightError):
        return records.read(Visits, root / "recent.zip").newest_first
    return ()
