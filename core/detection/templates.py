"""Dense proposals: whitened templates of oriented gradients, at each aspect that a group shows, and tilted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Array
from ..base.parallel import thread_map
from ..contours.gradients import mirrored
from ..geometry.boxes import log_aspects
from ..learning.background import RING, Background, box_cells, grid_for, whitened
from ..learning.examples import Examples
from .scene import PAD, Scene
from .sliding import Pyramid, pack_taps, slide

_ASPECT_STEP = 0.3  # in natural logarithms
_ASPECT_REACH = 0.3  # an example counts less for a template whose aspect is further than this from its own
_TILT = 0.35  # in radians, each way
_TILTED_IS_RARER = 0.5  # in standard deviations of the background


@dataclass(frozen=True, eq=False)
class Template:
    weights: Array  # (rows, columns, channels), the ring included
    bias: float  # scores are in standard deviations of the background
    group: int
    mirror: bool
    tilt: float

    @property
    def grid(self) -> tuple[int, int]:
        return self.weights.shape[0] - 2 * RING, self.weights.shape[1] - 2 * RING

    @cached_property
    def _taps(self) -> tuple[Array, Array]:
        return pack_taps(np.array([self.weights, mirrored(self.weights) if self.mirror else self.weights]))

    def search(self, pyramid: Pyramid) -> Array:
        """Rows of box (4), score, flip, group and tilt."""
        peaks = slide(pyramid, *self._taps, self.weights.shape[:2])
        corner, cell = peaks[:, :2] + RING - PAD, pyramid.cell_sizes[peaks[:, 4].astype(int)]
        boxes = corner * cell, (corner + self.grid[::-1]) * cell
        flips, groups = peaks[:, 3], np.full(len(peaks), self.group)
        return np.column_stack([*boxes, peaks[:, 2] + self.bias, flips, groups, np.where(flips, -self.tilt, self.tilt)])

    def score(self, scene: Scene, box: Array, flip: bool) -> float:
        return float((box_cells(scene, box, flip, self.grid) * self.weights).sum() + self.bias)


@dataclass(frozen=True, eq=False)
class TemplateTerms:
    """A template as a weighted sum over examples, so that any photo can be left out of it."""

    group: int
    sources: Array  # the photo of each example
    shares: Array
    weights: Array  # (examples, rows, columns, channels)
    products: Array  # (examples, examples) of the whitened examples
    mean: Array  # of a background cell
    mirror: bool
    tilt: float

    def template(self, without: int = -1) -> Template:
        others = self.sources != without
        shares = self.shares * others if others.any() else self.shares
        weights = np.tensordot(shares / np.sqrt(shares @ self.products @ shares + 1e-9), self.weights, 1)
        bias = -float((weights * self.mean).sum()) - _TILTED_IS_RARER * bool(self.tilt)
        return Template(weights, bias, self.group, self.mirror, self.tilt)


def learn_templates(
    examples: Examples, scene: Callable[[int], Scene], background: Background, mirror: bool
) -> tuple[TemplateTerms, ...]:
    aspects = log_aspects(examples.boxes)
    wanted: dict[tuple[int, int], list[tuple[int, float]]] = {}  # the group and tilt of each grid's templates
    for group in range(examples.group_count):
        own = aspects[examples.groups == group]
        reach = min(round(1.3 * max(own.std(), 0.1) / _ASPECT_STEP + 0.1), 2)
        for grid in sorted({grid_for(own.mean() + step * _ASPECT_STEP) for step in range(-reach, reach + 1)}):
            wanted.setdefault(grid, []).append((group, 0))
        wanted[grid_for(own.mean())] += [(group, -_TILT), (group, _TILT)]

    def cut(i: int) -> dict[tuple[tuple[int, int], float], Array]:
        photo, box, flip = scene(examples.photos[i]), examples.boxes[i], examples.flips[i]
        kinds = [(grid, tilt) for grid in wanted for group, tilt in wanted[grid] if group == examples.groups[i]]
        return {(grid, tilt): box_cells(photo, box, flip, grid, tilt if flip else -tilt) for grid, tilt in kinds}

    cuts = thread_map(cut, range(len(examples)))

    def learn(grid: tuple[int, int]) -> list[TemplateTerms]:
        factor, mean, terms = background.factor(grid[0] + 2 * RING, grid[1] + 2 * RING), background.mean, []
        for group, tilt in wanted[grid]:
            members = np.flatnonzero(examples.groups == group)
            cells = np.array([cuts[i][grid, tilt] for i in members]) - mean
            if tilt:
                cells -= _surroundings(cells)  # tilting an example tilts its horizon too, which no photo does
            white = whitened(factor, cells)
            shares = np.exp(-0.5 * ((aspects[members] - np.log(grid[1] / grid[0])) / _ASPECT_REACH) ** 2) + 1e-3
            weights = whitened(factor, white, back=True).reshape(cells.shape)
            sources, products = examples.photos[members], white @ white.T
            shares = shares.astype(np.float32)
            terms.append(TemplateTerms(group, sources, shares, weights, products, mean, mirror, tilt))
        return terms

    return tuple(terms for batch in thread_map(learn, wanted) for terms in batch)


def _surroundings(cells: Array) -> Array:
    """The mean outermost cell of (examples, rows, columns, channels)."""
    outermost = np.ones(cells.shape[1:3], bool)
    outermost[1:-1, 1:-1] = False
    return cells[:, outermost].mean(axis=(0, 1))
