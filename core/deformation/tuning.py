"""Sigma and the pre-image, chosen by the error on shapes that the fit has not seen."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array
from .components import fit_kernel
from .kernels import Kernel, median_distance
from .preimages import make_preimage
from .settings import PREIMAGES, ModeSettings

PAPER_SIGMA = 20.0
# In median distances. The first is so wide that its scores are PCA's; the others must beat it.
SIGMAS = (50.0, 2.0, 1.0, 0.5)
_MIN_SHAPES = 12  # With fewer, the folds' errors are mostly chance.
_MAX_SHAPES = 240
_FOLDS = 3
_RANKING_WIDTHS = (0.7,)  # One width of the ridge regression is enough to rank the candidates.
_MARGIN = 0.05  # the mean gain, as a log ratio of errors, that counts as more than chance
_LOSS_COST = 4  # A loss at any one mode count weighs this much more than the mean gain.


def choose(rows: Array, height: float, settings: ModeSettings, rng: np.random.Generator) -> tuple[Kernel, str]:
    """The kernel and pre-image that `settings` give or leave open, for aligned shapes of this height."""
    unit = median_distance(rows)
    if settings.kernel != "gaussian":
        kernels = [Kernel(settings.kernel, degree=settings.degree)]
    elif settings.paper_sigma:
        kernels = [Kernel("gaussian", PAPER_SIGMA * height)]
    else:
        kernels = [Kernel("gaussian", sigma * unit) for sigma in ((settings.sigma,) if settings.sigma else SIGMAS)]
    methods = tuple(PREIMAGES) if settings.preimage == "auto" else (settings.preimage,)
    if len(rows) < _MIN_SHAPES or len(kernels) * len(methods) == 1 or settings.kernel == "linear":
        return kernels[0], methods[0]
    sample = rows[rng.permutation(len(rows))[:_MAX_SHAPES]]
    if len(sample) < sample.shape[1]:  # QR keeps the distances and products, in fewer columns.
        sample = np.transpose(np.linalg.qr(sample.T, mode="r"))
    counts = sorted({1, min(3, settings.count), settings.count})
    by_kernel = np.array([_errors(sample, kernel, methods[:1], counts)[0] for kernel in kernels])
    best = _winner(by_kernel)
    others = _errors(sample, kernels[best], methods[1:], counts) if len(methods) > 1 else by_kernel[:0]
    return kernels[best], methods[_winner(np.array([by_kernel[best], *others]))]


def folds(count: int, parts: int) -> Iterator[Array]:
    """For each part, which of `count` shuffled rows it holds out."""
    return (np.arange(count) % parts == part for part in range(min(parts, count)))


def _errors(rows: Array, kernel: Kernel, methods: tuple[str, ...], counts: list[int]) -> Array:
    """The summed held-out error of each method at each mode count."""
    errors = np.zeros((len(methods), len(counts)))
    for held in folds(len(rows), _FOLDS):
        components, known = fit_kernel(rows[~held], kernel, counts[-1])
        scores = components.scores(rows[held])
        for (method, column), _ in np.ndenumerate(errors):
            some = known[:, : counts[column]]
            back = make_preimage(methods[method], components, some, _RANKING_WIDTHS)
            errors[method, column] += np.linalg.norm(back(scores[:, : counts[column]]) - rows[held], axis=1).sum()
    return errors


def _winner(errors: Array) -> int:
    """The first candidate, unless another is clearly better on the whole and hardly worse at any mode count."""
    ratios = np.log((errors + 1e-9) / (errors[0] + 1e-9))
    costs = ratios.mean(axis=1) + _LOSS_COST * np.maximum(ratios.max(axis=1), 0)
    return int(costs.argmin()) if costs.min() < -_MARGIN else 0
