"""Objects that were left unboxed in training photos. The boxed ones, held out, show how such objects score."""

from collections.abc import Mapping

import numpy as np

from ..base.arrays import Array
from ..learning.training_set import TrainingSet

_FEWEST = 6
_DISTINCT = 3.5  # if the examples' median template score is lower, chance matches look just like them
_ABUNDANT = 0.8  # look-alikes for each box


def lowest_likely(scores: Array, slack: float) -> float:
    """A score that nearly every object reaches, given those of a few."""
    return float(np.quantile(scores, 0.1)) - slack


def noticed(training: TrainingSet, unmatched: Mapping[int, Array], boxed: Array) -> Array:
    """Which photos hold too many look-alikes to have been boxed in full, though they are not marked partial.

    Args:
        training: The photos.
        unmatched: For each photo that is not so marked, the template scores of the distinct places without a box.
        boxed: The scores of the boxed objects.
    """
    boxes = np.array([len(photo.boxes(training.label)) for photo in training.photos])
    if (level := np.median(boxed)) < _DISTINCT:
        return np.zeros(len(boxes), bool)
    estimates, searched = np.zeros(len(boxes)), np.isin(np.arange(len(boxes)), list(unmatched))
    for index, scores in unmatched.items():
        estimates[index] = 2 * np.count_nonzero(scores >= level)  # Half of all objects score over the median.
    unmarked, background = searched & (boxes > 0), searched & (boxes == 0)
    # A photo without boxes is labelled as background, so its look-alikes show how many come by chance.
    estimates -= 2 * estimates[background].mean() if background.any() else 0
    everywhere = estimates[unmarked].sum() >= max(_ABUNDANT * boxes[unmarked].sum(), _FEWEST)
    return unmarked & (everywhere | (estimates >= np.maximum(2 * boxes, 3 * _FEWEST)))
