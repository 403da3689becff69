"""Dense proposals: LDA templates on HOG, at each aspect that a group shows, rotated a little or all the way round."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.parallel import thread_map
from ..contours.gradients import mirrored
from ..geometry.boxes import areas, around, centres, log_aspects
from ..geometry.poses import Poses, turned_sizes
from ..learning.examples import ExampleSettings, Positives
from ..learning.whitening import RING, HogStatistics, box_cells, grid_for, whitened
from .context import ImageContext, Images
from .levels import PAD, Level
from .proposals import Proposals
from .sliding import HogPyramid, packed_pair, slide

_ASPECT_STEP = 0.3  # in natural logarithms
_ASPECT_REACH = 0.3  # an example counts less for a template whose aspect is further than this from its own
_ANGLE = 0.35  # in radians, each way
_ROTATION_PENALTY = 0.5  # rotated objects are rarer; in standard deviations of the background
_CHANCE = 2.5  # few places in a photo without objects reach this score
_TURNS = 24  # angles in the full turn
_ENOUGH, _FAINT = 2500, 1.5  # beyond so many better peaks, none under this score is an object

Grid = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Template:
    weights: Array  # (rows, columns, channels), the ring included
    bias: float  # scores are in standard deviations of the background
    group: int
    mirror: bool
    angle: float
    upright: Grid | None = None  # the object's own rows and columns, if the grid is the box round it at this angle

    @property
    def grid(self) -> tuple[int, int]:
        return self.weights.shape[0] - 2 * RING, self.weights.shape[1] - 2 * RING

    @cached_property
    def _words(self) -> tuple[Array, float]:
        return packed_pair(np.array([self.weights, mirrored(self.weights) if self.mirror else self.weights]))

    def peaks(self, pyramid: HogPyramid) -> Array:
        """The local maxima, as `slide` gives them."""
        return slide(pyramid, *self._words, self.bias)


@dataclass(frozen=True, eq=False)
class TemplateTerms:
    """A template as a weighted sum over examples, so that any fold can be left out of it."""

    group: int
    sources: Array  # the fold of each example
    shares: Array
    weights: Array  # (examples, rows, columns, channels)
    products: Array  # (examples, examples) of the whitened examples
    mean: Array  # of a background cell
    mirror: bool
    angle: float
    upright: Grid | None = None

    def template(self, without: int = -1) -> Template:
        others = self.sources != without
        shares = self.shares * others if others.any() else self.shares
        weights = np.tensordot(shares / np.sqrt(shares @ self.products @ shares + 1e-9), self.weights, 1)
        bias = -float((weights * self.mean).sum()) - _ROTATION_PENALTY * bool(self.angle and not self.upright)
        return Template(weights, bias, self.group, self.mirror, self.angle, self.upright)


@dataclass(frozen=True, eq=False)
class TemplateSource:
    """A `ProposalSource`."""

    name: ClassVar[str] = "template"
    templates: tuple[Template, ...]
    size_bonus: float = 0.9  # small windows far outnumber large ones, so more of them score high by chance

    @classmethod
    def of(cls, terms: Sequence[TemplateTerms], without: int = -1) -> Self:
        return cls(tuple(item.template(without) for item in terms))

    def search(self, image: ImageContext, smallest: float) -> Proposals:
        pyramid, large = image.pyramid(smallest)
        peaks, kinds = self._peaks(pyramid)
        ranks = peaks[:, 2] + self.size_bonus * np.log(pyramid.cell_sizes[:, 0])[peaks[:, 4].astype(int)]
        kept = (peaks[:, 2] > _FAINT) | (len(ranks) <= _ENOUGH or ranks >= np.partition(ranks, -_ENOUGH)[-_ENOUGH])
        found = [self._proposals(image, peaks[kept], kinds[kept], pyramid.cell_sizes)]
        tiles = [(level, *core) for level in large for core in level.cores()]
        return Proposals.joined(found + thread_map(lambda tile: self._search_tile(image, *tile), tiles))

    def _search_tile(self, image: ImageContext, level: Level, start: Array, stop: Array) -> Proposals:
        """The peaks whose windows start in this core. A peak needs its whole window, and its neighbours' too."""
        reach = np.max([item.weights.shape[1::-1] for item in self.templates], axis=0)
        origin = np.maximum(start - 1, 0)
        tile = HogPyramid.of([(level.cells(image, origin, np.minimum(stop + reach, level.end)), level.cell)])
        peaks, kinds = self._peaks(tile)
        peaks[:, :2] += origin
        places = peaks[:, :2].round()
        kept = ((places >= start) & (places < stop)).all(axis=1) & (peaks[:, 2] > _FAINT)
        return self._proposals(image, peaks[kept], kinds[kept], tile.cell_sizes)

    def _peaks(self, pyramid: HogPyramid) -> tuple[Array, Array]:
        """Those of every template, and which template each is from."""
        peaks = [item.peaks(pyramid) for item in self.templates]
        return np.concatenate(peaks), np.repeat(np.arange(len(peaks)), list(map(len, peaks)))

    def _proposals(self, image: ImageContext, peaks: Array, kinds: Array, cell_sizes: Array) -> Proposals:
        table = [
            (*item.grid[::-1], *(item.upright or item.grid)[::-1], item.angle, item.group) for item in self.templates
        ]
        own, cell = np.array(table).take(kinds, axis=0), cell_sizes.take(peaks[:, 4].astype(int), axis=0)
        boxes = around((peaks[:, :2] + (RING - PAD) + own[:, :2] / 2) * cell, own[:, 2:4] * cell)
        poses = Poses.of(boxes, peaks[:, 3] > 0).rotated(own[:, 4])
        return Proposals(poses, own[:, 5].astype(int), {self.name: peaks[:, 2] + self._bonus(image, poses)})

    def score(self, image: ImageContext, smallest: float, proposals: Proposals) -> Array:
        """By the group's upright template of the nearest aspect."""
        scores = self._bonus(image, proposals.poses)
        for row, pose in enumerate(proposals.poses):
            own = [item for item in self.templates if item.group == proposals.groups[row] and not item.angle]
            nearest = own[abs(np.log([item.grid[1] / item.grid[0] for item in own]) - log_aspects(pose.boxes)).argmin()]
            scores[row] += (box_cells(image, pose, nearest.grid) * nearest.weights).sum() + nearest.bias
        return scores

    def _bonus(self, image: ImageContext, poses: Poses) -> Array:
        return self.size_bonus * (image.log_sizes(poses.boxes) + np.log(image.visible(poses) + 1e-9) / 2)


@stage("Learning templates", cost=8)
def learn_templates(
    examples: Positives, hog_statistics: HogStatistics, image: Images, settings: ExampleSettings
) -> tuple[TemplateTerms, ...]:
    aspects, wanted = log_aspects(examples.boxes), _wanted(examples)

    def cut(i: int) -> dict[tuple[Grid, float], Array]:
        photo, pose, cuts = image(examples.photos[i]), examples.poses[i], {}
        for grid, kinds in wanted.items():
            for _, angle, upright in (kind for kind in kinds if kind[0] == examples.groups[i]):
                box = pose.boxes
                if upright:
                    box = around(centres(box), np.sqrt(areas(box) / np.prod(upright)) * np.array(grid[::-1]))
                cuts[grid, angle] = box_cells(photo, pose.with_boxes(box).rotated(-angle), grid)
        return cuts

    cuts = thread_map(cut, range(len(examples)))

    def learn(grid: Grid) -> list[TemplateTerms]:
        factor, mean, terms = hog_statistics.factor(grid[0] + 2 * RING, grid[1] + 2 * RING), hog_statistics.mean, []
        for group, angle, upright in wanted[grid]:
            members = np.flatnonzero(examples.groups == group)
            cells = np.array([cuts[i][grid, angle] for i in members]) - mean
            if upright:
                cells *= _near_object(grid, upright, angle)[..., None]
            elif angle:
                cells -= _surroundings(cells)  # rotating an example also rotates its horizon, unlike in a photo
            white, (rows, columns) = whitened(factor, cells), upright or grid
            shares = np.exp(-0.5 * ((aspects[members] - np.log(columns / rows)) / _ASPECT_REACH) ** 2) + 1e-3
            weights = whitened(factor, white, back=True).reshape(cells.shape)
            parts = examples.folds[members], shares.astype(np.float32), weights, white @ white.T
            terms.append(TemplateTerms(group, *parts, mean, settings.mirror, angle, upright))
        return terms

    return tuple(terms for batch in thread_map(learn, wanted) for terms in batch)


def lenient(score: float) -> float:
    """A score that objects reach, lowered to let weaker ones pass as far as chance matches allow."""
    return min(score, max(score / 2, _CHANCE))


def _wanted(examples: Positives) -> dict[Grid, list[tuple[int, float, Grid | None]]]:
    """The `group`, `angle` and `upright` of each grid's templates."""
    wanted: dict[Grid, list[tuple[int, float, Grid | None]]] = {}
    for group in range(examples.group_count):
        own = log_aspects(examples.boxes[examples.groups == group])
        usual = grid_for(own.mean())
        if examples.turning.any_angle:
            for angle in (2 * np.pi * np.fft.fftfreq(_TURNS)).tolist():
                rows, columns = turned_sizes(np.array(usual), angle, examples.turning.roundness).tolist()
                wanted.setdefault((round(rows), round(columns)), []).append((group, angle, usual))
            continue
        reach = min(round(1.3 * max(own.std(), 0.1) / _ASPECT_STEP + 0.1), 2)
        for grid in sorted({grid_for(own.mean() + step * _ASPECT_STEP) for step in range(-reach, reach + 1)}):
            wanted.setdefault(grid, []).append((group, 0, None))
        wanted[usual] += [(group, -_ANGLE, None), (group, _ANGLE, None)]
    return wanted


def _near_object(grid: Grid, upright: Grid, angle: float) -> Array:
    """Which cells show the rotated object or its ring. The corners beyond hold only clutter."""
    y, x = (np.arange(count + 2 * RING) - (count - 1) / 2 - RING for count in grid)
    places = (x + 1j * y[:, None]) * np.exp(-1j * angle)
    return (abs(places.imag) < upright[0] / 2 + RING) & (abs(places.real) < upright[1] / 2 + RING)


def _surroundings(cells: Array) -> Array:
    """The mean outermost cell of (examples, rows, columns, channels)."""
    outermost = np.ones(cells.shape[1:3], bool)
    outermost[1:-1, 1:-1] = False
    return cells[:, outermost].mean(axis=(0, 1))
