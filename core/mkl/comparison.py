"""The methods of the family scored on the same kernels and the same held-out photos."""

import time
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from .settings import MklSettings
from .solver import Solver
from .validation import class_margins, split_by_photo

_PARTS = 4


@dataclass(frozen=True, eq=False)
class Trial:
    """One method's results on the held-out rows."""

    method: str
    rows: Array
    truth: Array
    margins: Array  # (rows, classes)
    parts: Array  # the fold, or the part of the test set, of each row
    seconds: float  # a fit, tuning included

    @property
    def predicted(self) -> Array:
        return self.margins.argmax(1)

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.predicted == self.truth))

    @property
    def spread(self) -> float:
        """The standard deviation of the accuracy over the parts."""
        right = self.predicted == self.truth
        accuracies = [right[self.parts == part].mean() for part in np.unique(self.parts)]
        return float(np.std(accuracies, ddof=len(accuracies) > 1))

    @property
    def average_precision(self) -> float:
        """The mean over classes of the AP with which each class's margin ranks the rows."""
        precisions = []
        for label in np.unique(self.truth):
            ranks = np.flatnonzero(self.truth[np.argsort(-self.margins[:, label], kind="stable")] == label)
            precisions.append(np.mean(np.arange(1, len(ranks) + 1) / (ranks + 1)))
        return float(np.mean(precisions))

    @property
    def confusion(self) -> Array:
        """Counts by true class (rows) and predicted class."""
        count = self.margins.shape[1]
        return np.bincount(self.truth * count + self.predicted, minlength=count**2).reshape(count, count)


def try_method(
    base: Array, classes: Array, photos: Array, settings: MklSettings, *, test: Array | None = None, seed: int = 0
) -> Trial:
    """Scores the rows that `test` marks after training on the rest, or without it, every row by cross-validation.

    Groups, tuning and weights are learnt anew from each training part.
    """
    rng = np.random.default_rng(seed)
    if test is None:
        parts = split_by_photo(classes, photos, _PARTS, rng)
        held = [parts == part for part in np.unique(parts[parts >= 0])]
    else:
        parts, held = np.where(test, np.cumsum(test) % _PARTS, -1), [test]
    if not (parts >= 0).any():
        raise ShapewrightError("No photo can be held out to score the methods. Give each class at least two photos.")
    margins, seconds = np.full((len(classes), classes.max() + 1), -9.0), []
    for out in held:
        train = np.flatnonzero(~out)
        known, numbers = np.unique(classes[train], return_inverse=True)
        columns = base.take(train, axis=2)
        start = time.perf_counter()
        model = Solver(columns.take(train, axis=1), numbers, photos[train], settings, np.random.default_rng(seed)).fit()
        seconds.append(time.perf_counter() - start)
        margins[np.ix_(out, known)] = class_margins(model.margins(columns[:, out].astype(np.float32, copy=False)))
    rows = np.flatnonzero(parts >= 0)
    return Trial(settings.method, rows, classes[rows], margins[rows], parts[rows], float(np.mean(seconds)))
