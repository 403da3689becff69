"""Base kernels centred and brought to one scale.

Without this, groups could lower the objective just by weighting the kernels' constant parts differently. That makes
the group itself a strong feature, and every item put in the wrong group an error.
"""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..grouping.space import sample_rows

LANDMARKS = 128
_BLOCK = 64


@dataclass(frozen=True, eq=False)
class Centring:
    """Moves the origin of each feature space to the mean of a few landmark rows."""

    landmarks: Array
    offsets: Array  # (M, rows): each row's mean kernel with the landmarks, less theirs with each other
    scales: Array  # (M,): gives a mean diagonal of 1

    def __call__(self, base: Array) -> Array:
        """For (M, n, rows) kernels against the training rows."""
        centred = base - base.take(self.landmarks, axis=2).mean(2, np.result_type(base, np.float32), keepdims=True)
        centred -= self.offsets[:, None]
        centred *= self.scales[:, None, None]
        return centred


def centre_in_place(base: Array, rng: np.random.Generator) -> Centring:
    landmarks = sample_rows(base.shape[1], LANDMARKS, rng)
    means = base[:, landmarks].mean(1, np.float32)
    offsets = means - means[:, landmarks].mean(1, keepdims=True)
    diagonals = np.einsum("mii->mi", base).astype(np.float32)
    spreads = (diagonals - means - offsets).mean(1)
    varies = spreads > 1e-5 * np.abs(diagonals).mean(1)
    centring = Centring(landmarks, offsets, np.divide(1, spreads, out=np.zeros_like(spreads), where=varies))
    for start in range(0, base.shape[1], _BLOCK):
        base[:, start : start + _BLOCK] = centring(base[:, start : start + _BLOCK])
    return centring
