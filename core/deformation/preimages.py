"""Three ways back from kernel scores to rows. A point in feature space is seldom the image of any row."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..base.arrays import Array, spaced
from ..grouping.space import squared_distances
from .components import KernelComponents, fit_kernel
from .kernels import Kernel

Preimage = Callable[[Array], Array]

RIDGE_WIDTHS = (1.4, 0.7, 0.35)  # in root-mean-square distances between scores
_RIDGES = np.logspace(-8, 1, 19)
_MAX_CENTRES = 128
# Generalised cross-validation undersmooths small samples unless it is charged extra for each degree of freedom.
_FREEDOM_COST = 1.4
_HEADROOM = 2.5  # The kernel term is capped at this many times the linear fit's largest training residual.
NEIGHBOURS = 10


def make_preimage(
    method: str, components: KernelComponents, scores: Array, widths: tuple[float, ...] = RIDGE_WIDTHS
) -> Preimage:
    """The map from scores to rows, for as many modes as `scores`, the anchors' own, has columns."""
    if method == "ridge" or not scores.shape[1]:
        # The linear kernel's pre-image is exact, so there is nothing to add to the straight line.
        return fit_ridge(scores, components.anchors, () if components.kernel.name == "linear" else widths)
    if method == "fixed-point":
        return partial(fixed_point, components, scores)
    return partial(by_distances, components)


@dataclass(frozen=True, eq=False)
class Ridge:
    """Linear regression on the scores, plus Gaussian kernel ridge regression on its residuals."""

    intercept: Array
    slopes: Array
    kernel: Kernel
    centres: Array
    weights: Array
    level: Array  # the kernel term's mean over the training scores
    ceiling: float  # the cap on the centred kernel term, which could grow without bound away from the data

    def __call__(self, scores: Array) -> Array:
        bend = self.kernel(scores, self.centres) @ self.weights - self.level
        size = np.sqrt(np.einsum("ij,ij->i", bend, bend))[:, None]
        return self.intercept + scores @ self.slopes + bend / np.maximum(size / self.ceiling, 1)


def fit_ridge(scores: Array, rows: Array, widths: tuple[float, ...] = RIDGE_WIDTHS) -> Ridge:
    """Kernel ridge regression (Bakır, Weston and Schölkopf), smoothed by generalised cross-validation.

    Where the kernel term does not help, the map stays linear, which with a wide kernel is PCA's own reconstruction.
    """
    n, count = scores.shape
    middle, mean = scores.mean(axis=0), rows.mean(axis=0)
    centred = scores - middle
    slopes = np.linalg.pinv(centred.T @ centred, hermitian=True) @ (centred.T @ rows) if count else rows[:0]
    intercept, missed = mean - middle @ slopes, rows - mean - centred @ slopes
    best = Ridge(intercept, slopes, Kernel("linear"), scores[:0], rows[:0], 0 * mean, 1)
    freedom, energy = n - count - 1, np.vdot(missed, missed)
    if not count or freedom < 3:
        return best
    lowest, ceiling = energy / freedom**2, _HEADROOM * float(np.linalg.norm(missed, axis=1).max())
    for width in widths:
        kernel = Kernel("gaussian", width * float(np.sqrt(2 * np.vdot(centred, centred) / n)))
        basis, features = fit_kernel(scores, kernel, n, spaced(scores, _MAX_CENTRES) if n > _MAX_CENTRES else None)
        strengths, overlaps = n * basis.variances, features.T @ missed
        kept = strengths / (strengths + _RIDGES[:, None])
        left = energy - (kept * (2 - kept)) @ (np.square(overlaps).sum(axis=1) / strengths)
        spare = freedom - _FREEDOM_COST * kept.sum(axis=1)
        errors = np.where(spare >= 1, left / np.maximum(spare, 1) ** 2, np.inf)
        if errors.min() >= lowest:
            continue
        lowest, weights = errors.min(), overlaps / (strengths + _RIDGES[errors.argmin()])[:, None]
        best = Ridge(intercept, slopes, kernel, basis.anchors, basis.axes @ weights, basis.offsets @ weights, ceiling)
    return best


def fixed_point(components: KernelComponents, known: Array, scores: Array) -> Array:
    """Mika and others' iteration, started from the anchor whose scores, in `known`, are nearest."""
    kernel, anchors = components.kernel, components.anchors
    mix = _expansion(components, scores)
    rows = anchors[squared_distances(scores, known).argmin(axis=1)]
    for _ in range(50):
        if kernel.name == "gaussian":
            pulls = mix * kernel(rows, anchors)
            totals = pulls.sum(axis=1, keepdims=True)
        else:
            pulls = mix * (rows @ anchors.T) ** (kernel.power - 1)
            totals = np.square(rows).sum(axis=1, keepdims=True) ** (kernel.power - 1)
        # Far from the data the pulls cancel and the step is meaningless, so the row stays where it is.
        moved = np.divide(pulls @ anchors, totals, out=rows.copy(), where=totals > 1e-9)
        if kernel.power > 1:
            # The step divides by the row's size to the power d - 1, so sizes would swing ever wider. This settles them.
            before, after = np.linalg.norm([rows, moved], axis=2, keepdims=True).clip(1e-100)
            moved *= (before / after) ** (1 - 1 / kernel.power)
        rows, step = moved, np.abs(moved - rows).max(initial=0)
        if step <= 1e-7 * np.abs(anchors[0]).max():
            break
    return rows


def by_distances(components: KernelComponents, scores: Array) -> Array:
    """Kwok and Tsang: turn distances to the nearest anchors in feature space into plain ones, and triangulate."""
    kernel, anchors = components.kernel, components.anchors
    mix = _expansion(components, scores)
    products = mix @ kernel(anchors, anchors)
    own = (products * mix).sum(axis=1, keepdims=True)
    if kernel.name == "gaussian":
        squares = -2 * kernel.sigma**2 * np.log(np.maximum(products + (1 - own) / 2, 1e-12))
    else:
        own, products = (np.sign(value) * np.abs(value) ** (1 / kernel.power) for value in (own, products))
        squares = own + np.square(anchors).sum(axis=1) - 2 * products
    nearest = np.argsort(squares, axis=1)[:, :NEIGHBOURS]
    middle = anchors[nearest].mean(axis=1, keepdims=True)
    around = anchors[nearest] - middle
    gram = around @ around.transpose(0, 2, 1)
    gaps = np.einsum("nii->ni", gram) - np.take_along_axis(squares, nearest, axis=1)
    return (middle + gaps[:, None] / 2 @ np.linalg.pinv(gram, 1e-8, hermitian=True) @ around)[:, 0]


def _expansion(components: KernelComponents, scores: Array) -> Array:
    """The points with these scores, as weights on the anchors' images."""
    return components.centre + scores @ components.axes[:, : scores.shape[1]].T
