"""PCA and kernel PCA as scikit-learn transformers, for any table of numbers."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ..base.arrays import Array
from ..base.parallel import one_blas_thread
from .components import KernelComponents, LinearComponents, double_centred, fit_kernel, fit_linear, sample_anchors
from .kernels import Kernel, median_distance
from .preimages import make_preimage
from .settings import KERNELS, PREIMAGES


class _Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    _back: Callable[[Array], Array] | None

    def transform(self, X: Any) -> Array:
        """The (m, n_components_) scores of m rows."""
        check_is_fitted(self)
        return self.model_.scores(validate_data(self, X, dtype=float, reset=False))

    def inverse_transform(self, X: Any) -> Array:
        """The rows that have these (m, n_components_) scores."""
        check_is_fitted(self)
        if self._back is None:
            raise ValueError("A precomputed kernel has no rows to go back to.")
        return self._back(check_array(X, dtype=float))

    def _keep(self, model: LinearComponents | KernelComponents) -> Self:
        self.model_ = model
        self.n_components_ = self._n_features_out = len(model.variances)
        self.explained_variance_ratio_ = model.variances / (model.total or 1)
        return self


class PCA(_Transformer):
    """Principal component analysis.

    Args:
        n_components: The most components to keep. There are never more than the rank of the centred rows.

    Attributes:
        n_components_: How many were kept.
        explained_variance_ratio_: Each component's share of the variance.
    """

    def __init__(self, n_components: int = 10) -> None:
        self.n_components = n_components

    @one_blas_thread()
    def fit(self, X: Any, y: Any = None) -> Self:
        model = fit_linear(validate_data(self, X, dtype=float), self.n_components)
        self._back = model.rows
        return self._keep(model)


class KernelPCA(_Transformer):
    """Kernel principal component analysis (Schölkopf, Smola and Müller, 1998), with pre-images.

    Args:
        n_components: The most components to keep.
        kernel: "gaussian", "polynomial", "linear", "precomputed" or a function. With "precomputed", `fit` takes the
            (n, n) Gram matrix and `transform` the (m, n) kernel values with the training rows. A function takes two
            rows and gives a number, or takes (m, d) and (n, d) arrays and gives an (m, n) one.
        sigma: The Gaussian kernel's width, in the units of the data. None is twice the median distance between rows.
        degree: The polynomial kernel's power.
        preimage: How `inverse_transform` works: "ridge", "fixed-point" or "distances". Only "ridge" suits a function.
        random_state: Picks the rows through which a named kernel is approximated above 2,000 rows (Nyström's method).

    Attributes:
        n_components_: How many components were kept.
        eigenvalues_: (k,) eigenvalues of the centred Gram matrix, largest first. Each is n times a score's variance.
        eigenvectors_: (n, k) unit eigenvectors of that matrix.
        centred_gram_: The (n, n) matrix itself, which is computed each time it is asked for.
        explained_variance_ratio_: Each component's share of the variance in feature space.
    """

    def __init__(
        self,
        n_components: int = 10,
        *,
        kernel: str | Callable[[Array, Array], Any] = "gaussian",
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

    @one_blas_thread()
    def fit(self, X: Any, y: Any = None) -> Self:
        named = self.kernel in KERNELS
        if not (named or callable(self.kernel) or self.kernel == "precomputed"):
            raise ValueError(f"kernel must be a function, 'precomputed' or one of {KERNELS}.")
        if self.preimage not in (allowed := tuple(PREIMAGES) if named else ("ridge",)):
            raise ValueError(f"With this kernel, preimage must be one of {allowed}.")
        rows = self.X_fit_ = validate_data(self, X, dtype=float, copy=True)
        anchors = sample_anchors(rows, np.random.default_rng(self.random_state)) if named else None
        model, scores = fit_kernel(rows, self._kernel(rows), self.n_components, anchors)
        self.eigenvalues_ = model.variances * len(rows)
        self.eigenvectors_ = scores / np.sqrt(self.eigenvalues_)
        known = scores if anchors is None else model.scores(anchors)
        self._back = None if self.kernel == "precomputed" else make_preimage(self.preimage, model, known)
        return self._keep(model)

    @property
    def centred_gram_(self) -> Array:
        check_is_fitted(self)
        assert isinstance(self.model_, KernelComponents)
        return double_centred(self.model_.kernel(self.X_fit_, self.X_fit_))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"  # Cross-validation must then cut columns too.
        return tags

    def _kernel(self, rows: Array) -> Kernel:
        if callable(self.kernel):
            return _GivenKernel("callable", function=self.kernel, by_rows=not _takes_tables(self.kernel, rows))
        if self.kernel != "precomputed":
            return Kernel(self.kernel, self.sigma or 2 * median_distance(rows), self.degree)
        if rows.shape[0] != rows.shape[1] or not np.allclose(rows, rows.T, atol=1e-6 * np.abs(rows).max()):
            raise ValueError("A precomputed kernel must be a square, symmetric matrix.")
        return _GivenKernel("precomputed")


@dataclass(frozen=True)
class _GivenKernel(Kernel):
    """The user's function. Without one, the rows are kernel values already."""

    function: Callable[[Array, Array], Any] | None = None
    by_rows: bool = False

    def __call__(self, a: Array, b: Array) -> Array:
        if self.function is None:
            return a.copy()
        return np.array([[self.function(x, y) for y in b] for x in a] if self.by_rows else self.function(a, b), float)


def _takes_tables(function: Callable[[Array, Array], Any], rows: Array) -> bool:
    """scikit-learn's KernelPCA gives a kernel two rows and its SVC two tables, so functions of both kinds are about."""
    with suppress(ValueError, TypeError, IndexError):
        return np.shape(function(rows[[0, -1]], rows[[0, 0, -1]])) == (2, 3)
    return False
