"""The pictures of the first screen. Those of the bundled samples are stored, so that nobody waits for training."""

from dataclasses import dataclass
from functools import cache

from ..base import storage
from ..formats.samples import SAMPLE_DATA
from .sketch import Sketch

SHOWN = "scenes", "worms", "nuclei"
_FILE = SAMPLE_DATA / "story.zip"
_KIND, _VERSION = "story", 2


@dataclass(frozen=True, eq=False)
class Story:
    label: str
    examples: tuple[Sketch, ...]  # photos with their detections
    numbers: tuple[int, ...]  # their places among the photos searched
    unseen: bool  # whether those were kept out of training
    boxes_only: bool  # whether the training photos held no outline
    steps: dict[str, Sketch]


@dataclass(frozen=True, eq=False)
class _Stored:
    stories: dict[str, Story]


@cache
def stored_stories() -> dict[str, Story]:
    """The story of each sample in `SHOWN`, at default settings."""
    return storage.load(_Stored, _FILE, kind=_KIND, version=_VERSION).stories


def store_stories(stories: dict[str, Story]) -> None:
    storage.save(_Stored(stories), _FILE, kind=_KIND, version=_VERSION)
