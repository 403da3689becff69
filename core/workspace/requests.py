"""What a job can be asked to do. Requests that would give the same result have the same id."""

from dataclasses import dataclass
from typing import Any

from ..base.digest import digest
from .records import DataEntry, Listing
from .versions import versions


@dataclass(frozen=True)
class Plan:
    """Runs to add to a project: one, or a sweep with a run for each point."""

    project: str
    data: DataEntry
    settings: dict[str, Any]
    points: tuple[dict[str, Any], ...] = ()
    seed: int = 0
    labels: tuple[str, ...] = ()  # empty for every class
    author: str = ""
    cluster: str = ""

    @property
    def id(self) -> str:
        full = [self.settings | point for point in self.points] or self.settings
        content = self.project, self.data.id, self.data.listing, self.data.edits
        return digest(content, full, self.seed, sorted(self.labels), versions())[:16]


@dataclass(frozen=True)
class Preview:
    """A model that a page needs. It is stored with the job, and no project changes."""

    listing: Listing
    sources: dict[str, str]
    settings: dict[str, Any]
    seed: int


def preview_id(data_key: str, settings: dict[str, Any], seed: int) -> str:
    return digest(data_key, settings, seed, versions())[:16]
