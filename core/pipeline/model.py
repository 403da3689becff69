"""A trained model, and its file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ..base import storage
from ..base.display import Drawn
from ..base.progress import Progress, quiet
from ..contours.gradients import CHANNELS, HALF
from ..crowds.detector import CrowdDetector
from ..detection.detector import Detector
from ..landmarks.stage import LandmarkModel
from ..neural.weights import DINOV2
from .migrations import from_format_1
from .settings import Settings

KIND = "detection model"
VERSION = 2


@dataclass(frozen=True, eq=False, repr=False)
class Model(Drawn):
    """A detector for each class, with the `settings` and `seed` that trained them."""

    classes: tuple[Detector | CrowdDetector, ...]
    settings: Settings
    seed: int
    notes: tuple[str, ...] = ()  # what training left out, chose and noticed
    landmarks: dict[str, LandmarkModel] = field(default_factory=dict)  # of the classes that have them

    def __post_init__(self) -> None:
        if not self.classes or not all(map(_fits_together, self.classes)):
            raise ValueError("A model needs at least one class, and arrays that fit together.")

    def __repr__(self) -> str:
        return f"Model(labels={self.labels}, settings={self.settings!r}, seed={self.seed})"

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(detector.label for detector in self.classes)

    def fetch_weights(self, progress: Progress = quiet) -> None:
        """Download the pretrained weights that detection needs, if any are missing. Detection would do so silently."""
        if self.settings.neural and any(isinstance(detector, Detector) for detector in self.classes):
            DINOV2.folder(progress)

    def side_for(self, width: int, height: int) -> int:
        """The long side, in pixels, to which a photo of this size may be shrunk for the search."""
        sides = [detector.side_for(width, height) for detector in self.classes]
        return max(sides + [one.side for one in self.landmarks.values()])


def save_model(model: Model, path: str | Path) -> None:
    """Write `model` to `path`, as the file that the commands and the app use."""
    storage.save(model, Path(path), kind=KIND, version=VERSION)


def load_model(source: str | Path | BinaryIO) -> Model:
    """Read a model of any released format from `source`, a path or an open binary file."""
    return storage.load(Model, source, kind=KIND, version=VERSION, migrations={1: from_format_1})


def _fits_together(detector: Detector | CrowdDetector) -> bool:
    """Whether the main arrays have the shapes that detection assumes. A file may have been edited or damaged."""
    if isinstance(detector, CrowdDetector):
        return detector.fits_together()
    proposer, regressor, verifier = detector.proposer, detector.box_regressor, detector.verifier
    groups, cells = range(len(detector.outliners)), np.prod(np.array(regressor.size) // max(regressor.cell, 1))
    checks = [
        bool(groups and proposer.sources),
        regressor.weights.shape == (cells * HALF, 4),
        regressor.bias.shape == (4,),
    ]
    for template in proposer.templates.templates if proposer.templates else ():
        checks += [template.weights.shape[2:] == (CHANNELS,), template.group in groups]
    for outliner in detector.outliners:
        shapes = (
            outliner.shape.points[None],
            outliner.matches,
            outliner.modes.pca.examples,
            outliner.modes.kpca.examples,
        )
        checks += [item.shape[1:] == (len(outliner.shape.points), 2) for item in shapes]
        checks.append(outliner.segmenter.prior.shape == outliner.frame.size[::-1])
    if verifier:
        rows = len(verifier.classifier.kept)
        checks += [one.vectors.shape == (rows, one.mean.size) for one in verifier.classifier.kernels.values()]
        checks += [one.squares.shape == (rows,) for one in verifier.classifier.kernels.values()]
        checks.append(len(verifier.features.covers) == len(groups))
    return all(checks)
