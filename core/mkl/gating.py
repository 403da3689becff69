"""Which group an item belongs to, judged from its base kernels alone."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array
from ..grouping.groups import Groups, fit_groups
from ..grouping.kmeans import kmeans, nearest_centre
from ..grouping.space import sample_rows
from .settings import MklSettings

_LANDMARKS = 128


@dataclass(frozen=True, eq=False)
class Gate:
    """Kernel PCA of the average kernel on a few landmark rows, then E2LSH or k-means in that space."""

    landmarks: Array
    axes: Array
    hashed: Groups | None
    centres: Array

    def points(self, base: Array) -> Array:
        """Coordinates from (M, n, rows) kernels against the training rows."""
        return base.take(self.landmarks, axis=2).mean(0, dtype=np.float32) @ self.axes

    def assign(self, base: Array) -> Array:
        points = self.points(base)
        return self.hashed.assign(points) if self.hashed else nearest_centre(points, self.centres)


def fit_gate(base: Array, settings: MklSettings, rng: np.random.Generator) -> tuple[Gate, Array]:
    """The gate and the group of each training row. Labels play no part."""
    landmarks = sample_rows(base.shape[1], _LANDMARKS, rng)
    kernel = base[:, landmarks[:, None], landmarks].mean(0, dtype=float)
    values, vectors = np.linalg.eigh(kernel - kernel.mean(0) - kernel.mean(1)[:, None] + kernel.mean())
    leading = slice(-(settings.groups.dimensions or len(values)), None)
    axes = vectors[:, leading] / np.sqrt(np.maximum(values[leading], 1e-3))
    gate = Gate(landmarks, (axes - axes.mean(0)).astype(np.float32), None, np.empty((0, 0)))
    points = gate.points(base)
    groups = fit_groups(points, settings.groups, rng=rng)
    if settings.method == "e2lsh-mkl":
        return replace(gate, hashed=groups), groups.labels
    # k-means cannot count groups, so it is given E2LSH's count.
    centres = kmeans(points, groups.count, rng)
    used, labels = np.unique(nearest_centre(points, centres), return_inverse=True)
    return replace(gate, centres=centres[used]), labels
