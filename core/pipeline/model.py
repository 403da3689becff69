"""A trained model, and its file."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ..base import storage
from ..detection.detector import Detector
from .settings import Settings

KIND = "detection model"
VERSION = 1


@dataclass(frozen=True, eq=False)
class Model:
    classes: tuple[Detector, ...]
    settings: Settings
    seed: int

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(detector.label for detector in self.classes)


def save_model(model: Model, path: str | Path) -> None:
    storage.save(model, Path(path), kind=KIND, version=VERSION)


def load_model(source: str | Path | BinaryIO) -> Model:
    return storage.load(Model, source, kind=KIND, version=VERSION)
