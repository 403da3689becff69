"""Fisher vectors (Perronnin, Sánchez and Mensink, 2010) of patches that carry their place."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Array
from ..grouping.kmeans import kmeans, nearest_centre
from ..grouping.space import sample_rows
from .batch import Batch, Feature, with_subjects
from .patches import Patches, joined, signed_root

_SAMPLE_PATCHES_A_WORD = 400


@dataclass(frozen=True)
class Encoding:
    dimensions: int
    whitening: float  # 0 keeps the principal axes' variances, 1 makes them equal
    place_weight: float  # of one standard deviation of the subject, against the whole spread of appearance


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A mixture of axis-aligned Gaussians over reduced appearance and place."""

    axes: Array
    offset: Array
    place_weight: float
    means: Array
    variances: Array
    priors: Array

    @cached_property
    def _scoring(self) -> Array:
        """The log density of each word as a linear function of a point's `_moments`."""
        constant = np.log(self.priors) - 0.5 * (self.means**2 / self.variances + np.log(self.variances)).sum(1)
        return np.column_stack([constant, self.means / self.variances, -0.5 / self.variances]).astype(np.float32)

    def posteriors(self, moments: Array, weights: Array | float = 1.0) -> Array:
        """(words, n), each column summing to its weight."""
        logs = self._scoring @ moments
        logs -= logs.max(0)
        # The floor keeps denormal numbers, which are slow, out of the products.
        chances = np.exp(np.maximum(logs, -25, out=logs), out=logs)
        chances *= weights / chances.sum(0)
        return chances

    def encode(self, patches: Patches, weights: Array) -> Array:
        """A unit vector: how the weighted patches pull on each word's mean and variance."""
        moments = _moments(patches, self.axes, self.offset, self.place_weight)
        count, first, second = _split(self.posteriors(moments, weights) @ moments.T)
        by_mean = (first - count * self.means) / np.sqrt(self.variances)
        by_variance = ((second - 2 * self.means * first + count * self.means**2) / self.variances - count) / 2**0.5
        vector = signed_root(np.hstack([by_mean, by_variance]) / np.sqrt(self.priors)[:, None])
        # Evening out the words stops one repeated texture from drowning the rest.
        vector /= np.sqrt(np.linalg.norm(vector, axis=1, keepdims=True) + 1e-6)
        return vector.ravel() / (np.linalg.norm(vector) + 1e-9)


def fisher_feature(title: str, extract: Callable[[Array, int], Patches], encoding: Encoding) -> Feature:
    """Fisher vectors of the patches that `extract` gives, placed and weighted by the image's subject."""

    def fit(batch: Batch, words: int, rng: np.random.Generator) -> Vocabulary:
        parts = []
        for pixels, subject in with_subjects(batch):
            vectors, places = extract(pixels, batch.size)
            rows = sample_rows(len(vectors), _SAMPLE_PATCHES_A_WORD * words // len(batch), rng)
            parts.append(Patches(vectors[rows], subject.relative(places[rows])))
        return fit_vocabulary(joined(parts), words, encoding, rng)

    def describe(batch: Batch, vocabulary: Vocabulary) -> list[Array]:
        rows = []
        for pixels, subject in with_subjects(batch):
            vectors, places = extract(pixels, batch.size)
            rows.append(vocabulary.encode(Patches(vectors, subject.relative(places)), subject.weights(places)))
        return rows

    return Feature(title, describe, fit)


def fit_vocabulary(sample: Patches, words: int, encoding: Encoding, rng: np.random.Generator) -> Vocabulary:
    mean = sample.vectors.mean(0)
    centred = sample.vectors - mean
    values, vectors = np.linalg.eigh((centred.T @ centred).astype(float) / len(centred))
    values = np.maximum(values[-encoding.dimensions :], 1e-4 * values[-1] + 1e-6)
    scales = values ** (-encoding.whitening / 2)
    axes = (vectors[:, -encoding.dimensions :] * scales / np.sqrt(values @ scales**2)).astype(np.float32)
    fixed = axes, mean @ axes, encoding.place_weight
    moments = _moments(sample, *fixed)
    points = np.ascontiguousarray(_split(moments.T)[1])
    centres = kmeans(points, words, rng, rounds=6)
    chances = (nearest_centre(points, centres) == np.arange(len(centres))[:, None]).astype(np.float32)
    floor = 0.02 * points.var(0) + 1e-5
    for _ in range(4):
        count, first, second = _split(chances @ moments.T)
        count = count + 1e-3
        variances = np.maximum(second / count - (first / count) ** 2, 0) + floor
        vocabulary = Vocabulary(*fixed, first / count, variances, (count[:, 0] + 1) / (count + 1).sum())
        chances = vocabulary.posteriors(moments)
    return vocabulary


def _moments(patches: Patches, axes: Array, offset: Array, place_weight: float) -> Array:
    """A column a patch: 1, its point, and the point's squares."""
    length = axes.shape[1] + 2
    moments = np.ones((1 + 2 * length, len(patches.vectors)), np.float32)
    np.matmul(axes.T, patches.vectors.T, out=moments[1 : length - 1])
    moments[1 : length - 1] -= offset[:, None]
    moments[length - 1 : length + 1] = place_weight * patches.places.T
    np.square(moments[1 : length + 1], out=moments[length + 1 :])
    return moments


def _split(rows: Array) -> list[Array]:
    return np.split(rows, [1, 1 + rows.shape[1] // 2], axis=1)
