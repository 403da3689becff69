"""E2LSH as a scikit-learn estimator."""

from dataclasses import fields
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ..base.arrays import Array
from .groups import GroupSettings, fit_groups
from .hashing import draw_family
from .neighbours import SEARCH_TABLES, NeighbourIndex, search_hashes, search_width

_DEFAULT = GroupSettings()


class E2LSH(ClusterMixin, BaseEstimator):
    """Groups and near neighbours by 2-stable hashing. The parameters are those of `GroupSettings`."""

    def __init__(
        self,
        max_groups: int = _DEFAULT.max_groups,
        *,
        width: float = _DEFAULT.width,
        hashes: int = _DEFAULT.hashes,
        tables: int = _DEFAULT.tables,
        min_size: int = _DEFAULT.min_size,
        pick_count: bool = _DEFAULT.pick_count,
        dimensions: int = _DEFAULT.dimensions,
        random_state: Any = 0,
    ) -> None:
        self.max_groups, self.width, self.hashes, self.tables = max_groups, width, hashes, tables
        self.min_size, self.pick_count, self.dimensions = min_size, pick_count, dimensions
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        vectors = validate_data(self, X, dtype=np.float32)
        settings = GroupSettings(**{item.name: getattr(self, item.name) for item in fields(GroupSettings)})
        self.groups_ = fit_groups(vectors, settings, rng=generator(self.random_state))
        self.labels_, self._vectors, self._index = self.groups_.labels, vectors, list[NeighbourIndex]()
        return self

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Let more items join. Those already there keep their groups."""
        if not hasattr(self, "groups_"):
            return self.fit(X)
        vectors = validate_data(self, X, dtype=np.float32, reset=False)
        self.groups_ = self.groups_.joined(vectors)
        self.labels_, self._vectors, self._index = self.groups_.labels, np.concatenate([self._vectors, vectors]), []
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.groups_.assign(validate_data(self, X, dtype=np.float32, reset=False))

    def kneighbors(self, X: Any, n_neighbors: int = 5) -> tuple[Array, Array]:
        """Distances and indices of the nearest items that share a bucket; inf and -1 where there are too few.

        The first query builds tables of its own, over all dimensions and with buckets sized for searching.
        """
        check_is_fitted(self)
        mean = self.groups_.projection.mean
        if not self._index:
            points = self._vectors - mean
            hashes, tables = self.hashes or search_hashes(len(points)), self.tables or SEARCH_TABLES
            width = self.width * self.groups_.median_distance or search_width(points, hashes, tables)
            family = draw_family(points.shape[1], hashes, tables, width, generator(self.random_state))
            self._index.append(NeighbourIndex.build(family, points))
        return self._index[0].query(validate_data(self, X, dtype=np.float32, reset=False) - mean, n_neighbors)


def generator(random_state: Any) -> np.random.Generator:
    return np.random.default_rng(check_random_state(random_state).randint(2**31))
