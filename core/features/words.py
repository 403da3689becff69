"""Local gradient patterns of a crop, pooled without regard to place: as visual words, and by their covariance."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..base.arrays import Array
from ..grouping.kmeans import kmeans

_DIMENSIONS = 24
_SAMPLE = 4000
_TINT_SCALES = np.array([300, 80, 80], np.float32)


@dataclass(frozen=True, eq=False)
class Words:
    mean: Array
    axes: Array  # the leading principal axes, partly whitened
    centres: Array

    def histograms(self, cells: Array, cover: Array) -> Array:
        """Soft word counts of (n, rows, columns, channels) HOG cells, weighted by (n, rows, columns) `cover`."""
        patterns, weights = self._weighted(cells, cover)
        likeness = np.maximum(patterns @ self.centres.T - np.float32(0.25), 0)
        return np.sqrt(weights @ np.square(likeness, out=likeness))

    def covariances(self, cells: Array, cover: Array, colours: Array) -> Array:
        """The weighted second moments of the cells' patterns, Lab colours and places."""
        (patterns, weights), (chosen, places) = self._weighted(cells, cover), _grid(*cells.shape[1:3])
        tints = (colours.reshape(len(cells), -1, 3)[:, chosen] - np.float32(128)) / _TINT_SCALES
        joint = np.concatenate([patterns, tints, np.broadcast_to(places, (len(cells), *places.shape))], axis=2)
        # The matrix square root keeps a few strong patterns from drowning the rest (Li and others 2017).
        values, vectors = np.linalg.eigh(joint.swapaxes(1, 2) * weights @ joint)
        roots = (vectors * np.sqrt(values.clip(0))[:, None]) @ vectors.swapaxes(1, 2)
        return roots[:, *np.triu_indices(joint.shape[2])]

    def _weighted(self, cells: Array, cover: Array) -> tuple[Array, Array]:
        weights = cover.reshape(len(cells), 1, -1)[..., _grid(*cells.shape[1:3])[0]] ** 2 + 0.02
        return _unit(_patterns(cells) @ self.axes - self.mean @ self.axes), weights / weights.sum(2, keepdims=True)


def learn_words(cells: Array, words: int, rng: np.random.Generator) -> Words:
    sample = np.concatenate(_patterns(cells))
    sample = sample[rng.permutation(len(sample))[:_SAMPLE]]
    mean = sample.mean(axis=0)
    variances, axes = np.linalg.eigh((sample - mean).T @ (sample - mean) / len(sample))
    variances = variances[-_DIMENSIONS:].clip(0)
    axes = axes[:, -_DIMENSIONS:] / np.sqrt(variances + 0.3 * variances.mean() + 1e-9)
    return Words(mean, axes, _unit(kmeans(_unit((sample - mean) @ axes), words, rng, rounds=5)))


def _patterns(cells: Array) -> Array:
    """Round each chosen cell, the four at its corners."""
    count, rows, columns, channels = cells.shape
    corners = _grid(rows, columns)[0][:, None] + [-columns - 1, -columns + 1, columns - 1, columns + 1]
    return cells.reshape(count, -1, channels).take(corners, axis=1).reshape(count, len(corners), -1)


@lru_cache(maxsize=32)
def _grid(rows: int, columns: int) -> tuple[Array, Array]:
    """Every other inner cell, as on a chessboard, and its place, with a constant that brings in the means."""
    row, column = np.nonzero(np.indices((rows - 2, columns - 2)).sum(axis=0) % 2 == 0)
    x, y = (column + 0.5) / (columns - 2) - 0.5, (row + 0.5) / (rows - 2) - 0.5
    places = np.column_stack([0.7 * x, 0.7 * y, np.full(len(x), 0.3)])
    return (row + 1) * columns + column + 1, places.astype(np.float32)


def _unit(rows: Array) -> Array:
    return rows / (np.sqrt(np.einsum("...i,...i", rows, rows))[..., None] + np.float32(1e-3))
