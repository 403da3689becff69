"""The specimens' shapes, aligned, and their scores on the PCA and kernel PCA modes."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array, spaced
from ..base.errors import ShapewrightError
from ..data.dataset import Problem
from ..data.shapes import ShapeSet
from ..deformation.modes import fit_modes
from ..deformation.sample import SampleSettings, make_sample, require_variation
from ..deformation.settings import ModeSettings
from ..geometry.procrustes import align
from .specimens import Specimens


@dataclass(frozen=True, eq=False)
class ShapeSpace:
    members: Array  # (m,) the numbers of the objects that are in it
    shapes: Array  # (m, p, 2) Procrustes coordinates, of centroid size 1
    paths: tuple[Array, ...]  # runs of point numbers that are drawn as lines
    outlines: bool
    scores: dict[str, Array]  # (m, modes), for "PCA" and "KPCA"
    shares: dict[str, Array]  # of the variance in each model's own space
    kernel: str  # kernel PCA's kernel, in words

    @property
    def rows(self) -> Array:
        return self.shapes.reshape(len(self.shapes), -1)

    def columns(self, count: int) -> dict[str, Array]:
        """`pc1`, `kpc1` and so on for all `count` objects."""
        columns: dict[str, Array] = {}
        for name, scores in self.scores.items():
            filled = np.full((count, scores.shape[1]), np.nan)
            filled[self.members] = scores
            columns |= {f"{name[:-1].lower()}{mode}": values for mode, values in enumerate(filled.T, 1)}
        return columns


def fit_shape_space(
    specimens: Specimens, usable: Array, settings: SampleSettings, modes: int, seed: int
) -> tuple[ShapeSpace | None, tuple[Problem, ...]]:
    """Of the `usable` objects, and what was mended or left out. None if too few of them differ."""
    chosen = replace(specimens, objects=tuple(specimens.objects[n] for n in np.flatnonzero(usable)), problems=())
    if specimens.origin != "points" and chosen.by_landmarks and settings.read_as == "auto":
        settings = replace(settings, read_as="landmarks")
    try:
        sample = make_sample(chosen.shapes(), settings)
        require_variation(sample.points)
    except ShapewrightError:
        return None, ()
    # The width is the median distance: tuned for rebuilding shapes, it is often so wide as to repeat PCA.
    fitted = fit_modes(
        sample.points, ModeSettings(count=modes, sigma=1, preimage="ridge"), rng=np.random.default_rng(seed)
    )
    numbers = {item.name: number for number, item in enumerate(specimens.objects)}
    space = ShapeSpace(
        np.array([numbers[shape.name] for shape in sample.sources]),
        align(sample.points, fitted.pca.mean),
        sample.paths,
        sample.outlines,
        {name: model.scores(sample.points) for name, model in fitted.by_name().items()},
        {name: model.variance_share for name, model in fitted.by_name().items()},
        fitted.kpca.summary.partition(", pre-image")[0],
    )
    return space, sample.problems


def is_outline(specimens: Specimens, settings: SampleSettings) -> bool:
    """Whether lists of points from a file are closed outlines, and so have areas."""
    shapes = specimens.shapes().shapes
    try:
        return make_sample(
            ShapeSet(tuple(shapes[n] for n in spaced(np.arange(len(shapes)), 200))), replace(settings, check=False)
        ).outlines
    except ShapewrightError:
        return False
