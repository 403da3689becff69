"""The space in which a classifier seeks its groups, for use without labels."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..grouping.space import sample_rows
from .centring import LANDMARKS, Centring, centre_in_place
from .classifier import Features
from .gating import kernel_axes
from .gaussians import Gaussian, fit_gaussian, training_kernels


@dataclass(frozen=True, eq=False)
class KernelSpace:
    """The leading principal components of the average kernel, from a few landmark rows."""

    kernels: dict[str, Gaussian]
    centring: Centring
    axes: Array

    def __call__(self, features: Features) -> Array:
        base = np.stack([kernel.against(features[name]) for name, kernel in self.kernels.items()])
        return self.centring(base).mean(0) @ self.axes


def fit_space(features: Features, width: float, dimensions: int, rng: np.random.Generator) -> KernelSpace:
    """With no more rows than dimensions, the spare coordinates are 0."""
    rows = sample_rows(max(map(len, features.values())), LANDMARKS, rng)
    kernels = {name: fit_gaussian(vectors[rows], width) for name, vectors in features.items()}
    base = training_kernels(list(kernels.values()))
    centring = centre_in_place(base, rng)
    axes = kernel_axes(base.mean(0), dimensions)
    return KernelSpace(kernels, centring, np.pad(axes, ((0, 0), (0, dimensions - axes.shape[1]))))
