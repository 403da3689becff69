"""Hough voting: each PAS that resembles a part votes for the object's centre and height."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..contours.codebook import Codebook
from ..contours.edges import EdgeSettings
from ..contours.pas import dissimilarity
from ..contours.segments import SegmentSettings
from ..data.frame import Windows
from ..geometry.boxes import around, centres, sizes
from ..geometry.poses import Poses
from ..learning.examples import ExampleSettings
from ..learning.parts import Parts, PartVotes
from .context import ImageContext
from .proposals import Proposals

_SCALE_STEP = 0.2  # between layers, in natural logarithms
_SMALLEST = 0.01  # of a view: contours are traced too coarsely to show a smaller object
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

    def cast(self, image: ImageContext) -> Votes:
        pas, pixel = image.pas(self.edges, self.segments)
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

    def __init__(self, voter: Voter, image: ImageContext, smallest: float) -> None:
        votes, self._aspect = voter.cast(image), voter.aspect
        smallest = max(smallest, _SMALLEST * image.view_sides[0] / image.long_side)
        self._sides = image.long_side * np.exp(np.arange(np.log(smallest), 0, _SCALE_STEP))
        self._layers = []
        logs = np.log(votes.heights * voter.aspect**0.5)
        for side in self._sides:
            columns, rows = int(image.width / side * _CELLS) + 1, int(image.height / side * _CELLS) + 1
            apart = (logs - np.log(side)) / _SCALE_STEP
            x, y = np.floor(votes.centres.T / side * _CELLS).astype(int)
            near = (abs(apart) < 2.5) & (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
            weights = votes.weights[near] * np.exp(-0.5 * apart[near] ** 2)
            layer = np.bincount(((y * columns + x) * 2 + votes.flips)[near], weights, rows * columns * 2)
            self._layers.append(np.sqrt(cv2.GaussianBlur(layer.astype(float).reshape(rows, columns, 2), (5, 5), 0.8)))

    def peaks(self) -> tuple[Poses, Array]:
        """The local maxima and their scores."""
        found = []
        for side, layer in zip(self._sides, self._layers, strict=True):
            y, x, flip = np.nonzero((layer >= cv2.dilate(layer, np.ones((3, 3), np.uint8))) & (layer > 0))
            size = side * np.array([self._aspect**0.5, self._aspect**-0.5])
            boxes = around((np.column_stack([x, y]) + 0.5) * side / _CELLS, size)
            found.append((Poses.of(boxes, flip > 0), layer[y, x, flip]))
        poses, scores = zip(*found, strict=True)
        return Poses.joined(poses), np.concatenate(scores)

    def at(self, pose: Poses) -> float:
        box = pose.boxes
        index = int(abs(np.log(self._sides / np.sqrt(sizes(box).prod()))).argmin())
        layer = self._layers[index]
        x, y = (centres(box) / self._sides[index] * _CELLS).astype(int).clip(0, np.array(layer.shape[1::-1]) - 1)
        return float(layer[y, x, int(pose.flips)])


@dataclass(frozen=True, eq=False)
class VoteSource:
    """A `ProposalSource`."""

    name: ClassVar[str] = "votes"
    voters: tuple[Voter, ...]  # one a group

    def search(self, image: ImageContext, smallest: float) -> Proposals:
        poses, scores = zip(*(VoteSpace(voter, image, smallest).peaks() for voter in self.voters), strict=True)
        groups = np.repeat(np.arange(len(poses)), list(map(len, poses)))
        return Proposals(Poses.joined(poses), groups, {self.name: np.concatenate(scores)})

    def score(self, image: ImageContext, smallest: float, proposals: Proposals) -> Array:
        spaces = [VoteSpace(voter, image, smallest) for voter in self.voters]
        return np.array([spaces[group].at(pose) for group, pose in zip(proposals.groups, proposals.poses, strict=True)])


@stage(per_group=True, cached=False)
def make_voter(
    parts: PartVotes,
    codebook: Codebook,
    windows: Windows,
    example_settings: ExampleSettings,
    edge_settings: EdgeSettings,
    segment_settings: SegmentSettings,
) -> Voter:
    return Voter(parts.parts, codebook, windows.frame.aspect, example_settings.mirror, edge_settings, segment_settings)


def _mirrored(descriptors: Array) -> Array:
    """The descriptors of the mirror images. Segments that stood side by side change places."""
    x, y, first, second, first_length, second_length = descriptors.T
    swapped = np.column_stack([x, -y, np.pi - second, np.pi - first, second_length, first_length])
    stacked = np.column_stack([-x, y, np.pi - first, np.pi - second, first_length, second_length])
    return np.where(abs(x)[:, None] > 0.2, swapped, stacked)
