"""Learning a `Placer`: each step learns to undo random errors of the size that the step before it leaves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..base.arrays import Array
from ..base.parallel import thread_map
from ..base.progress import Progress, quiet
from ..data.crops import ImagePyramid
from .placer import Placer, Regressor, mirrored, unit_patches
from .sampling import Crop, Sampler
from .shape_prior import LandmarkPrior, fit_prior

_GUESSES = 1200  # that each step learns from
_WHOLE = (1.0, 0.45)  # the errors that the steps on the whole object undo, in standard deviations of the shape model
# Each later step's patch, and the error that it undoes, in sizes of the shape.
_LOCAL = ((0.36, 0.03), (0.2, 0.015), (0.11, 0.008), (0.06, 0.004))
_POSE_ERROR = 0.06
_RIDGE_WHOLE, _RIDGE_LOCAL = 10.0, 15.0
_POSE_GAP = np.radians(30)


@dataclass(frozen=True, eq=False)
class MarkedObject:
    image: Callable[[], ImagePyramid]
    box: Array
    landmarks: Array  # (p, 2); NaN where one is missing


def learn_placer(examples: Sequence[MarkedObject], rng: np.random.Generator, progress: Progress = quiet) -> Placer:
    """The examples have as many landmarks each, and one of them is complete."""
    landmarks = np.array([example.landmarks for example in examples])
    prior, shapes, flips = fit_prior(landmarks)
    samplers = {span: Sampler(prior, span) for span in (0, *(span for span, _ in _LOCAL))}

    def cut(number: int) -> dict[float, Crop]:
        image, points = examples[number].image(), mirrored(shapes[number], flips[number])
        return {span: sampler.crop(image, points) for span, sampler in samplers.items()}

    crops = thread_map(cut, range(len(examples)))
    count = -(-_GUESSES // len(examples))
    owners = np.repeat(np.arange(len(examples)), count)
    truth, known = shapes[owners], np.isfinite(landmarks[owners, :, 0])

    def observe(span: float, guesses: Array) -> tuple[Array, Array]:
        """The features at the guesses, and the moves that would put them right."""
        own = guesses.reshape(len(examples), -1, guesses.shape[1])
        parts = thread_map(
            lambda n: samplers[span].describe(crops[n][span], own[n], np.repeat(flips[n], own.shape[1])),
            range(len(own)),
        )
        return np.concatenate(parts), (np.repeat(shapes, own.shape[1], axis=0) - guesses) / prior.pose(guesses)[0]

    steps, factors = [], prior.pose(truth)[0]
    for spread in _WHOLE:
        errors = prior.draw(len(owners), rng) + _POSE_ERROR * (
            _normal(rng, len(owners), 1) * prior.z + _normal(rng, len(owners), 1)
        )
        features, moves = observe(0, truth + spread * rng.uniform(0.2, 1.4, (len(owners), 1)) * errors * factors)
        steps.append(Regressor(0, _ridge(features[:, 0], moves.view(float), _RIDGE_WHOLE)[None]))
        progress("Learning landmarks", len(steps) / (len(_WHOLE) + len(_LOCAL)))
    for span, spread in _LOCAL:
        # Mostly a shift of all, which leaves the warp true, as it will be when the errors are small.
        errors = _normal(rng, len(owners), 1) + 0.4 * _normal(rng, *truth.shape)
        features, moves = observe(span, truth + (spread * errors + 4 * spread * prior.draw(len(owners), rng)) * factors)
        fits = thread_map(partial(_local, features, moves, owners, known), range(len(prior.z)))
        steps.append(Regressor(span, *map(np.array, zip(*fits, strict=True))))
        progress("Learning landmarks", len(steps) / (len(_WHOLE) + len(_LOCAL)))
    usual = unit_patches(observe(_LOCAL[1][0], shapes)[0]).mean(axis=0)
    patches = usual / (np.square(usual).sum(axis=1, keepdims=True) + 1e-9)
    return Placer(prior, tuple(steps), patches, _poses(prior, shapes, flips), _inset(examples, shapes, flips))


def _normal(rng: np.random.Generator, rows: int, columns: int) -> Array:
    return rng.normal(size=(rows, 2 * columns)).view(complex)


def _ridge(features: Array, targets: Array, share: float) -> Array:
    """(d + 1, outputs) weights. The penalty is `share` times the features' mean sum of squares."""
    mean, level = features.mean(axis=0), targets.mean(axis=0)
    centred, targets = features - mean, (targets - level).astype(np.float32)
    wide = centred.shape[1] > len(centred)
    products = centred @ centred.T if wide else centred.T @ centred
    products[np.diag_indices_from(products)] += share * products.trace() / centred.shape[1] + 1e-6
    weights = centred.T @ np.linalg.solve(products, targets) if wide else np.linalg.solve(products, centred.T @ targets)
    return np.vstack([weights, level - mean @ weights]).astype(np.float32)


def _local(features: Array, moves: Array, owners: Array, known: Array, point: int) -> tuple[Array, Array]:
    """One landmark's weights, and the covariance of their error on specimens that were held out."""
    own = known[:, point]
    features, targets = features[own, point], moves[own, point, None].view(float)
    folds = np.unique(owners[own], return_inverse=True)[1] % 2
    errors = targets.copy()
    for held in (folds == 0, folds == 1) if folds.any() else ():
        weights = _ridge(features[~held], targets[~held], _RIDGE_LOCAL)
        errors[held] -= features[held] @ weights[:-1] + weights[-1]
    return _ridge(features, targets, _RIDGE_LOCAL), errors.T @ errors / len(errors)


def _poses(prior: LandmarkPrior, shapes: Array, flips: Array) -> Array:
    """One pose for each cluster of the examples' angles; all round, if they show no upright."""
    turns, poses = np.exp(1j * np.angle(prior.pose(shapes)[0][:, 0])), []
    for flip in np.unique(flips):
        own = turns[flips == flip]
        steps = np.rint(np.angle(own / np.exp(1j * np.angle(own.sum()))) / _POSE_GAP)
        steps = np.unique([0, *steps]) if np.ptp(steps) < 3 else np.arange(round(2 * np.pi / _POSE_GAP))
        poses += [(flip, np.angle(own.sum()) + _POSE_GAP * step) for step in sorted(steps, key=abs)]
    return np.array(poses, float)


def _inset(examples: Sequence[MarkedObject], shapes: Array, flips: Array) -> Array:
    points = np.where(flips[:, None], shapes.conj(), shapes)
    spans = np.column_stack([points.real.min(1), points.imag.min(1), points.real.max(1), points.imag.max(1)])
    boxes = np.array([example.box for example in examples])
    return np.median(
        (spans - np.tile(boxes[:, :2], 2)) / np.tile(np.maximum(boxes[:, 2:] - boxes[:, :2], 1), 2), axis=0
    )
