"""The object's place in a window, read from DINOv2's patch tokens by a small network that learns the class's masks."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from ..base.arrays import Array
from ..contours.edges import blurred
from ..data.crops import ImagePyramid
from ..data.frame import Frame
from ..geometry.poses import Poses
from ..neural import dinov2
from .appearance import draw_places, logit
from .pixel_network import Perceptron, fit_perceptron

_PATCHES = 400
_CELLS = 3  # a side of a patch. A token knows where in its patch a boundary runs, so each cell is predicted.
_DEPTHS = (0.5, 0.75)  # the last layers know what a thing is, but no longer quite where
_SAMPLES = 16_000
_STEPS = 300
_NOISE = 0.5  # in standard deviations of a token's numbers, so that a few windows are not learnt by heart


@dataclass(frozen=True, eq=False)
class PatchHead:
    identity: dinov2.Identity
    size: tuple[int, int]  # of the window as DINOv2 sees it
    network: Perceptron
    depths: tuple[float, ...] = _DEPTHS
    weights: tuple[float, float] = (1.3, 0.3)  # of its own log-odds and of the appearance's

    def __post_init__(self) -> None:
        """A model file may have been edited or damaged."""
        sized = all(side > 0 and side % dinov2.PATCH == 0 for side in self.size) and np.prod(self.size) < 1e6
        if not (sized and self.network.biases[-1].shape == (_CELLS**2,) and all(0 < at <= 1 for at in self.depths)):
            raise ValueError("The patch head's parts do not fit together.")

    @classmethod
    def learnt(cls, pixels: Array, masks: Array, trust: Array, rng: np.random.Generator) -> Self:
        """From windows of `window_size`, their masks of any size, and how much each window counts."""
        tokens = dinov2.tokens(pixels, _DEPTHS)[1]
        count, rows, columns = tokens.shape[:3]
        size = _CELLS * columns, _CELLS * rows
        cells = np.array([cv2.resize(mask.astype(np.float32), size, interpolation=cv2.INTER_AREA) for mask in masks])
        cells = cells.reshape(count, rows, _CELLS, columns, _CELLS).swapaxes(2, 3)
        places = draw_places(cells.mean(axis=(3, 4)), trust[:, None, None], 0.7, _SAMPLES, rng)
        drawn = np.unravel_index(places, tokens.shape[:3])
        features = tokens[drawn]
        features += _NOISE * features.std(axis=0) * rng.standard_normal(features.shape, np.float32)
        network = fit_perceptron(features, 0.02 + 0.96 * cells[drawn].reshape(_SAMPLES, -1), _STEPS, rng)
        return cls(dinov2.Identity.current(), (pixels.shape[2], pixels.shape[1]), network)

    def chances(self, image: ImagePyramid, pose: Poses, frame: Frame, prior: Array) -> Array:
        """The probability that each pixel of a pose's window is the object's, given a `prior` from other cues."""
        self.identity.check()
        tokens = dinov2.tokens(image.warp(pose.grown(frame.span), self.size)[None], self.depths)[1][0]
        rows, columns = tokens.shape[:2]
        cells = self.network.probabilities(tokens.reshape(rows * columns, -1)).reshape(rows, columns, _CELLS, _CELLS)
        own = blurred(cv2.resize(cells.swapaxes(1, 2).reshape(_CELLS * rows, -1), frame.size), 0.7)
        return 1 / (1 + np.exp(-self.weights[0] * logit(own, 0.01) - self.weights[1] * logit(prior, 0.01)))


def window_size(frame: Frame) -> tuple[int, int]:
    return dinov2.grid_size(frame.aspect, _PATCHES)
