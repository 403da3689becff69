"""Questions put to a fitted model: what a mode does, which shapes lie where, how damage is mended."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array, spaced
from ..geometry.procrustes import align, as_complex, distance, fit_similarity, normalise
from .models import ShapeModel, as_rows
from .modes import Modes
from .quality import far_out

_MAP_SIDE = 56
_MAP_MARGIN = 0.12


def along_mode(model: ShapeModel, mode: int, amounts: Array) -> Array:
    """The shapes at these amounts of one mode, with the modes before it as usual and those after it unused."""
    return model.shapes(scores_along(model, mode, amounts))


def scores_along(model: ShapeModel, mode: int, amounts: Array) -> Array:
    return model.scores_for(amounts[:, None] * (np.arange(mode + 1) == mode))


@dataclass(frozen=True, eq=False)
class SpaceMap:
    """How plausible the shape is at each place on the plane of two modes."""

    modes: tuple[int, int]
    x: Array
    y: Array
    plausibility: Array  # (len(y), len(x))


def shape_at(model: ShapeModel, modes: tuple[int, int], places: Array) -> Array:
    """The shapes whose scores on two modes are the (..., 2) `places`."""
    scores = np.zeros((*places.shape[:-1], max(modes) + 1))
    scores[..., modes] = places
    return model.shapes(scores)


def map_space(model: ShapeModel, modes: tuple[int, int]) -> SpaceMap:
    known = model.example_scores[:, modes]
    margin = _MAP_MARGIN * np.ptp(known, axis=0)
    x, y = np.linspace(known.min(axis=0) - margin, known.max(axis=0) + margin, _MAP_SIDE).T
    return SpaceMap(modes, x, y, model.plausibility(shape_at(model, modes, np.stack(np.meshgrid(x, y), axis=-1))))


def outliers(model: ShapeModel, shapes: Array) -> list[int]:
    """The numbers of the training shapes that lie unusually far from the mean, furthest first."""
    apart = distance(shapes, model.mean)
    far = np.flatnonzero(far_out(apart))
    return far[np.argsort(-apart[far])].tolist()


def kernel_matrix(modes: Modes, most: int = 120) -> Array:
    """Between training shapes in the order of their first PCA scores, so that like shapes are neighbours."""
    rows = as_rows(spaced(modes.pca.examples[np.argsort(modes.pca.example_scores[:, 0])], most))
    return modes.kpca.components.kernel(rows, rows)


def nearest_examples(model: ShapeModel, shapes: Array) -> Array:
    """The training shape most like each of the (n, p, 2) shapes, laid over it."""
    fits = np.abs(as_complex(normalise(shapes)) @ as_complex(model.examples).conj().T)
    return fit_similarity(model.examples[fits.argmax(axis=1)], shapes)


@dataclass(frozen=True, eq=False)
class Repair:
    truth: Array
    damaged: Array  # hidden points are NaN
    restored: dict[str, Array]  # by model name
    errors: dict[str, float]  # the distance from the truth, whose centroid size is 1


def repair(
    modes: Modes, shape: Array, *, noise: float, hidden: float, start: float, rng: np.random.Generator
) -> Repair:
    """Jitter the points by `noise` times the shape's radius, hide a share of them from `start` on, and restore it."""
    truth = align(shape, modes.pca.mean)
    count = len(truth)
    damaged = truth + rng.normal(0, noise / np.sqrt(count), truth.shape)
    damaged[(round(start * count) + np.arange(min(round(hidden * count), count - 3))) % count] = np.nan
    seen = np.isfinite(damaged[:, 0]) * 1.0
    restored = {name: model.constrain(damaged, seen, rounds=30) for name, model in modes.by_name().items()}
    return Repair(truth, damaged, restored, {k: float(np.linalg.norm(v - truth)) for k, v in restored.items()})
