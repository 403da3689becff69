"""A class's boxes, mirrored to face one way and split by E2LSH into kinds or viewpoints."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.parallel import thread_map
from ..base.settings import SettingsBase, setting
from ..contours.gradients import mirrored, upended
from ..data.crops import ImagePyramid
from ..geometry.boxes import log_aspects
from ..geometry.poses import Poses, Turning
from ..grouping.groups import GroupSettings, fit_groups
from .congealing import Congealer
from .training_set import TrainingSet
from .whitening import RING, HogStatistics, box_cells, grid_for, unit_rows, whitened

_ASPECT_WEIGHT = 3.0
_FOLDS = 8
_STRONG = 0.12  # a lead in correlation that chance seldom gives


@dataclass(frozen=True)
class ExampleSettings(SettingsBase):
    mirror: bool = setting(True, "Mirror to agree", "Flip boxes so that all face one way, and search both ways.")
    angles: str = setting(
        "auto", "Angles",
        "Whether templates seek objects nearly upright or at any angle. Auto decides on the training boxes.",
        choices=("auto", "upright", "any"),
    )  # fmt: skip
    groups: int = setting(4, "Most groups", "Kinds or viewpoints of the class. Each gets its own shape.", low=1, high=8)
    group_size: int = setting(25, "Boxes a group", "A class gets one group for every this many boxes.", low=3, high=200)


@dataclass(frozen=True, eq=False)
class Positives:
    photos: Array  # the photo that each box is in
    poses: Poses
    groups: Array
    turning: Turning = Turning()

    def __len__(self) -> int:
        return len(self.poses)

    @property
    def boxes(self) -> Array:
        return self.poses.boxes

    @property
    def one_photo(self) -> bool:
        return len(set(self.photos)) < 2

    @property
    def folds(self) -> Array:
        """Examples are held out by photo. One photo cannot be held out from itself, so its boxes take turns."""
        return np.arange(len(self)) % _FOLDS if self.one_photo else self.photos

    @property
    def group_count(self) -> int:
        return int(self.groups.max()) + 1


@stage("Mirroring and grouping", cost=5)
def arrange_examples(
    training: TrainingSet,
    hog_statistics: HogStatistics,
    image: Callable[[int], ImagePyramid],
    settings: ExampleSettings,
    rng: np.random.Generator,
) -> Positives:
    photos, poses, turning = training.sources, Poses.of(training.boxes), Turning()
    congealer = Congealer(training, hog_statistics, image, settings.mirror)
    if settings.angles == "any" or settings.angles == "auto" and congealer.turning():
        poses, roundness = congealer.poses()
        turning = Turning(True, roundness)
    aspects = log_aspects(poses.boxes)
    grid = grid_for(aspects.mean())
    cells = np.array(thread_map(lambda i: box_cells(image(photos[i]), poses[i], grid), range(len(poses))))
    factor = hog_statistics.factor(grid[0] + 2 * RING, grid[1] + 2 * RING)
    views = whitened(factor, cells - hog_statistics.mean)
    if settings.mirror and not turning.any_angle:
        turned = whitened(factor, mirrored(cells) - hog_statistics.mean)
        poses = Poses.of(poses.boxes, facing(views - turned, whitened(factor, upended(mirrored(cells) - cells))))
        views = np.where(poses.flips[:, None], turned, views)
    return Positives(photos, poses, _groups(unit_rows(views), aspects, settings, rng), turning)


def facing(asymmetry: Array, overturned: Array) -> Array:
    """Which rows to flip, given each one's difference from its mirror image. The majority stays as it is.

    `overturned` is the same with top and bottom exchanged. Seen from above, a thing that curls up then matches one
    that curls down; for upright things such matches are chance, so only strong ones count.
    """
    agreement, crossed = unit_rows(asymmetry) @ unit_rows(asymmetry).T, unit_rows(asymmetry) @ unit_rows(overturned).T
    crossed = (crossed + crossed.T) / 2
    agreement = np.where(abs(crossed) > abs(agreement) + _STRONG, crossed, agreement)
    np.fill_diagonal(agreement, 0)
    signs = np.where(np.linalg.eigh(agreement)[1][:, -1] < 0, -1, 1)
    for row in list(range(len(signs))) * 3:
        signs[row] = 1 if agreement[row] @ signs >= 0 else -1
    return signs * (np.sign(signs.sum()) or signs[0]) < 0


def _groups(appearance: Array, aspects: Array, settings: ExampleSettings, rng: np.random.Generator) -> Array:
    count = min(len(appearance) // settings.group_size, settings.groups)
    if count < 2:
        return np.zeros(len(appearance), int)
    centred = appearance - appearance.mean(axis=0)
    variances, axes = np.linalg.eigh(centred @ centred.T)
    places = axes[:, -6:] * np.sqrt(variances[-6:].clip(0) / (variances[-1] + 1e-9) * len(appearance))
    wanted = GroupSettings(max_groups=count, min_size=max(settings.group_size // 2, 2), pick_count=False)
    return fit_groups(np.column_stack([places, _ASPECT_WEIGHT * aspects]), wanted, rng=rng).labels
