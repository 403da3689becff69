"""Pairs of adjacent segments (PAS; Ferrari, Fevrier, Jurie and Schmid 2008)."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from .segments import Segments

_SMALLEST_SCALE = 2.0  # pixels; closer midpoints give a descriptor that is all noise


@dataclass(frozen=True, eq=False)
class Pas:
    pairs: Array  # (n, 2) segments
    locations: Array  # the mean of the two midpoints
    scales: Array  # the distance between them
    # (n, 6): the unit step from midpoint to midpoint, both orientations, both lengths over the scale
    descriptors: Array
    strengths: Array


def find_pas(segments: Segments) -> Pas:
    ends = segments.ends
    middles, sides = ends.mean(axis=1), ends[:, 1] - ends[:, 0]
    step = middles[segments.links[:, 1]] - middles[segments.links[:, 0]]
    scales = np.hypot(*step.T)
    apart = scales >= _SMALLEST_SCALE
    pairs, step, scales = segments.links[apart], step[apart], scales[apart]
    # Left to right, or top to bottom when one is nearly above the other, so that like pairs are in like order.
    backwards = np.where(abs(step[:, 0]) > 0.2 * scales, step[:, 0], step[:, 1]) < 0
    pairs = np.where(backwards[:, None], pairs[:, ::-1], pairs)
    angles, lengths = np.arctan2(sides[:, 1], sides[:, 0]) % np.pi, np.hypot(*sides.T)
    unit = step / np.where(backwards, -scales, scales)[:, None]
    descriptors = np.column_stack([unit, angles[pairs], lengths[pairs] / scales[:, None]]).astype(np.float32)
    return Pas(pairs, middles[pairs].mean(axis=1), scales, descriptors, segments.strengths[pairs].mean(axis=1))


def dissimilarity(a: Array, b: Array) -> Array:
    """D = 4 |r_a - r_b| + 2 sum dtheta + sum |log(l_a / l_b)|, for each descriptor of `a` with each of `b`."""
    total = 4 * np.sqrt((a[:, None, 0] - b[:, 0]) ** 2 + (a[:, None, 1] - b[:, 1]) ** 2)
    for segment in (0, 1):
        turn = abs(a[:, None, 2 + segment] - b[:, 2 + segment])
        total += 2 * np.minimum(turn, np.pi - turn) + abs(np.log(a[:, None, 4 + segment]) - np.log(b[:, 4 + segment]))
    return total


def pas_sketch(descriptors: Array) -> Array:
    """The (n, 2 segments, 2 ends, 2) lines that descriptors stand for, centred and at scale 1."""
    middles = descriptors[:, None, :2] * np.array([-0.5, 0.5])[:, None]
    angles = descriptors[:, 2:4]
    halves = np.stack([np.cos(angles), np.sin(angles)], axis=-1) * descriptors[:, 4:, None] / 2
    return np.stack([middles - halves, middles + halves], axis=2)
