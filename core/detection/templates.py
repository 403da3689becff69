"""Dense proposals: LDA templates on HOG, at each aspect that a group shows, and rotated a little each way."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.parallel import thread_map
from ..contours.gradients import mirrored
from ..geometry.boxes import clipped, log_aspects
from ..geometry.poses import Poses
from ..learning.examples import ExampleSettings, Positives
from ..learning.whitening import RING, HogStatistics, box_cells, grid_for, whitened
from .context import PAD, ImageContext, Images
from .proposals import Proposals
from .sliding import HogPyramid, pack_taps, slide

_ASPECT_STEP = 0.3  # in natural logarithms
_ASPECT_REACH = 0.3  # an example counts less for a template whose aspect is further than this from its own
_ANGLE = 0.35  # in radians, each way
_ROTATION_PENALTY = 0.5  # rotated objects are rarer; in standard deviations of the background


@dataclass(frozen=True, eq=False)
class Template:
    weights: Array  # (rows, columns, channels), the ring included
    bias: float  # scores are in standard deviations of the background
    group: int
    mirror: bool
    angle: float

    @property
    def grid(self) -> tuple[int, int]:
        return self.weights.shape[0] - 2 * RING, self.weights.shape[1] - 2 * RING

    @cached_property
    def _taps(self) -> tuple[Array, Array]:
        return pack_taps(np.array([self.weights, mirrored(self.weights) if self.mirror else self.weights]))

    def search(self, pyramid: HogPyramid) -> tuple[Poses, Array]:
        """The local maxima and their scores."""
        peaks = slide(pyramid, *self._taps, self.weights.shape[:2])
        corner, cell = peaks[:, :2] + RING - PAD, pyramid.cell_sizes[peaks[:, 4].astype(int)]
        boxes = np.column_stack([corner * cell, (corner + self.grid[::-1]) * cell])
        return Poses.of(boxes, peaks[:, 3] > 0).rotated(self.angle), peaks[:, 2] + self.bias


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
    angle: float

    def template(self, without: int = -1) -> Template:
        others = self.sources != without
        shares = self.shares * others if others.any() else self.shares
        weights = np.tensordot(shares / np.sqrt(shares @ self.products @ shares + 1e-9), self.weights, 1)
        bias = -float((weights * self.mean).sum()) - _ROTATION_PENALTY * bool(self.angle)
        return Template(weights, bias, self.group, self.mirror, self.angle)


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
        pyramid = image.pyramid(smallest)
        parts, scores = zip(*(template.search(pyramid) for template in self.templates), strict=True)
        poses, groups = Poses.joined(parts), np.repeat([item.group for item in self.templates], list(map(len, parts)))
        return Proposals(poses, groups, {self.name: np.concatenate(scores) + self._bonus(image, poses)})

    def score(self, image: ImageContext, smallest: float, proposals: Proposals) -> Array:
        """By the group's upright template of the nearest aspect."""
        scores = self._bonus(image, proposals.poses)
        for row, pose in enumerate(proposals.poses):
            own = [item for item in self.templates if item.group == proposals.groups[row] and not item.angle]
            nearest = own[abs(np.log([item.grid[1] / item.grid[0] for item in own]) - log_aspects(pose.boxes)).argmin()]
            scores[row] += (box_cells(image, pose, nearest.grid) * nearest.weights).sum() + nearest.bias
        return scores

    def _bonus(self, image: ImageContext, poses: Poses) -> Array:
        return self.size_bonus * image.log_sizes(clipped(poses.boxes, image.width, image.height))


@stage("Learning templates", cost=8)
def learn_templates(
    examples: Positives, hog_statistics: HogStatistics, image: Images, settings: ExampleSettings
) -> tuple[TemplateTerms, ...]:
    aspects = log_aspects(examples.boxes)
    wanted: dict[tuple[int, int], list[tuple[int, float]]] = {}  # the group and angle of each grid's templates
    for group in range(examples.group_count):
        own = aspects[examples.groups == group]
        reach = min(round(1.3 * max(own.std(), 0.1) / _ASPECT_STEP + 0.1), 2)
        for grid in sorted({grid_for(own.mean() + step * _ASPECT_STEP) for step in range(-reach, reach + 1)}):
            wanted.setdefault(grid, []).append((group, 0))
        wanted[grid_for(own.mean())] += [(group, -_ANGLE), (group, _ANGLE)]

    def cut(i: int) -> dict[tuple[tuple[int, int], float], Array]:
        photo, pose = image(examples.photos[i]), examples.poses[i]
        kinds = [(grid, angle) for grid in wanted for group, angle in wanted[grid] if group == examples.groups[i]]
        return {(grid, angle): box_cells(photo, pose.rotated(-angle), grid) for grid, angle in kinds}

    cuts = thread_map(cut, range(len(examples)))

    def learn(grid: tuple[int, int]) -> list[TemplateTerms]:
        factor, mean, terms = hog_statistics.factor(grid[0] + 2 * RING, grid[1] + 2 * RING), hog_statistics.mean, []
        for group, angle in wanted[grid]:
            members = np.flatnonzero(examples.groups == group)
            cells = np.array([cuts[i][grid, angle] for i in members]) - mean
            if angle:
                cells -= _surroundings(cells)  # rotating an example also rotates its horizon, unlike in a photo
            white = whitened(factor, cells)
            shares = np.exp(-0.5 * ((aspects[members] - np.log(grid[1] / grid[0])) / _ASPECT_REACH) ** 2) + 1e-3
            weights = whitened(factor, white, back=True).reshape(cells.shape)
            sources, products = examples.photos[members], white @ white.T
            shares = shares.astype(np.float32)
            terms.append(TemplateTerms(group, sources, shares, weights, products, mean, settings.mirror, angle))
        return terms

    return tuple(terms for batch in thread_map(learn, wanted) for terms in batch)


def _surroundings(cells: Array) -> Array:
    """The mean outermost cell of (examples, rows, columns, channels)."""
    outermost = np.ones(cells.shape[1:3], bool)
    outermost[1:-1, 1:-1] = False
    return cells[:, outermost].mean(axis=(0, 1))
