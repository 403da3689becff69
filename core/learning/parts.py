"""Parts: PAS types that recur at one place and size in the canonical windows."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.settings import SettingsBase, setting
from ..contours.codebook import Codebook, CodebookSettings, learn_codebook
from ..contours.edges import blurred
from ..contours.pas import Pas
from ..contours.segments import Segments
from ..data.frame import Windows
from ..segmentation.foreground import Foreground

_CELLS = 14  # along the side of a square window
SCALE_STEP = 0.5  # between the layers of a vote space, in natural logarithms
_LAYERS = 5
_SMALLEST = 0.04  # the first layer's scale, as a share of the window's side


@dataclass(frozen=True)
class PartSettings(SettingsBase):
    count: int = setting(80, "Parts", "How many of the highest peaks of votes become parts.", low=5, high=300)
    spread: float = setting(
        0.06, "Vote spread", "How far a vote reaches, as a share of the window.", low=0.02, high=0.2, step=0.01
    )


@dataclass(frozen=True, eq=False)
class PasFeatures:
    """The PAS of all windows, in canonical units."""

    windows: Array
    pairs: Array  # the two segments, numbered within the window
    locations: Array
    scales: Array
    descriptors: Array
    weights: Array  # edge strength, less for what lies off the region's boundary


@dataclass(frozen=True, eq=False)
class Parts:
    types: Array
    locations: Array
    scales: Array
    confidences: Array  # votes a window
    spread: float  # in canonical units


@dataclass(frozen=True, eq=False)
class PartVotes:
    parts: Parts
    maps: Array  # (types, rows, columns) over the frame's box: the votes at the best scale


@stage(cost=1, per_group=True)
def gather_pas(pas: Sequence[Pas], segments: Sequence[Segments], regions: Foreground, windows: Windows) -> PasFeatures:
    frame, weights = windows.frame, []
    for pairs, network, boundary in zip(pas, segments, regions.boundaries, strict=True):
        relevance = (frame.outward < 1.04).astype(np.float32)
        if boundary is not None:
            inside = frame.filled(boundary.points)
            relevance = np.maximum((1 - abs(2 * blurred(inside, 2) - 1)) ** 2, 0.05 * inside)
        running = np.concatenate([[0], frame.sample(relevance, frame.from_pixels(network.points)).cumsum(dtype=float)])
        first, last = network.spans.T
        weights.append(
            pairs.strengths * ((running[last + 1] - running[first]) / (last - first + 1))[pairs.pairs].prod(1)
        )
    kept = np.concatenate(weights) > 0.01
    return PasFeatures(
        np.repeat(np.arange(len(pas)), [len(item.pairs) for item in pas])[kept],
        np.concatenate([item.pairs for item in pas])[kept],
        frame.from_pixels(np.concatenate([item.locations for item in pas]))[kept],
        np.concatenate([item.scales for item in pas])[kept] * frame.pixel,
        np.concatenate([item.descriptors for item in pas])[kept],
        np.concatenate(weights)[kept],
    )


@stage("Clustering PAS", cost=2, per_group=True)
def cluster_pas(pas_features: PasFeatures, settings: CodebookSettings, rng: np.random.Generator) -> Codebook:
    return learn_codebook(pas_features.descriptors, pas_features.weights, settings, rng=rng)


@stage("Voting for parts", cost=1, per_group=True)
def find_parts(pas_features: PasFeatures, codebook: Codebook, windows: Windows, settings: PartSettings) -> PartVotes:
    """Each PAS votes for its place and scale in every type that it resembles. Peaks are parts."""
    frame = windows.frame
    side = frame.aspect**0.5
    spread = settings.spread * side
    xs, ys = (np.linspace(-half, half, max(round(2 * half / side * _CELLS), 3)) for half in frame.box[2:])
    layers = np.log(_SMALLEST * side) + SCALE_STEP * np.arange(_LAYERS)
    across, down, deep = (
        np.exp(-0.5 * ((values[:, None] - grid) / width) ** 2).astype(np.float32)
        for values, grid, width in (
            (pas_features.locations[:, 0], xs, spread),
            (pas_features.locations[:, 1], ys, spread),
            (np.log(pas_features.scales), layers, 0.7 * SCALE_STEP),
        )
    )
    # Longer pairs are rarer and more distinctive, so their votes weigh more.
    ballots = codebook.likeness(pas_features.descriptors) * (pas_features.weights * pas_features.scales / side)[:, None]
    reach = (down[:, :, None] * across[:, None]).reshape(len(down), len(ys) * len(xs))
    by_type = (ballots.astype(np.float32)[:, :, None] * deep[:, None]).reshape(len(down), ballots.shape[1] * _LAYERS)
    votes = (by_type.T @ reach).reshape(-1, _LAYERS, len(ys), len(xs)) / len(windows)
    maps = votes.max(axis=1)
    peaks = [(plane >= cv2.dilate(plane, np.ones((3, 3), np.uint8))) & (plane > 1e-6) for plane in maps]
    kind, row, column = np.nonzero(np.reshape(peaks, maps.shape))
    best = np.argsort(-maps[kind, row, column], kind="stable")[: settings.count]
    kind, row, column = kind[best], row[best], column[best]
    scales = np.exp(layers[votes[kind, :, row, column].argmax(axis=1)])
    return PartVotes(Parts(kind, np.column_stack([xs[column], ys[row]]), scales, maps[kind, row, column], spread), maps)
