"""Each example's angle and mirror image, by congealing (Learned-Miller 2006) of whitened HOG."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array, spread
from ..base.parallel import thread_map
from ..contours.gradients import mirrored, upended
from ..data.crops import ImagePyramid
from ..geometry.boxes import around, centres, log_aspects, sizes
from ..geometry.poses import Poses, turned_sizes
from .training_set import TrainingSet
from .whitening import RING, HogStatistics, box_cells, grid_for, unit_rows, whitened

_STEP = np.pi / 12
_HALF_TURN = _STEP * np.arange(12)
_FINE = np.radians(np.arange(-15, 16, 5))
_SLANT = 0.58  # in radians: the upright search does not cope with this
_ASPECT_WEIGHT = 0.15  # the correlation that a view loses if its box's log aspect is wrong by 1
_SAMPLE = 24
_SEEDS = 8
_SWEEPS = 3
_SLANTING_SHARE, _FEWEST_SLANTING = 0.2, 3
_GAIN = 1.45  # how much better turned examples must agree; free choice among views gives upright ones up to 1.35


@dataclass(frozen=True, eq=False)
class Congealer:
    training: TrainingSet
    statistics: HogStatistics
    image: Callable[[int], ImagePyramid]
    mirror: bool

    def turning(self) -> bool:
        """Whether a sample of the examples lies along no one axis, and agrees better when turned than as boxed."""
        rows = spread(len(self.training.boxes), _SAMPLE)
        poses, agreement = self._coarse(rows)
        # Upside down does not count as slanting, since a plain object often matches best that way by chance.
        slanting = (abs(np.sin(poses.rotated(_HALF_TURN[:, None]).angles)) > np.sin(_SLANT)).sum(axis=1).min()
        if slanting < max(_SLANTING_SHARE * len(rows), _FEWEST_SLANTING):
            return False
        views = _centred(self._views(rows, Poses.of(self.training.boxes[rows]), _HALF_TURN))
        # As boxed, each is summed with its mirror image, so that neither has to be chosen.
        boxed = views[:, :: 2 * len(_HALF_TURN)]
        products = boxed.sum(axis=1) @ boxed.sum(axis=1).T / boxed.shape[1]
        return bool(agreement > _GAIN * products[np.triu_indices(len(rows), 1)].mean())

    def poses(self) -> tuple[Poses, float]:
        """The examples set upright, and the `roundness` that gives back their boxes."""
        boxes, rows = self.training.boxes, np.arange(len(self.training.boxes))
        poses, _ = upright_poses(boxes, self._coarse(rows)[0])
        views = _congeal(self._views(rows, poses, _FINE), start=len(_FINE) // 2)[0]
        return upright_poses(boxes, _chosen(poses, _FINE, views))

    def _coarse(self, rows: Array) -> tuple[Poses, float]:
        # The longest boxes are those of objects that lie along an axis, and turning hardly changes a box's diagonal.
        boxes, aspects = self.training.boxes[rows], log_aspects(self.training.boxes)
        shape = np.exp(np.quantile(abs(aspects), 0.85) * np.array([0.5, -0.5]))
        poses = Poses.of(around(centres(boxes), shape * np.hypot(*sizes(boxes).T)[:, None] / np.hypot(*shape)))
        errors = aspects[rows, None] - np.log(turned_sizes(shape, _HALF_TURN)) @ [1, -1]
        views = _centred(self._views(rows, poses, _HALF_TURN))
        costs = np.tile(_ASPECT_WEIGHT * errors**2, views.shape[1] // len(_HALF_TURN))
        chosen, agreement = _congeal(views, costs)
        return _chosen(poses, _HALF_TURN, chosen), agreement

    def _views(self, rows: Array, poses: Poses, turns: Array) -> Array:
        """(examples, views, numbers): at each of `turns`, then half a turn further, and then all those mirrored."""
        grid = grid_for(log_aspects(poses.boxes).mean())
        factor = self.statistics.factor(grid[0] + 2 * RING, grid[1] + 2 * RING)

        def of_example(i: int) -> Array:
            photo = self.image(self.training.sources[rows[i]])
            cells = box_cells(photo, poses[np.full(len(turns), i)].rotated(turns), grid)
            cells = np.concatenate([cells, upended(cells)])
            return (np.concatenate([cells, mirrored(cells)]) if self.mirror else cells) - self.statistics.mean

        cells = np.concatenate(thread_map(of_example, range(len(rows))))
        return unit_rows(whitened(factor, cells)).reshape(len(rows), len(cells) // len(rows), -1)


def upright_poses(boxes: Array, aligned: Poses) -> tuple[Poses, float]:
    """The upright boxes that these boxes were drawn round, and the objects' roundness.

    `aligned` has angles that are right but for one turn of the objects' common frame. That turn, the aspect and the
    roundness are those that best predict the boxes' aspects, and leave the objects' sizes most alike.
    """
    axes = np.radians(np.arange(0, 180, 4)), np.arange(0, 2.3, 0.1), np.array([1, 1.2, 1.4, 1.65, 2, 3])
    turn, aspect, roundness = (axis.reshape(-1, 1) for axis in np.meshgrid(*axes))
    rows = spread(len(boxes), 100)
    angles, shape = aligned[rows].rotated(turn).angles, np.exp(aspect[..., None] * [0.5, -0.5])
    errors = np.log(sizes(boxes[rows]) / turned_sizes(shape, angles, roundness[..., None]))
    misfit = (np.square(errors @ [1, -1]).mean(axis=1) + 0.003) * (errors.mean(axis=2).var(axis=1) + 0.003)
    best = (np.log(misfit) + 0.1 * np.log(roundness[:, 0] / 1.65) ** 2).argmin()
    # Of the four frames that fit equally, the one in which the objects are most nearly upright is taken.
    quarters = max(range(4), key=lambda k: np.cos(aligned.rotated(turn[best] + k * np.pi / 2).angles).sum())
    poses, power = aligned.rotated(turn[best] + quarters * np.pi / 2), float(roundness[best, 0])
    size = np.exp((-1) ** quarters * aspect[best] * [0.5, -0.5])
    # A box tells its object's own aspect, unless that lies diagonally.
    error = np.log(sizes(boxes) / turned_sizes(size, poses.angles, power)) @ [1, -1]
    size = size * np.exp((0.8 * error * np.cos(2 * poses.angles) ** 3)[:, None] * [0.5, -0.5])
    size *= (np.hypot(*sizes(boxes).T) / np.hypot(*turned_sizes(size, poses.angles, power).T))[:, None]
    return poses.with_boxes(around(centres(boxes), size)), power


def _centred(views: Array) -> Array:
    """Without what an example shows at every angle, such as its blur, which would pass for agreement."""
    return unit_rows(views - views.mean(axis=1, keepdims=True))


def _congeal(views: Array, costs: Array | None = None, start: int | None = None) -> tuple[Array, float]:
    """The view of each example that agrees best with the others, less its cost, and their mean correlation.

    Coordinate ascent starts from the view `start` of all, or else from each of a few examples in turn.
    """
    rows, others, found = np.arange(len(views)), max(len(views) - 1, 1), []
    costs = np.zeros(views.shape[:2]) if costs is None else costs
    seeds = [views[row, costs[row].argmin()] for row in spread(len(views), _SEEDS * (start is None))]
    for chosen in [(views @ seed - costs).argmax(axis=1) for seed in seeds] or [np.full(len(views), start)]:
        total = views[rows, chosen].sum(axis=0)
        for row in np.tile(rows, _SWEEPS):
            total -= views[row, chosen[row]]
            chosen[row] = (views[row] @ total / others - costs[row]).argmax()
            total += views[row, chosen[row]]
        agreement = float(total @ total / len(rows) - 1) / others
        found.append((agreement - costs[rows, chosen].mean(), chosen, agreement))
    return max(found, key=lambda one: one[0])[1:]


def _chosen(poses: Poses, turns: Array, views: Array) -> Poses:
    """The poses that show these views."""
    flips, view = np.divmod(views, 2 * len(turns))
    turned = poses.rotated(np.r_[turns, turns + np.pi][view])
    return Poses(turned.boxes, turned.flips ^ (flips > 0), turned.angles)
