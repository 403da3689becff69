"""A trained model, and its file."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ..base import storage
from ..base.display import Drawn
from ..detection.detector import Detector
from .migrations import from_format_1
from .settings import Settings

KIND = "detection model"
VERSION = 2


@dataclass(frozen=True, eq=False, repr=False)
class Model(Drawn):
    """A detector for each class, with the `settings` and `seed` that trained them."""

    classes: tuple[Detector, ...]
    settings: Settings
    seed: int

    def __post_init__(self) -> None:
        if not self.classes:
            raise ValueError("A model needs at least one class.")

    def __repr__(self) -> str:
        return f"Model(labels={self.labels}, settings={self.settings!r}, seed={self.seed})"

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(detector.label for detector in self.classes)

    @property
    def side(self) -> int:
        """Photos are shrunk to this long side, in pixels, to be searched."""
        return max(detector.side for detector in self.classes)


def save_model(model: Model, path: str | Path) -> None:
    """Write `model` to `path`, as the file that the commands and the app use."""
    storage.save(model, Path(path), kind=KIND, version=VERSION)


def load_model(source: str | Path | BinaryIO) -> Model:
    """Read a model of any released format from `source`, a path or an open binary file."""
    return storage.load(Model, source, kind=KIND, version=VERSION, migrations={1: from_format_1})
