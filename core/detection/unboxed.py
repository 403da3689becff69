"""Objects that were left unboxed in training photos. The boxed ones, held out, show how such objects score."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from ..learning.training_set import TrainingSet

_FEWEST = 6
_CHANCE = 2.5  # few places in a photo without objects reach this template score
_ABUNDANT = 0.8  # look-alikes for each box


def lowest_likely(scores: Array, slack: float) -> float:
    """A score that nearly every object reaches, given those of a few."""
    return float(np.quantile(scores, 0.1)) - slack


def noticed(training: TrainingSet, unmatched: Sequence[Array], boxed: Array) -> Array:
    """Which photos hold too many look-alikes to have been boxed in full, though they are not marked partial.

    Args:
        training: The photos.
        unmatched: For each photo, the template scores of the places where nothing is boxed, one a place.
        boxed: The scores of the boxed objects.
    """
    boxes = np.array([len(photo.boxes(training.label)) for photo in training.photos])
    # Half of all objects score over the median.
    level = max(np.median(boxed), _CHANCE)
    estimates = np.array([2 * np.count_nonzero(scores >= level) for scores in unmatched], float)
    # A photo without boxes is labelled as background, so its look-alikes show how many come by chance.
    estimates -= 2 * estimates[boxes == 0].mean() if (boxes == 0).any() else 0
    unmarked = (boxes > 0) & ~np.array([photo.partial for photo in training.photos])
    everywhere = estimates[unmarked].sum() >= max(_ABUNDANT * boxes[unmarked].sum(), _FEWEST)
    return unmarked & (everywhere | (estimates >= np.maximum(2 * boxes, 3 * _FEWEST)))
