"""Hard negative mining: the detector's own proposals on the training photos, with their IoUs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.parallel import thread_map
from ..base.progress import Progress
from ..data.dataset import Photo
from ..geometry.boxes import areas, intersections, iou
from ..learning.training_set import TrainingSet
from .context import Images
from .proposals import Proposals
from .proposer import Proposer, uses_templates
from .templates import TemplateSource, TemplateTerms

_ENOUGH_IMAGES = 30  # with fewer photos, rotated copies supply more negatives


@dataclass(frozen=True, eq=False)
class MinedImage:
    """One training photo, rotated by some quarter turns."""

    photo: int
    turns: int
    proposals: Proposals
    extents: Array  # the box that each proposal would be reported as
    ious: Array  # its best intersection over union with an object
    visible: Array  # the share of it, as it is verified, that lies inside the photo

    @property
    def visible_ious(self) -> Array:
        """Lower for a box that overhangs the photo, since even a poor one may cover the object once it is clipped."""
        return self.ious * self.visible


@stage("Mining hard negatives", cost=25, only_if={"templates": uses_templates})
def mine(
    training: TrainingSet,
    proposer: Proposer,
    templates: tuple[TemplateTerms, ...] | None,
    image: Images,
    progress: Progress,
) -> tuple[MinedImage, ...]:
    def search(task: tuple[int, int]) -> MinedImage:
        index, turns = task
        photo, picture = training.photos[index], image(index).turned(turns)
        truth, unknown = photo.boxes(training.label), photo.boxes(training.label, ignored=True)
        own = replace(proposer, count=proposer.count + 3 * np.clip(len(truth) - 1, 0, 100))
        if templates and len(truth) and not turns:
            # Templates made without this photo score its objects as they will score unseen ones.
            own = replace(own, templates=TemplateSource.of(templates, without=index))
        found = own.propose(picture)
        boxes = picture.extents(found.poses)
        if turns:
            # A rotated object, such as a coin, may still be a valid one, so it is neither positive nor negative.
            truth, unknown = truth[:0], _turned_boxes(np.concatenate([truth, unknown]), photo, turns)
        inside = intersections(boxes, unknown).max(axis=1, initial=0) / areas(boxes)
        known = iou(boxes, unknown).max(axis=1, initial=0) < 0.3 if turns else inside < 0.5
        found, boxes = found[known], boxes[known]
        ious = iou(boxes, truth).max(axis=1, initial=0)
        return MinedImage(index, turns, found, boxes, ious, picture.visible(picture.framed(found.poses.boxes)))

    turnings = (0, 2, 1, 3)[: max(_ENOUGH_IMAGES // len(training.photos), 1)]
    tasks = [(index, turns) for index in range(len(training.photos)) for turns in turnings]
    return tuple(thread_map(search, tasks, progress, "Mining hard negatives"))


def promising_score(mining: Sequence[MinedImage]) -> float:
    """The score that three in four of the correct proposals reach."""
    right = [score for mined in mining for score in mined.proposals.scores[mined.ious > 0.6]]
    return float(np.quantile(right, 0.25)) if right else np.inf


def _turned_boxes(boxes: Array, photo: Photo, turns: int) -> Array:
    width, height = photo.width, photo.height
    for _ in range(turns):
        x0, y0, x1, y1 = boxes.T
        boxes, width, height = np.column_stack([y0, width - x1, y1, width - x0]), height, width
    return boxes
