"""What is known of a class's shape and size, in the form in which the fit uses it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Array, spread
from ..deformation.modes import Modes, fit_modes
from ..deformation.settings import ModeSettings
from ..geometry.procrustes import as_complex, as_points, fit_similarity
from ..matching.curves import Curves
from .correspondence import Numbering, learn_numbering
from .heads import head_first
from .rings import concavities, perimeters, signed_areas, thicknesses

MODES = 12  # that a fit may use
_EXEMPLARS = 48
_MOST_SHAPES = 300
_OUTLIER = 6  # an outline that mismatches this many times as much as most is two objects or a part of one


@dataclass(frozen=True, eq=False)
class ShapePrior:
    numbering: Numbering
    modes: Modes
    sizes: Array  # (n, 2): the logarithms of the perimeter and of the area of each training outline
    matches: Array  # (n, p, 2): the training outlines, numbered, unmirrored and turned to lie along x
    kept: Array  # their places among the outlines given, of which gross outliers are left out
    exemplars: Array  # (m, p, 2) unlike training shapes, centred and at their own size, from which fits start
    head: Array | None = None  # weights that tell head from tail, if the outline is its own half turn

    @cached_property
    def mean(self) -> Array:
        return as_complex(self.modes.pca.mean)

    @cached_property
    def shape(self) -> Curves:
        """The mean, in the frame of `matches`."""
        return Curves(fit_similarity(self.modes.pca.mean, self.matches.mean(axis=0)), closed=True)

    @cached_property
    def longest(self) -> float:
        """No training object is longer than this, in working pixels."""
        return float(np.exp(self.sizes[:, 0].max()) / 2)

    def angles(self, rings: Array) -> Array:
        """Radians clockwise on screen from the learnt pose, in which point 0 is at the right."""
        turns = np.angle(self.aligned(clockwise(rings))[1] * (self.mean[0] - self.mean[len(self.mean) // 2]))
        return np.where(signed_areas(rings) < 0, -turns, turns)

    def renumbered(self, rings: Array, pixels: Array) -> Array:
        """Rings on these pixels numbered afresh, so that it does not matter where a fit started."""
        rings = self.numbering.number(np.where(signed_areas(rings)[:, None] < 0, rings[:, ::-1], rings))[0]
        return rings if self.head is None else head_first(rings, pixels, self.head)

    @cached_property
    def size_prior(self) -> tuple[Array, Array]:
        """The mean of the two log sizes, and a matrix that whitens them. Few examples make for a looser prior."""
        slack = 0.03**2 + 0.15**2 / len(self.sizes)
        covariance = np.cov(self.sizes.T, bias=True) + slack * np.array([[1.5, 2], [2, 6]])
        return self.sizes.mean(axis=0), np.linalg.cholesky(np.linalg.inv(covariance)).T

    def size_scores(self, rings: Array) -> Array:
        """The (n, 2) whitened log sizes of rings."""
        mean, whitening = self.size_prior
        return (log_sizes(rings) - mean) @ whitening.T

    @cached_property
    def usual_residual(self) -> float:
        """About how far from its projection a sound outline lies, once it is aligned."""
        parts = self.modes.pca.components
        return float(np.sqrt(parts.total - parts.variances.sum() + parts.total / len(self.sizes) + 0.01**2))

    @cached_property
    def usual_neck(self) -> float:
        """How sharply most training outlines are pinched, at most."""
        return float(np.quantile(concavities(as_complex(self.matches[:, ::2]))[1], 0.85))

    @cached_property
    def learnt_basis(self) -> Array:
        """(k, p) complex deformations, each of one standard deviation: PCA's, and a little smooth bending besides."""
        rows = (as_complex(self.modes.pca.examples) - self.mean).view(float)
        learnt = rows.T @ rows / len(rows)
        spare = (0.05 + 1 / len(self.sizes)) * learnt.trace() + 0.02**2
        return self._basis(learnt + spare * self._smooth)

    @cached_property
    def free_basis(self) -> Array:
        """Smooth deformations that know nothing of the class, for a fit without a constraint."""
        return self._basis(0.15**2 * self._smooth)

    def aligned(self, rings: Array, stride: int = 1) -> tuple[Array, Array]:
        """Clockwise rings in the frame of the mean, and the complex factor that scales and turns each back.

        With a `stride`, the rings hold only every so many of their points.
        """
        centred = rings - rings.mean(axis=1, keepdims=True)
        turns = np.exp(1j * np.angle(centred @ self.mean[::stride].conj()))
        factors = turns * (np.linalg.norm(centred, axis=1) + 1e-9)
        return centred / factors[:, None], factors

    def projected(self, shapes: Array, constraint: str) -> Array:
        """The nearest plausible shapes to aligned ones, under the "pca" or the "kpca" model."""
        model = self.modes.kpca if constraint == "kpca" else self.modes.pca
        if not model.count or not len(shapes):
            return np.tile(self.mean, (len(shapes), 1))
        scores = model.components.scores(shapes.view(float))
        if constraint == "pca":
            bounds = model.limit * np.sqrt(model.components.variances)
            scores = scores.clip(-bounds, bounds)
        return as_complex(model.shapes(scores))

    @cached_property
    def _smooth(self) -> Array:
        """The covariance, of trace 1, of a Gaussian process of displacements less any change of pose."""
        gaps = abs(self.mean[:, None] - self.mean) / abs(self.mean).max()
        covariance = np.kron(np.exp(-((gaps / 0.9) ** 2)) + 0.05 * np.exp(-((gaps / 0.3) ** 2)), np.eye(2))
        ones = np.ones_like(self.mean)
        pose = np.linalg.qr(np.stack([self.mean, 1j * self.mean, ones, 1j * ones]).view(float).T)[0]
        rest = np.eye(len(pose)) - pose @ pose.T
        covariance = rest @ covariance @ rest
        return covariance / covariance.trace()

    def _basis(self, covariance: Array) -> Array:
        variances, axes = np.linalg.eigh(covariance)
        return np.ascontiguousarray((axes[:, -MODES:] * np.sqrt(variances[-MODES:].clip(0))).T).view(complex)


def log_sizes(rings: Array) -> Array:
    return np.log(np.column_stack([perimeters(rings), abs(signed_areas(rings))]) + 1e-3)


def clockwise(rings: Array) -> Array:
    """Numbered rings, with those of mirror images mirrored back."""
    return np.where(signed_areas(rings)[:, None] < 0, rings.conj(), rings)


def upright(rings: Array) -> Array:
    """Numbered rings unmirrored, centred, and turned so that point 0 is at the right."""
    shapes = clockwise(rings - rings.mean(axis=1, keepdims=True))
    return shapes * np.exp(-1j * np.angle(shapes[:, :1] - shapes[:, shapes.shape[1] // 2, None]))


def learn_prior(rings: Array, settings: ModeSettings, mirror: bool, rng: np.random.Generator) -> ShapePrior:
    """From clockwise rings that start anywhere. With `mirror`, an object may be the mirror image of another."""
    numbering = learn_numbering(rings, mirror)
    rings, mismatch = numbering.number(rings)
    kept = np.flatnonzero(mismatch <= _OUTLIER * np.median(mismatch) + 1e-3)
    shapes = upright(rings[kept])
    copies = numbering.symmetric_copies(shapes)
    modes = fit_modes(as_points(copies[spread(len(copies), _MOST_SHAPES)]), settings, rng=rng)
    starts = np.concatenate([shapes, shapes.conj()]) if mirror and not numbering.mirror_symmetric else copies
    return ShapePrior(numbering, modes, log_sizes(shapes), as_points(shapes), kept, as_points(_unlike(starts)))


def _unlike(shapes: Array) -> Array:
    """Farthest-point sampling of centred shapes, since rare bends and sizes need a start near them most."""
    powers = np.square(abs(shapes)).sum(axis=1)
    chosen, nearest = [int(np.argsort(powers)[len(powers) // 2])], np.full(len(shapes), np.inf)
    while len(chosen) < min(_EXEMPLARS, len(shapes)):
        last = shapes[chosen[-1]]
        match = np.maximum(abs(shapes @ last.conj()), abs(shapes @ np.roll(last, len(last) // 2).conj()))
        nearest = np.minimum(nearest, powers + powers[chosen[-1]] - 2 * match)
        if np.sqrt(max(nearest.max(), 0) / shapes.shape[1]) < 0.2 * np.median(thicknesses(shapes[chosen])):
            break
        chosen.append(int(nearest.argmax()))
    return shapes[chosen]
