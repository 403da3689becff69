"""A point distribution model (Cootes and others 1995) that a few examples suffice for. Points are complex numbers.

The examples' covariance is widened by smooth bending and by each point's own scatter, as in Lüthi and others' (2018)
Gaussian process morphable models, so that it also allows shapes that were not seen.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Array
from ..geometry.procrustes import align_all, as_complex, as_points

_REACH = 0.2  # of a bend, in sizes of the shape
_BEND, _SCATTER = 0.02, 0.007  # standard deviations, likewise
_MIRROR_GAIN = 0.7  # a mirror image must be this much nearer to count as one


@dataclass(frozen=True, eq=False)
class LandmarkPrior:
    mean: Array  # (p, 2), centred; its size, the longer side of its box, is 1
    covariance: Array  # (2p, 2p) of the examples, once laid over the mean

    @cached_property
    def z(self) -> Array:
        return as_complex(self.mean)

    @cached_property
    def _widened(self) -> Array:
        smooth = _BEND**2 * _kernel(self.z, self.z) + _SCATTER**2 * np.eye(len(self.z))
        return self.covariance + np.kron(smooth, np.eye(2))

    @cached_property
    def _posed(self) -> Array:
        """With any small change of pose allowed too."""
        poses = np.stack([self.z, 1j * self.z, self.z**0, 1j * self.z**0]).view(float)
        return self._widened + poses.T @ poses

    def pose(self, shapes: Array) -> tuple[Array, Array]:
        """The factors and offsets, each (..., 1), of the similarities that take the mean to (..., p) shapes."""
        return (shapes @ self.z.conj())[..., None] / np.vdot(self.z, self.z).real, shapes.mean(axis=-1, keepdims=True)

    def residuals(self, shapes: Array) -> Array:
        factor, offset = self.pose(shapes)
        return (shapes - offset) / factor - self.z

    def spreading(self, places: Array) -> Array:
        """The (p, m) matrix that spreads the landmarks' displacements smoothly to m places round the mean."""
        return np.linalg.solve(_kernel(self.z, self.z) + 0.001 * np.eye(len(self.z)), _kernel(self.z, places))

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        """(count, p) random residuals."""
        return (rng.normal(size=(count, self.mean.size)) @ np.linalg.cholesky(self._widened).T).view(complex)

    def surprise(self, shapes: Array) -> Array:
        """How many standard deviations each of the (..., p) points lies from where the others put it."""
        precision, count = np.linalg.inv(self._posed), len(self.z)
        pulls = (self.residuals(shapes).view(float) @ precision).reshape(*shapes.shape, 2)
        own = np.einsum("pipj->pij", precision.reshape(count, 2, count, 2))
        return np.sqrt(np.einsum("...pi,pij,...pj->...p", pulls, np.linalg.inv(own), pulls))

    def most_probable(self, shapes: Array, noise: Array) -> Array:
        """The shapes given (n, p) observations of them, whose (p, 2, 2) noise is in the frame of the mean."""
        factor, offset = self.pose(shapes)
        prior = self._posed
        errors = np.einsum("pq,pij->piqj", np.eye(len(noise)), noise).reshape(prior.shape)
        rows = self.residuals(shapes).view(float) @ np.linalg.solve(prior + errors, prior)
        return (self.z + rows.view(complex)) * factor + offset


def fit_prior(landmarks: Array) -> tuple[LandmarkPrior, Array, Array]:
    """From (n, p, 2) landmarks, NaN where missing, of which one set is complete.

    Also gives them as (n, p) points, completed and with mirror images conjugated, and which were mirror images.
    """
    z = as_complex(landmarks).copy()
    known = np.isfinite(z)
    whole = known.all(axis=1)
    reference = z[whole][0]
    for _ in range(2):
        flips = np.array([_misfit(row.conj(), reference) < _MIRROR_GAIN * _misfit(row, reference) - 1e-3 for row in z])
        flips ^= flips.mean() > 0.5
        shapes = np.where(flips[:, None], z.conj(), z)
        mean = align_all(as_points(shapes[whole]))[1]
        reference = as_complex(mean)
    bare = LandmarkPrior(mean / np.ptp(mean, axis=0).max(), np.zeros((mean.size, mean.size)))
    rows = bare.residuals(shapes[whole]).view(float)
    # A few examples make the points seem more closely tied than they are, so each gets some freedom of its own.
    prior = LandmarkPrior(bare.mean, (rows.T @ rows + np.diag(np.square(rows).mean(axis=0))) / len(rows))
    for number in np.flatnonzero(~whole):
        own, row = known[number], shapes[number]
        factor, offset = np.linalg.lstsq(np.column_stack([prior.z, prior.z**0])[own], row[own])[0]
        guess = np.where(own, row, prior.z * factor + offset)
        row[~own] = prior.most_probable(guess[None], np.where(own, 1e-8, 1e2)[:, None, None] * np.eye(2))[0, ~own]
    return prior, shapes, flips


def _misfit(shape: Array, reference: Array) -> float:
    """The Procrustes distance over the points that the shape has."""
    a, b = (points - points.mean() for points in (shape[np.isfinite(shape)], reference[np.isfinite(shape)]))
    return float(np.sqrt(max(1 - abs(np.vdot(a, b)) ** 2 / (np.vdot(a, a).real * np.vdot(b, b).real + 1e-300), 0)))


def _kernel(first: Array, second: Array) -> Array:
    """Affine maps and smooth bends."""
    return (first[:, None] * second.conj()).real * 4 + np.exp(-0.5 * np.abs((first[:, None] - second) / _REACH) ** 2)
