"""The two shape models. They answer the same questions, so whatever uses one can use the other."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..base.arrays import Array
from ..geometry.procrustes import align, as_complex, as_points, shares
from ..grouping.space import squared_distances
from .components import KernelComponents, LinearComponents
from .kernels import median_distance
from .preimages import RIDGE_WIDTHS, Preimage, fit_ridge, make_preimage
from .settings import PREIMAGES

_TINY = 1e-300


def as_rows(shapes: Array) -> Array:
    return shapes.reshape(*shapes.shape[:-2], 2 * shapes.shape[-2])


@dataclass(frozen=True, eq=False)
class ShapeModel(ABC):
    mean: Array  # (p, 2), centred, of centroid size 1
    examples: Array  # (n, p, 2) aligned training shapes, or a sample of very many
    reach: float  # the usual distance from a training shape to its nearest neighbour
    kept: int  # how many modes `constrain` uses
    limit: float  # see `ModeSettings.limit`
    components: LinearComponents | KernelComponents
    space: ClassVar[str]  # where its variances are measured

    def __repr__(self) -> str:
        shares = ", ".join(f"{share:.1%}" for share in self.variance_share[:3]) + ", ..." * (self.count > 3)
        return f"<{type(self).__name__}: {self.count} modes of {len(self.mean)} points ({shares})>"

    @property
    def count(self) -> int:
        return len(self.components.variances)

    @property
    def variance_share(self) -> Array:
        """Each mode's share of the variance, in the model's own space."""
        return self.components.variances / max(self.components.total, _TINY)

    @cached_property
    def example_scores(self) -> Array:
        return self.components.scores(as_rows(self.examples))

    def scores(self, shapes: Array) -> Array:
        """The (..., count) scores of (..., p, 2) shapes in any position, size and rotation."""
        rows = as_rows(align(shapes, self.mean))
        return self.components.scores(rows.reshape(-1, self.mean.size)).reshape(*rows.shape[:-1], self.count)

    def shapes(self, scores: Array) -> Array:
        """The (..., p, 2) shapes with these (..., k) scores on the first k modes, in the frame of `mean`."""
        scores = np.asarray(scores, float)
        return self._rows(np.atleast_2d(scores) if scores.ndim < 3 else np.concatenate(scores)).reshape(
            *scores.shape[:-1], *self.mean.shape
        )

    def scores_for(self, amounts: Array) -> Array:
        """Scores for (n, k) amounts of the first modes: 0 is usual, and -1 and 1 are the training shapes' extremes.

        Standard deviations would not do, as kernel scores are bounded and far from normal.
        """
        scores = np.zeros(amounts[:, : self.count].shape)
        for mode, amount in enumerate(amounts.T[: self.count]):
            expected, free = self.free_range(mode)
            scores[:, mode] = expected(scores[:, :mode])[:, 0] + amount * np.where(amount < 0, -free.min(), free.max())
        return scores

    def reconstruct(self, shapes: Array, count: int | None = None) -> Array:
        """The shapes as the first `count` modes give them, in the frame of `mean`."""
        return self.shapes(self.scores(shapes)[..., :count])

    def novelty(self, shapes: Array) -> Array:
        """The distance from each shape to the nearest training shape."""
        rows = as_rows(align(shapes, self.mean))
        squares = squared_distances(rows.reshape(-1, self.mean.size), as_rows(self.examples))
        return np.sqrt(squares.min(axis=1)).reshape(rows.shape[:-1])

    def plausibility(self, shapes: Array) -> Array:
        """1 at a training shape, 0.6 at the usual gap between neighbours, and towards 0 far from them all."""
        return np.exp(-0.5 * (self.novelty(shapes) / self.reach) ** 2)

    def constrain(self, points: Array, weights: Array | None = None, *, rounds: int = 1) -> Array:
        """The plausible shape nearest to (p, 2) `points`, where they lie. A point of weight 0 is ignored.

        More `rounds` settle the fit when much of the shape is hidden.
        """
        share = shares(weights, len(points))
        z = as_complex(points)
        z = np.where(share > 0, z, 0)
        middle = z @ share
        z -= middle
        shape = self._first_guess(z, share)
        for turn in range(rounds + 1):
            centre = shape @ share
            weighted = (shape - centre).conj() * share
            factor = weighted @ z / max((weighted @ shape).real, 1e-12)
            if turn == rounds or not self.kept or abs(factor) < _TINY:
                break
            shape = self._nearest(z / factor + centre, share, shape)
        return as_points((shape - centre) * factor + middle)

    def free_range(self, mode: int) -> tuple[Preimage, Array]:
        """A mode's usual score given the earlier ones, and how far the training shapes depart from it."""
        return lambda earlier: np.zeros((len(earlier), 1)), self.example_scores[:, mode]

    def _first_guess(self, z: Array, share: Array) -> Array:
        return as_complex(self.mean)

    @abstractmethod
    def _nearest(self, z: Array, share: Array, guess: Array) -> Array:
        """A plausible shape near the complex points `z`, which have been laid over `guess`."""

    @abstractmethod
    def _rows(self, scores: Array) -> Array: ...

    @abstractmethod
    def bytes_needed(self, count: int) -> int:
        """The size of the arrays that take a shape to `count` scores and back."""


@dataclass(frozen=True, eq=False, repr=False)
class LinearModel(ShapeModel):
    components: LinearComponents
    space = "shape space"

    def bytes_needed(self, count: int) -> int:
        return self.components.centre.nbytes + self.components.axes[:count].nbytes

    def _rows(self, scores: Array) -> Array:
        return self.components.rows(scores)

    @cached_property
    def _basis(self) -> Array:
        """The kept axes, then the four ways in which a change of pose moves the mean."""
        mean = as_complex(self.mean)
        pose = np.stack([mean, 1j * mean, np.ones_like(mean), np.full_like(mean, 1j)])
        return np.concatenate([self.components.axes[: self.kept], pose.view(float)])

    @cached_property
    def _prior(self) -> Array:
        """Holds back the modes that the weighted points say little about, as probabilistic PCA does."""
        variances = self.components.variances[: self.kept]
        noise = max(self.components.total - variances.sum(), 1e-4 * self.components.total) / self.mean.size
        return np.diag(np.concatenate([noise / variances, np.full(4, 1e-9)]))

    def _nearest(self, z: Array, share: Array, guess: Array) -> Array:
        weighted = self._basis * np.repeat(share * len(share), 2)
        solved = np.linalg.solve(
            weighted @ self._basis.T + self._prior, weighted @ (z.view(float) - self.components.centre)
        )
        bounds = self.limit * np.sqrt(self.components.variances[: self.kept])
        scores = solved[: self.kept] / max(1 + solved[self.kept], 0.1)
        return self.components.rows(np.minimum(np.maximum(scores, -bounds), bounds)).view(complex)


@dataclass(frozen=True, eq=False, repr=False)
class KernelModel(ShapeModel):
    components: KernelComponents
    preimage: str
    space = "feature space"

    @cached_property
    def relative_sigma(self) -> float | None:
        """A Gaussian kernel's width in median distances between shapes."""
        kernel = self.components.kernel
        if kernel.name != "gaussian":
            return None
        return round(float(kernel.sigma) / median_distance(self.components.anchors), 6)

    @property
    def summary(self) -> str:
        width = f", sigma {self.relative_sigma:.3g} times the median distance" if self.relative_sigma else ""
        return f"{self.components.kernel.name.capitalize()} kernel{width}, pre-image by {PREIMAGES[self.preimage]}"

    def bytes_needed(self, count: int) -> int:
        parts = self.components
        arrays = [parts.anchors, parts.centre, parts.axes[:, :count], parts.offsets[:count]]
        arrays += [item for item in vars(self.preimage_for(count)).values() if isinstance(item, np.ndarray)]
        return sum(array.nbytes for array in arrays)

    @cached_property
    def _preimages(self) -> dict[int, Preimage]:
        return {}

    def preimage_for(self, count: int) -> Preimage:
        """Each mode count has its own: fewer scores must stand in for the modes that are left out."""
        if count not in self._preimages:
            self._preimages[count] = make_preimage(self.preimage, self.components, self.example_scores[:, :count])
        return self._preimages[count]

    def _rows(self, scores: Array) -> Array:
        return self.preimage_for(scores.shape[1])(scores)

    @cached_property
    def _powers(self) -> Array:
        return np.square(self.examples).sum(axis=-1)

    def free_range(self, mode: int) -> tuple[Preimage, Array]:
        """A mode of curved data partly repeats those before it. Only what they do not predict is free to vary."""
        if mode not in self._ranges:
            earlier, own = self.example_scores[:, :mode], self.example_scores[:, mode : mode + 1]
            expected = fit_ridge(earlier, own, () if self.components.kernel.name == "linear" else RIDGE_WIDTHS)
            self._ranges[mode] = expected, own - expected(earlier)
        return self._ranges[mode]

    @cached_property
    def _ranges(self) -> dict[int, tuple[Preimage, Array]]:
        return {}

    def _first_guess(self, z: Array, share: Array) -> Array:
        """The training shape that fits best."""
        examples = as_complex(self.examples)
        spreads = self._powers @ share - np.abs(examples @ share) ** 2
        return examples[np.argmax(np.abs(examples @ (z.conj() * share)) ** 2 / np.maximum(spreads, 1e-12))]

    def _nearest(self, z: Array, share: Array, guess: Array) -> Array:
        filled = guess + np.minimum(share / (share @ share), 1) * (z - guess)
        filled -= filled.sum() / len(filled)
        turn = np.vdot(filled, as_complex(self.mean))
        filled *= turn / max(abs(turn) * np.sqrt(np.vdot(filled, filled).real), _TINY)
        row = self._rows(self.components.scores(filled.view(float)[None])[:, : self.kept])[0]
        # Far-away shapes score near the centre, so a box of scores is no constraint. Nearness to an example is.
        examples = as_rows(self.examples)
        away = row - examples[np.argmax(examples @ row)]
        excess = 1 - self.reach * self.limit / 3 / max(np.sqrt(away @ away), _TINY)
        return (row - max(excess, 0) * away).view(complex)
