"""Hard negative mining: the detector's own proposals on the training photos, with their IoUs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.parallel import thread_map
from ..base.progress import Progress, within
from ..data.dataset import Photo
from ..geometry.boxes import sizes
from ..geometry.overlaps import best_ious, shares_inside
from ..learning.examples import Positives
from ..learning.training_set import TrainingSet
from .context import Images
from .nms import BoxVoting
from .proposals import Proposals
from .proposer import Proposer, uses_templates
from .templates import TemplateSource, TemplateTerms, lenient
from .unboxed import lowest_likely, noticed

NEGATIVE_IOU = 0.3
_SLACK = 1.0  # in standard deviations of the background
_COMMON = 1.0  # most photos have many places that reach this template score
_OFF_GRID = np.array([0.01, 0.01, 0.05, 0.05])  # a sliding window misses an object's sides by about these shares
_PARTIAL_CROWD_SHARE = 3.0  # proposals for each look-alike, so that negatives remain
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
    examples: Array  # the example that it overlaps most, if any
    partial: bool = False  # look-alikes were left out, since they may be unboxed objects

    def take(self, rows: Array) -> MinedImage:
        names = "proposals", "extents", "ious", "visible", "examples"
        return replace(self, **{name: getattr(self, name)[rows] for name in names})

    @property
    def visible_ious(self) -> Array:
        """Lower for a box that overhangs the photo, since even a poor one may cover the object once it is clipped."""
        return self.ious * self.visible


@stage("Mining hard negatives", cost=25, only_if={"templates": uses_templates})
def mine(
    training: TrainingSet,
    examples: Positives,
    proposer: Proposer,
    templates: tuple[TemplateTerms, ...] | None,
    image: Images,
    progress: Progress,
) -> tuple[MinedImage, ...]:
    miner = _Miner(training, examples, proposer, templates, image)
    boxed, partial = miner.boxed_scores(), np.array([photo.partial for photo in training.photos])
    # To a search of the full turn, a rotated copy would give the same negatives again.
    copies = 1 if examples.turning.any_angle else min(max(_ENOUGH_IMAGES // len(partial), 1), 4)
    unmarked, title = np.flatnonzero(~partial).tolist(), "Mining hard negatives"
    searched = thread_map(lambda index: miner.search(index, 0, boxed), unmarked, within(progress, 0, 1 / copies), title)
    first = dict(zip(unmarked, searched, strict=True))
    if templates:
        partial |= noticed(training, {i: _unmatched(mined, training.photos[i]) for i, mined in first.items()}, boxed)

    def search(task: tuple[int, int]) -> MinedImage:
        index, turns = task
        if partial[index]:
            return miner.search_partial(index, turns, boxed)
        return miner.search(index, turns, boxed) if turns else first[index]

    tasks = [(index, turns) for index in range(len(partial)) for turns in (0, 2, 1, 3)[:copies]]
    return tuple(thread_map(search, tasks, within(progress, 1 / copies, 1), title))


@dataclass(frozen=True, eq=False)
class _Miner:
    training: TrainingSet
    examples: Positives
    proposer: Proposer
    templates: tuple[TemplateTerms, ...] | None
    image: Images

    def without(self, fold: int) -> Proposer:
        """Templates made without a fold score its objects as they will score unseen ones."""
        return replace(self.proposer, templates=TemplateSource.of(self.templates, fold) if self.templates else None)

    def boxed_scores(self) -> Array:
        """The leading source's score for each example, held out."""
        examples, scores = self.examples, np.empty(len(self.examples))
        for fold in np.unique(examples.folds):
            rows, own = np.flatnonzero(examples.folds == fold), self.without(fold)
            boxes = examples.boxes[rows] + _OFF_GRID * np.tile(sizes(examples.boxes[rows]), 2)
            true = Proposals(examples.poses[rows].with_boxes(boxes), examples.groups[rows], {})
            scores[rows] = own.sources[0].score(self.image(examples.photos[rows[0]]), own.smallest, true)
        return scores

    def search(self, index: int, turns: int, boxed: Array, promising: float = np.inf) -> MinedImage:
        photo, picture, examples = self.training.photos[index], self.image(index).turned(turns), self.examples
        truth, unknown = photo.boxes(self.training.label), photo.boxes(self.training.label, ignored=True)
        own = self.without(index) if len(truth) and not turns and not examples.one_photo else self.proposer
        count = own.count + 3 * max(len(truth) - 1, 0)
        found = replace(own, count=count, promising=promising, crowd_share=_PARTIAL_CROWD_SHARE).propose(picture)
        boxes, turning = own.turning.extents(found.poses, picture.width, picture.height), own.turning
        rows = np.flatnonzero((examples.photos == index) & (not turns))
        true = turning.compared(examples.poses[rows], examples.boxes[rows])
        ious, nearest = best_ious(turning.compared(found.poses, boxes), true)
        if turns:
            # A rotated object, such as a coin, may still be a valid one, so it is neither positive nor negative.
            known = best_ious(boxes, _turned_boxes(np.concatenate([truth, unknown]), photo, turns))[0] < NEGATIVE_IOU
        else:
            # Nor is one of the boxes that training left out.
            spare = truth[best_ious(truth, self.training.boxes[rows])[0] < 0.999]
            known = (shares_inside(boxes, unknown) < 0.5) & (best_ious(boxes, spare)[0] < ious.clip(NEGATIVE_IOU))
        nearest = rows[nearest] if len(rows) else nearest
        if examples.one_photo and self.templates:
            # The templates have seen these very objects, and score them far higher than any other.
            found.scores[:] = np.where(ious > NEGATIVE_IOU, np.minimum(found.scores, boxed[nearest]), found.scores)
        visible = picture.visible(picture.framed(found.poses))
        return MinedImage(index, turns, found, boxes, ious, visible, nearest).take(known)

    def search_partial(self, index: int, turns: int, boxed: Array) -> MinedImage:
        """The image searched as a crowd, without whatever may be an unboxed object or a loose box round one."""
        # A lone example cannot be held out, so its score says little about the others.
        likely = lowest_likely(boxed, _SLACK) if len(boxed) > 1 else boxed[0] / 4
        likely = max(lenient(likely), _COMMON) if self.templates else likely
        mined = self.search(index, turns, boxed, likely)
        boxes, unmatched = self.proposer.turning.compared(mined.proposals.poses, mined.extents), mined.ious < 0.5
        places = BoxVoting().kept(boxes, mined.proposals.scores)
        lookalikes = places[unmatched[places] & (mined.proposals.scores[places] >= likely)]
        known = best_ious(boxes, boxes[lookalikes])[0] < mined.ious.clip(NEGATIVE_IOU)
        known &= (mined.proposals.scores < likely) | (mined.ious >= NEGATIVE_IOU)
        return replace(mined.take(known), partial=True)


def _unmatched(mined: MinedImage, photo: Photo) -> Array:
    """The scores of the distinct places that hold no box of any class."""
    places = mined.take(BoxVoting().kept(mined.extents, mined.proposals.scores))
    boxes = np.array([item.box for item in photo.objects]).reshape(-1, 4)
    free = (best_ious(places.extents, boxes)[0] < 0.2) & (shares_inside(places.extents, boxes) < 0.5)
    return places.proposals.scores[free]


def unboxed_in(training: TrainingSet, mining: Sequence[MinedImage]) -> list[str]:
    """The names of the photos in which look-alikes were noticed, though they are not marked partial."""
    photos = [training.photos[mined.photo] for mined in mining if mined.partial and not mined.turns]
    return [photo.file_name for photo in photos if not photo.partial]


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
