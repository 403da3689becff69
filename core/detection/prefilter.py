"""The first step of the verifier's cascade: a linear score on the cheapest features that drops most proposals."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..mkl.classifier import Features
from .crop_features import LAYOUT
from .ridge import solve_ridge

_SCALES = {"coarse hog": 1.0, "geodesic map": 0.6, LAYOUT: 4.0}
_RIDGE = 2.5  # as a share of the rows' mean squared length
_PROPOSAL_WEIGHT = 0.15
_THRESHOLD = -0.5


@dataclass(frozen=True, eq=False)
class Prefilter:
    weights: dict[str, Array]  # by feature
    proposal_weight: float
    bias: float
    kept: int = 10  # so many of the best always pass
    threshold: float = -0.3  # and so does any other that scores this, however crowded its photo

    def passing(self, features: Features, proposal_scores: Array) -> Array:
        """The rows that are worth the kernels."""
        scores = sum(features[name] @ weights for name, weights in self.weights.items())
        scores = scores + self.proposal_weight * proposal_scores + self.bias
        return np.flatnonzero(scores >= min(np.sort(scores)[-self.kept :][0], self.threshold))


def learn_prefilter(features: Features, soft_labels: Array, proposal_scores: Array) -> Prefilter:
    """Ridge regression. `proposal_scores` are those of any proposals, and only set the scale of their term."""
    scales = {name: scale for name, scale in _SCALES.items() if name in features}
    rows = np.column_stack([scale * features[name] for name, scale in scales.items()])
    mean = rows.mean(axis=0)
    centred = (rows - mean).astype(float)
    weights = solve_ridge(centred.T @ centred, centred.T @ soft_labels, _RIDGE, len(rows))
    weight = _PROPOSAL_WEIGHT / (proposal_scores.std() + 1e-3)
    bias = soft_labels.mean() - mean @ weights - weight * proposal_scores.mean()
    parts = np.split(weights, np.cumsum([features[name].shape[1] for name in scales])[:-1])
    by_name = {name: scale * part for (name, scale), part in zip(scales.items(), parts, strict=True)}
    return Prefilter(by_name, float(weight), float(bias), threshold=_THRESHOLD)
