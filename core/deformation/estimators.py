"""PCA and kernel PCA as scikit-learn transformers, for any table of numbers."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ..base.arrays import Array
from .components import KernelComponents, LinearComponents, fit_kernel, fit_linear, sample_anchors
from .kernels import Kernel, median_distance
from .preimages import make_preimage
from .settings import KERNELS, PREIMAGES


class _Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.model_.scores(validate_data(self, X, dtype=float, reset=False))

    def _keep(self, model: LinearComponents | KernelComponents) -> Self:
        self.model_ = model
        self.n_components_ = self._n_features_out = len(model.variances)
        self.explained_variance_ratio_ = model.variances / (model.total or 1)
        return self


class PCA(_Transformer):
    """Keeps at most `n_components`, and never more than the rank."""

    def __init__(self, n_components: int = 10) -> None:
        self.n_components = n_components

    def fit(self, X: Any, y: Any = None) -> Self:
        model = fit_linear(validate_data(self, X, dtype=float), self.n_components)
        self._back = model.rows
        return self._keep(model)

    def inverse_transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return self._back(check_array(X, dtype=float))


class KernelPCA(_Transformer):
    """`sigma` is in the units of the data; None takes twice the median distance between rows.

    `random_state` picks the rows through which a very large kernel matrix is approximated.
    """

    def __init__(
        self,
        n_components: int = 10,
        *,
        kernel: str = "gaussian",
        sigma: float | None = None,
        degree: int = 3,
        preimage: str = "ridge",
        random_state: int | None = 0,
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.sigma = sigma
        self.degree = degree
        self.preimage = preimage
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.kernel not in KERNELS or self.preimage not in PREIMAGES:
            raise ValueError(f"kernel must be one of {KERNELS} and preimage one of {tuple(PREIMAGES)}.")
        rows = validate_data(self, X, dtype=float, copy=True)
        kernel = Kernel(self.kernel, self.sigma or 2 * median_distance(rows), self.degree)
        anchors = sample_anchors(rows, np.random.default_rng(self.random_state))
        model, scores = fit_kernel(rows, kernel, self.n_components, anchors)
        self._back = make_preimage(self.preimage, model, scores if anchors is None else model.scores(anchors))
        return self._keep(model)

    def inverse_transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return self._back(check_array(X, dtype=float))
