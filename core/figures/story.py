"""The pictures of the first screen. Those of the bundled sample are stored, so that nobody waits for training."""

from dataclasses import dataclass
from functools import cache

from ..base import storage
from ..formats.samples import SAMPLE_DATA
from .sketch import Sketch

SAMPLE = "scenes"
_FILE = SAMPLE_DATA / "story.zip"
_KIND, _VERSION = "story", 1


@dataclass(frozen=True, eq=False)
class Story:
    label: str
    examples: tuple[Sketch, ...]  # photos with their detections
    numbers: tuple[int, ...]  # their places among the photos searched
    unseen: bool  # whether those were kept out of training
    steps: dict[str, Sketch]


@cache
def stored_story() -> Story:
    """The bundled sample's, at default settings."""
    return storage.load(Story, _FILE, kind=_KIND, version=_VERSION)


def store_story(story: Story) -> None:
    storage.save(story, _FILE, kind=_KIND, version=_VERSION)
