"""Distances, samples and the few leading directions in which groups are sought."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array


def squared_distances(first: Array, second: Array) -> Array:
    squares = first @ second.T
    squares *= -2
    squares += np.einsum("ij,ij->i", first, first)[:, None]
    squares += np.einsum("ij,ij->i", second, second)
    return np.maximum(squares, 0, out=squares)


def sample_rows(count: int, most: int, rng: np.random.Generator) -> Array:
    """All the rows, or a sorted random `most` of them."""
    return np.arange(count) if count <= most else np.sort(rng.choice(count, most, replace=False))


def pair_distances(vectors: Array) -> Array:
    """The distances between distinct vectors; a single 1 if all coincide, so that widths stay positive."""
    squares = squared_distances(vectors, vectors)[np.triu_indices(len(vectors), 1)]
    squares = squares[squares > 1e-6 * squares.max(initial=0)]
    return np.sqrt(squares) if len(squares) else np.ones(1)


@dataclass(frozen=True, eq=False)
class Projection:
    mean: Array
    axes: Array  # (d, reduced); no columns means that vectors are only centred

    def __call__(self, vectors: Array) -> Array:
        vectors = np.asarray(vectors, np.float32)
        return vectors @ self.axes - self.mean @ self.axes if self.axes.size else vectors - self.mean


def leading_axes(vectors: Array, count: int, rng: np.random.Generator) -> Projection:
    """Principal axes by subspace iteration (Halko, Martinsson and Tropp, 2011). A count of 0 keeps every axis."""
    mean = vectors.mean(0, dtype=float).astype(np.float32)
    if not 0 < count < vectors.shape[1]:
        return Projection(mean, np.empty((len(mean), 0), np.float32))
    centred = vectors - mean
    basis = rng.standard_normal((len(vectors), min(count + 8, len(vectors))), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(centred @ (centred.T @ basis))[0]
    axes = np.linalg.svd(centred.T @ basis, full_matrices=False)[0][:, :count]
    return Projection(mean, np.ascontiguousarray(axes * np.sign(axes.sum(0) + 1e-9), np.float32))
