"""Kernels between rows of numbers."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array, spaced
from ..grouping.space import squared_distances


def median_distance(rows: Array) -> float:
    """Between rows that differ; 1 if none do."""
    sample = spaced(rows, 400)
    sample = sample - sample[0]
    squares = squared_distances(sample, sample)
    apart = squares[squares > 1e-12 * squares.max()]
    return float(np.sqrt(np.median(apart))) if len(apart) else 1.0


@dataclass(frozen=True)
class Kernel:
    """Gaussian, exp(-|x - y|^2 / (2 sigma^2)); polynomial, (x . y)^degree; or linear, x . y."""

    name: str
    sigma: float = 1.0
    degree: int = 1

    @property
    def power(self) -> int:
        return self.degree if self.name == "polynomial" else 1

    def __call__(self, a: Array, b: Array) -> Array:
        if self.name != "gaussian":
            return (a @ b.T) ** self.power
        values = squared_distances(a, b)
        values *= -0.5 / self.sigma**2
        return np.exp(values, out=values)

    def diagonal(self, rows: Array) -> Array:
        """k(x, x) of each row."""
        return np.ones(len(rows)) if self.name == "gaussian" else np.einsum("ij,ij->i", rows, rows) ** self.power
