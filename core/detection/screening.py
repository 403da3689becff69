"""The first step of the verifier's cascade: a linear score that drops most proposals at a glance."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..features.crops import GLANCE
from ..mkl.classifier import Features
from .describing import LAYOUT
from .ridge import solve_ridge

_KEPT = 10
_HOPEFUL = -0.3  # a proposal graded this well is kept too, however crowded its photo
_RIDGE = 1.3  # as a share of the rows' mean squared length
_STRENGTH_WEIGHT = 0.1


@dataclass(frozen=True, eq=False)
class Screen:
    weights: Array
    strength_weight: float
    bias: float

    def passing(self, features: Features, strengths: Array) -> Array:
        """The rows that are worth the kernels."""
        grades = _joined(features) @ self.weights + self.strength_weight * strengths + self.bias
        return np.flatnonzero(grades >= min(np.sort(grades)[-_KEPT:][0], _HOPEFUL))


def learn_screen(features: Features, grades: Array, strengths: Array) -> Screen:
    """Ridge regression. `strengths` are any proposals' own scores, which set the scale of that term."""
    glances = _joined(features)
    mean = glances.mean(axis=0)
    centred = (glances - mean).astype(float)
    weights = solve_ridge(centred.T @ centred, centred.T @ grades, _RIDGE, len(glances))
    weight = _STRENGTH_WEIGHT / (strengths.std() + 1e-3)
    return Screen(weights, float(weight), float(grades.mean() - mean @ weights - weight * strengths.mean()))


def _joined(features: Features) -> Array:
    return np.column_stack([features[GLANCE], 4 * features[LAYOUT]])
