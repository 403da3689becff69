"""Which group an item belongs to, judged from its base kernels alone."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..grouping.groups import Groups, fit_groups
from ..grouping.kmeans import kmeans, nearest_centre
from .settings import MklSettings


@dataclass(frozen=True, eq=False)
class GroupGate:
    """Kernel PCA of the average kernel, then E2LSH or k-means in that space. Works on centred (M, n, landmarks)."""

    axes: Array
    hashed: Groups | None
    centres: Array

    def assign(self, base: Array) -> Array:
        points = base.mean(0, np.float32) @ self.axes
        return self.hashed.assign(points) if self.hashed else nearest_centre(points, self.centres)


def fit_gate(base: Array, landmarks: Array, settings: MklSettings, rng: np.random.Generator) -> tuple[GroupGate, Array]:
    """The gate and the group of each training row. Labels play no part."""
    kernel = base.take(landmarks, axis=2).mean(0, np.float32)
    axes = kernel_axes(kernel[landmarks], settings.groups.dimensions or len(landmarks))
    points = kernel @ axes
    groups = fit_groups(points, settings.groups, rng=rng)
    if settings.method == "e2lsh-mkl":
        return GroupGate(axes, groups, groups.centres), groups.labels
    # k-means cannot count groups, so it is given E2LSH's count.
    centres = kmeans(points, groups.count, rng)
    used, labels = np.unique(nearest_centre(points, centres), return_inverse=True)
    return GroupGate(axes, None, centres[used]), labels


def kernel_axes(centred: Array, count: int) -> Array:
    """What takes a row of a centred kernel to its leading principal components."""
    values, vectors = np.linalg.eigh(centred.astype(float))
    axes = (vectors / np.sqrt(np.maximum(values, 1e-2)))[:, ::-1][:, :count]
    return np.ascontiguousarray(axes, np.float32)
