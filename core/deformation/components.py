"""Principal components of rows of numbers, linear and in a kernel's feature space (Schölkopf, Smola and Müller)."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array
from .kernels import Kernel

# The kernel matrix is exact up to this many rows. Beyond, it is approximated through a sample of them.
MAX_EXACT = 2000
SAMPLED_ANCHORS = 1000
_BLOCK = 2000  # rows of a kernel matrix held at once
_ROUNDING = 1e-14  # Variance below this share of the rows' own magnitude is rounding error.


@dataclass(frozen=True, eq=False)
class LinearComponents:
    centre: Array  # (d,)
    axes: Array  # (k, d), orthonormal
    variances: Array  # (k,) mean squared score on each axis
    total: float  # the variance along all axes, kept or not

    def scores(self, rows: Array) -> Array:
        return (rows - self.centre) @ self.axes.T

    def rows(self, scores: Array) -> Array:
        return self.centre + scores @ self.axes[: scores.shape[-1]]


@dataclass(frozen=True, eq=False)
class KernelComponents:
    """The centre and axes in feature space are weighted sums of the anchors' images."""

    kernel: Kernel
    anchors: Array  # (m, d): the training rows, or a sample of very many
    centre: Array  # (m,)
    axes: Array  # (m, k): the paper's coefficients a
    offsets: Array  # (k,) the centre's projection on each axis: subtracting it centres a new row
    variances: Array
    total: float

    def scores(self, rows: Array) -> Array:
        if len(rows) > _BLOCK:
            return np.concatenate([self.scores(block) for block in _blocks(rows)])
        return self.kernel(rows, self.anchors) @ self.axes - self.offsets

    def signed(self, signs: Array) -> KernelComponents:
        return replace(self, axes=self.axes * signs, offsets=self.offsets * signs)


def fit_linear(rows: Array, count: int) -> LinearComponents:
    centre = rows.mean(axis=0)
    centred = rows - centre
    floor = _ROUNDING * np.vdot(rows, rows)
    if len(rows) < rows.shape[1]:
        values, vectors = _leading(centred @ centred.T, count, floor)
        axes = (vectors / np.sqrt(values)).T @ centred
    else:
        values, vectors = _leading(centred.T @ centred, count, floor)
        axes = vectors.T
    axes = axes * _signs(centred @ axes.T)[:, None]
    return LinearComponents(centre, axes, values / len(rows), float(np.vdot(centred, centred)) / len(rows))


def fit_kernel(rows: Array, kernel: Kernel, count: int, anchors: Array | None = None) -> tuple[KernelComponents, Array]:
    """The components and the rows' scores. Exact, unless `anchors` are given to approximate the kernel through."""
    fit = _exact(rows, kernel, count) if anchors is None else _approximate(rows, kernel, count, anchors)
    signs = _signs(fit[1])
    return fit[0].signed(signs), fit[1] * signs


def sample_anchors(rows: Array, rng: np.random.Generator) -> Array | None:
    """The anchors for `fit_kernel` that keep time and memory in proportion to the number of rows."""
    return None if len(rows) <= MAX_EXACT else rows[np.sort(rng.choice(len(rows), SAMPLED_ANCHORS, replace=False))]


def double_centred(gram: Array) -> Array:
    """Equation 15, in place: the Gram matrix of the same rows once their images have a mean of zero."""
    means = gram.mean(axis=0)
    gram -= means
    gram -= (means - means.mean())[:, None]
    return gram


def _exact(rows: Array, kernel: Kernel, count: int) -> tuple[KernelComponents, Array]:
    n = len(rows)
    gram = kernel(rows, rows)
    floor, means = _ROUNDING * np.trace(gram), gram.mean(axis=0)
    gram = double_centred(gram)
    values, vectors = _leading(gram, count, floor)  # equation 13
    # Coefficients that sum to zero cancel the terms of a new row's centring that do not depend on the anchor.
    axes = (vectors - vectors.mean(axis=0)) / np.sqrt(values)
    fitted = KernelComponents(kernel, rows, np.full(n, 1 / n), axes, means @ axes, values / n, np.trace(gram) / n)
    return fitted, vectors * np.sqrt(values)


def _approximate(rows: Array, kernel: Kernel, count: int, anchors: Array) -> tuple[KernelComponents, Array]:
    """Nyström's method: linear PCA of every row's coordinates in the span of the anchors' images."""
    gram = kernel(anchors, anchors)
    values, vectors = _leading(gram, len(anchors), _ROUNDING * np.trace(gram))
    basis = vectors / np.sqrt(values)
    features = np.empty((len(rows), len(values)))
    for block, result in zip(_blocks(rows), _blocks(features), strict=True):
        result[:] = kernel(block, anchors) @ basis
    linear = fit_linear(features, count)
    total = float(kernel.diagonal(rows).mean() - linear.centre @ linear.centre)
    offsets = linear.axes @ linear.centre
    fitted = KernelComponents(
        kernel, anchors, basis @ linear.centre, basis @ linear.axes.T, offsets, linear.variances, total
    )
    return fitted, features @ linear.axes.T - offsets


def _blocks(rows: Array) -> list[Array]:
    return np.split(rows, range(_BLOCK, len(rows), _BLOCK))


def _leading(matrix: Array, count: int, floor: float) -> tuple[Array, Array]:
    """Up to `count` eigenvalues above `floor`, largest first, and their vectors."""
    if len(matrix) > max(300, 10 * count) and np.trace(matrix) > floor:
        values, vectors = _lanczos(matrix, count)
    else:
        values, vectors = np.linalg.eigh(matrix)
    order = np.argsort(-values, kind="stable")[: min(count, np.count_nonzero(values > floor))]
    return values[order], vectors[:, order]


def _lanczos(matrix: Array, count: int) -> tuple[Array, Array]:
    from scipy.sparse.linalg import ArpackError, eigsh  # It is slow to import, and small fits do not need it.

    try:
        return eigsh(matrix, count, which="LA", tol=1e-10, maxiter=30, v0=np.cos(np.arange(len(matrix)) ** 2.0))
    except ArpackError:  # A very narrow kernel has many equal eigenvalues, on which Lanczos stalls.
        return np.linalg.eigh(matrix)


def _signs(scores: Array) -> Array:
    """The signs that make each axis's most extreme score positive, whatever the order or frame of the rows."""
    return np.where(scores.max(axis=0) >= -scores.min(axis=0), 1.0, -1.0)
