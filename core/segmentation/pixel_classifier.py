"""Pixel evidence: how likely each pixel is to belong to an object, and where one object ends and the next begins."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..base.arrays import Array
from .pixel_features import FeaturePyramid, LocalColours, exposure
from .pixel_network import Perceptron

_STRIDE = 3
_FAINT = 0.04  # where a coarse grid of pixels is less likely than this, those between them are not classified
_BLOCK = 1 << 14


@dataclass(frozen=True, eq=False)
class PixelEvidence:
    """Maps of one size, from 0 to 1."""

    foreground: Array
    contact: Array  # on the line along which two objects touch
    depth: Array  # 0 on an object's outline and 1 at its thickest point

    @cached_property
    def interior(self) -> Array:
        """The foreground with a gap along every contact."""
        return self.foreground * (1 - self.contact)


@dataclass(frozen=True, eq=False)
class PixelClassifier:
    network: Perceptron
    least_contrast: float  # in grey levels; a duller photo is not stretched further, since it may be blank

    def exposure(self, pixels: Array) -> tuple[float, float]:
        level, contrast = exposure(pixels)
        return level, max(contrast, self.least_contrast)

    def evidence(self, features: FeaturePyramid) -> PixelEvidence:
        return PixelEvidence(*probability_maps(self.network, features))


def probability_maps(network: Perceptron, features: FeaturePyramid | LocalColours) -> Array:
    """The network's (outputs, height, width) maps. Only pixels near likely foreground, the first output, are run."""
    height, width = features.shape
    rows, columns = np.mgrid[0:height:_STRIDE, 0:width:_STRIDE]
    likely = _classify(network, features, rows.ravel(), columns.ravel())[:, 0].reshape(rows.shape) > _FAINT
    near = np.zeros(features.shape, np.uint8)
    near[::_STRIDE, ::_STRIDE] = likely
    places = np.flatnonzero(cv2.dilate(near, np.ones((2 * _STRIDE + 1,) * 2, np.uint8)).view(bool))
    maps = np.zeros((len(network.biases[-1]), height * width), np.float32)
    maps[:, places] = _classify(network, features, *np.divmod(places, width)).T
    return maps.reshape(-1, height, width)


def _classify(network: Perceptron, features: FeaturePyramid | LocalColours, rows: Array, columns: Array) -> Array:
    blocks = [slice(at, at + _BLOCK) for at in range(0, len(rows) or 1, _BLOCK)]
    return np.concatenate([network.probabilities(features.at(rows[block], columns[block])) for block in blocks])
