"""The detector's own proposals on the training photos, marked right or wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array
from ..base.parallel import thread_map
from ..base.progress import Progress
from ..data.dataset import Photo
from ..geometry.boxes import areas, intersections, iou
from .proposals import Proposals, Proposer
from .scene import Scene
from .templates import TemplateTerms

_ENOUGH_VIEWS = 30  # with fewer photos, turned copies supply more false positives


@dataclass(frozen=True, eq=False)
class View:
    """One training photo, turned by some quarter turns."""

    photo: int
    turns: int
    proposals: Proposals
    extents: Array  # the box that each proposal would be reported as
    overlaps: Array  # its best intersection over union with an object
    shown: Array  # the share of it, as it is verified, that lies inside the photo

    @property
    def fits(self) -> Array:
        """The overlaps, less for a box that overhangs the photo: cut to it, even a poor one may cover the object."""
        return self.overlaps * self.shown


def turned(scene: Scene, turns: int) -> Scene:
    if not turns:
        return scene
    size = (scene.height, scene.width) if turns % 2 else (scene.width, scene.height)
    return Scene(np.ascontiguousarray(np.rot90(scene.pixels, turns)), size)


def mine(
    photos: Sequence[Photo],
    label: str,
    scene: Callable[[int], Scene],
    proposer: Proposer,
    terms: Sequence[TemplateTerms],
    progress: Progress,
) -> tuple[View, ...]:
    def search(task: tuple[int, int]) -> View:
        index, turns = task
        photo, truth = photos[index], photos[index].boxes(label)
        # Templates made without this photo score its objects as they will score unseen ones.
        own = tuple(item.template(without=index) for item in terms) if len(truth) and not turns else proposer.templates
        count = proposer.count + 3 * np.clip(len(truth) - 1, 0, 100)
        picture = turned(scene(index), turns)
        found = replace(proposer, templates=own, count=count).propose(picture)
        boxes, unknown = picture.extents(found.boxes, found.tilts), photo.boxes(label, ignored=True)
        if turns:
            # A turned object may still be a fair example: think of a coin.
            truth, unknown = truth[:0], _turned_boxes(np.concatenate([truth, unknown]), photo, turns)
        inside = intersections(boxes, unknown).max(axis=1, initial=0) / areas(boxes)
        known = iou(boxes, unknown).max(axis=1, initial=0) < 0.3 if turns else inside < 0.5
        found, boxes = found.take(known), boxes[known]
        overlaps = iou(boxes, truth).max(axis=1, initial=0)
        return View(index, turns, found, boxes, overlaps, picture.shown(picture.framed(found.boxes)))

    turnings = (0, 2, 1, 3)[: max(_ENOUGH_VIEWS // len(photos), 1)]
    tasks = [(index, turns) for index in range(len(photos)) for turns in turnings]
    return tuple(thread_map(search, tasks, progress, "Mining false positives"))


def promising_score(views: Sequence[View]) -> float:
    """The strength that three in four of the right proposals reach."""
    right = [score for view in views for score in view.proposals.strengths[view.overlaps > 0.6]]
    return float(np.quantile(right, 0.25)) if right else np.inf


def _turned_boxes(boxes: Array, photo: Photo, turns: int) -> Array:
    width, height = photo.width, photo.height
    for _ in range(turns):
        x0, y0, x1, y1 = boxes.T
        boxes, width, height = np.column_stack([y0, width - x1, y1, width - x0]), height, width
    return boxes
