"""Part votes: each PAS that resembles a part says where the object's centre would be, and how tall it is."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..base.arrays import Array
from ..contours.codebook import Codebook
from ..contours.edges import EdgeSettings
from ..contours.pas import dissimilarity
from ..contours.segments import SegmentSettings
from ..geometry.boxes import around, centres, sizes
from ..learning.parts import Parts
from .scene import Scene

_SCALE_STEP = 0.2  # between layers, in natural logarithms
_CELLS = 10  # along the side of the object, in every layer


@dataclass(frozen=True, eq=False)
class Votes:
    origins: Array  # where the voting PAS lies
    centres: Array
    heights: Array
    flips: Array
    weights: Array


@dataclass(frozen=True, eq=False)
class Voter:
    """The parts of one group, and how to find the PAS that they are made of."""

    parts: Parts
    codebook: Codebook
    aspect: float
    mirror: bool
    edges: EdgeSettings
    segments: SegmentSettings

    def cast(self, scene: Scene) -> Votes:
        pas, pixel = scene.pas(self.edges, self.segments)
        shapes, places = self.codebook.types[self.parts.types], self.parts.locations
        if self.mirror:
            shapes, places = np.concatenate([shapes, _mirrored(shapes)]), np.concatenate([places, places * [-1, 1]])
        likeness = np.maximum(1 - dissimilarity(pas.descriptors, shapes) / self.codebook.gamma, 0)
        # A shape that is all over this photo says little about where the object is.
        likeness /= np.sqrt(likeness.sum(axis=0) + 5)
        voter, part = np.nonzero(likeness)
        flips, original = np.divmod(part, max(len(self.parts.types), 1))
        heights, origins = pas.scales[voter] * pixel / self.parts.scales[original], pas.locations[voter] * pixel
        weights = likeness[voter, part] * pas.strengths[voter] * np.sqrt(self.parts.confidences[original])
        return Votes(origins, origins - heights[:, None] * places[part], heights, flips > 0, weights)


class VoteSpace:
    """The votes of one group, summed over position, scale and mirror image."""

    def __init__(self, voter: Voter, scene: Scene, smallest: float) -> None:
        votes, self._aspect = voter.cast(scene), voter.aspect
        self._sides = scene.long_side * np.exp(np.arange(np.log(smallest), 0, _SCALE_STEP))
        self._layers = []
        logs = np.log(votes.heights * voter.aspect**0.5)
        for side in self._sides:
            columns, rows = int(scene.width / side * _CELLS) + 1, int(scene.height / side * _CELLS) + 1
            apart = (logs - np.log(side)) / _SCALE_STEP
            x, y = np.floor(votes.centres.T / side * _CELLS).astype(int)
            near = (abs(apart) < 2.5) & (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
            weights = votes.weights[near] * np.exp(-0.5 * apart[near] ** 2)
            layer = np.bincount(((y * columns + x) * 2 + votes.flips)[near], weights, rows * columns * 2)
            self._layers.append(np.sqrt(cv2.GaussianBlur(layer.astype(float).reshape(rows, columns, 2), (5, 5), 0.8)))

    def peaks(self) -> Array:
        """Rows of box (4), score and flip."""
        found = []
        for side, layer in zip(self._sides, self._layers, strict=True):
            y, x, flip = np.nonzero((layer >= cv2.dilate(layer, np.ones((3, 3), np.uint8))) & (layer > 0))
            size = side * np.array([self._aspect**0.5, self._aspect**-0.5])
            boxes = around((np.column_stack([x, y]) + 0.5) * side / _CELLS, size)
            found.append(np.column_stack([boxes, layer[y, x, flip], flip]))
        return np.concatenate(found)

    def at(self, box: Array, flip: bool) -> float:
        index = int(abs(np.log(self._sides / np.sqrt(sizes(box).prod()))).argmin())
        layer = self._layers[index]
        x, y = (centres(box) / self._sides[index] * _CELLS).astype(int).clip(0, np.array(layer.shape[1::-1]) - 1)
        return float(layer[y, x, int(flip)])


def _mirrored(descriptors: Array) -> Array:
    """The descriptors of the mirror images. Segments that stood side by side change places."""
    x, y, first, second, first_length, second_length = descriptors.T
    swapped = np.column_stack([x, -y, np.pi - second, np.pi - first, second_length, first_length])
    stacked = np.column_stack([-x, y, np.pi - first, np.pi - second, first_length, second_length])
    return np.where(abs(x)[:, None] > 0.2, swapped, stacked)
