"""Tighter boxes: a linear map from a box's gradients to how far its sides should move."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.parallel import thread_map
from ..base.settings import SettingsBase, setting
from ..contours.gradients import HALF, gradient_cells
from ..features.crops import crop_size
from ..geometry.boxes import grown, log_aspects, sizes
from ..learning.examples import Examples
from .ridge import solve_ridge
from .scene import Scene

_SPAN = 1.4
_CELL = 4
_COPIES = 500
_JITTER = 0.045  # of each side, as a share of the box; with more, small errors are no longer mended
_RIDGE = 1.0  # as a share of the rows' mean squared length
_STRIDE = 0.6  # whole steps overshoot on a class with few boxes


@dataclass(frozen=True)
class AlignSettings(SettingsBase):
    steps: int = setting(
        2, "Aligning steps", "How often a detection's box is moved to fit the object. 0 leaves it as proposed.",
        low=0, high=6,
    )  # fmt: skip


@dataclass(frozen=True, eq=False)
class Aligner:
    size: tuple[int, int]
    weights: Array  # (features, 4)
    bias: Array
    steps: int

    def aligned(self, scene: Scene, box: Array, flip: bool, tilt: float) -> Array:
        for _ in range(self.steps):
            shift = _unflipped(_gradients(scene, box, flip, tilt, self.size) @ self.weights + self.bias, flip)
            box = box + _STRIDE * shift.clip(-0.2, 0.2) * np.tile(sizes(box), 2)
        return box


def learn_aligner(
    examples: Examples, scene: Callable[[int], Scene], settings: AlignSettings, *, rng: np.random.Generator
) -> Aligner:
    """From the true boxes, each moved at random."""
    size = crop_size(log_aspects(examples.boxes).mean())
    owners = np.arange(_COPIES) * len(examples) // _COPIES
    true = examples.boxes[owners]
    moved = true + _JITTER * rng.normal(size=true.shape) * np.tile(sizes(true), 2)
    shifts = np.array(list(map(_unflipped, (true - moved) / np.tile(sizes(moved), 2), examples.flips[owners])))

    def describe(example: int) -> list[Array]:
        photo = scene(examples.photos[example])
        return [_gradients(photo, box, examples.flips[example], 0, size) for box in moved[owners == example]]

    rows = np.concatenate(thread_map(describe, np.unique(owners)))
    mean = rows.mean(axis=0)
    rows -= mean
    weights = rows.T @ solve_ridge((rows @ rows.T).astype(float), shifts, _RIDGE, len(rows)).astype(np.float32)
    return Aligner(size, weights, -mean @ weights, settings.steps)


def _gradients(scene: Scene, box: Array, flip: bool, tilt: float, size: tuple[int, int]) -> Array:
    return gradient_cells(scene.cut(grown(box, _SPAN), size, flip, tilt), _CELL)[..., :HALF].ravel()


def _unflipped(shift: Array, flip: bool) -> Array:
    """The same movement of four sides, seen in the mirror if `flip`."""
    return shift[[2, 1, 0, 3]] * [-1, 1, -1, 1] if flip else shift
