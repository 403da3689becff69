"""Linear discriminant analysis with a shrunken covariance, and its cross-validation."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from .anova import means_by

# Given a mask of the training rows, the predicted groups of the others.
Predictor = Callable[[Array], Array]


@dataclass(frozen=True, eq=False)
class Validation:
    confusion: Array  # (true, predicted) counts, averaged over the repeats
    predicted: Array  # of each row in the first repeat; -1 for a row that is never held out

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.confusion) / self.confusion.sum())

    @property
    def chance(self) -> float:
        """The accuracy of always naming the largest group."""
        return float(self.confusion.sum(axis=1).max() / self.confusion.sum())


def cross_validate(predict: Predictor, groups: Array, folds: Array) -> Validation:
    """`folds` is (repeats, n). Rows of fold -1 always train."""
    predicted = np.full(folds.shape, -1)
    for own, dealt in zip(predicted, folds, strict=True):
        for fold in np.unique(dealt[dealt >= 0]):
            own[dealt == fold] = predict(dealt != fold)
    confusion, held = np.zeros((groups.max() + 1,) * 2), predicted >= 0
    np.add.at(confusion, (np.broadcast_to(groups, folds.shape)[held], predicted[held]), 1)
    return Validation(confusion / len(folds), predicted[0])


def discriminant(rows: Array, groups: Array) -> Predictor:
    """Everything, the scaling and the shrinkage too, is learnt from the training rows alone."""

    def predict(training: Array) -> Array:
        present, numbers = np.unique(groups[training], return_inverse=True)
        means = means_by(rows[training], numbers)
        within = rows[training] - means[numbers]
        spread = np.sqrt(np.square(within).mean(axis=0) + 1e-6 * means.var(axis=0) + 1e-24)
        centre = means.mean(axis=0)
        means = (means - centre) / spread
        axes = np.linalg.solve(shrunken_covariance(within / spread), means.T)
        offsets = np.log(np.bincount(numbers)) - np.einsum("kd,dk->k", means, axes) / 2
        return present[((rows[~training] - centre) / spread @ axes + offsets).argmax(axis=1)]

    return predict


def shrunken_covariance(centred: Array) -> Array:
    """Ledoit and Wolf's (2004) estimate, which stays invertible with more columns than rows."""
    count, width = centred.shape
    sample = centred.T @ centred / count
    target = max(np.trace(sample) / width, 1e-12) * np.eye(width)
    noise = (np.square(np.square(centred).sum(axis=1)).mean() - np.square(sample).sum()) / count
    share = np.clip(noise / max(np.square(sample - target).sum(), 1e-300), 1e-4, 1)
    return (1 - share) * sample + share * target
