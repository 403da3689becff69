"""The multiple-kernel family as a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..base.arrays import Array
from ..grouping.estimator import generator
from ..grouping.groups import GroupSettings
from .classifier import fit_classifier
from .settings import MklSettings

_DEFAULT = MklSettings()


class MKLClassifier(ClassifierMixin, BaseEstimator):
    """One Gaussian kernel for each block of columns, combined as `MklSettings` describes.

    `views` gives the number of columns in each block. Without it, all columns form one.
    """

    def __init__(
        self,
        views: Sequence[int] | None = None,
        *,
        method: str = _DEFAULT.method,
        tune: bool = _DEFAULT.tune,
        cost: float = _DEFAULT.cost,
        hadamard: float = _DEFAULT.hadamard,
        shrinkage: float = _DEFAULT.shrinkage,
        kernel_width: float = _DEFAULT.kernel_width,
        max_groups: int = _DEFAULT.groups.max_groups,
        random_state: Any = 0,
    ) -> None:
        self.views, self.method, self.tune, self.cost, self.hadamard = views, method, tune, cost, hadamard
        self.shrinkage, self.kernel_width, self.max_groups = shrinkage, kernel_width, max_groups
        self.random_state = random_state

    def fit(self, X: Any, y: Any, photos: Any = None) -> Self:
        """Rows with equal `photos` stay together in tuning and calibration."""
        X, y = validate_data(self, X, y, dtype=(np.float64, np.float32))
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("A classifier needs more than one class.")
        if self.views is not None and (sum(self.views) != X.shape[1] or min(self.views) < 1):
            raise ValueError(f"The views must be positive and add up to the {X.shape[1]} columns.")
        names = ("method", "tune", "cost", "hadamard", "shrinkage", "kernel_width")
        settings = MklSettings(groups=GroupSettings(max_groups=self.max_groups), **{n: getattr(self, n) for n in names})
        rng = generator(self.random_state)
        self.classifier_ = fit_classifier(self._split(X), classes, settings, photos=photos, rng=rng)
        self.weights_, self.groups_ = self.classifier_.weights, self.classifier_.groups
        return self

    def decision_function(self, X: Any) -> Array:
        """Calibrated log-odds for two classes; for more, the logits of `predict_proba`."""
        margins = self._margins(X)
        return self.classifier_.calibration.logits(margins)

    def predict_proba(self, X: Any) -> Array:
        margins = self._margins(X)
        return self.classifier_.calibrated(margins)

    def predict(self, X: Any) -> Array:
        chosen = self.predict_proba(X).argmax(1)
        return self.classes_[chosen]

    def _margins(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.classifier_.decision(self._split(validate_data(self, X, dtype=np.float64, reset=False)))

    def _split(self, X: Array) -> dict[str, Array]:
        edges = np.cumsum([X.shape[1]] if self.views is None else self.views)[:-1]
        return {f"view {number}": block for number, block in enumerate(np.split(X, edges, axis=1))}
