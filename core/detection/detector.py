"""One class found in one photo: propose, verify, suppress, regress the boxes, and outline what is left."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..data.detections import Detections
from ..deformation.modes import Modes
from ..geometry.boxes import bounding
from ..learning.examples import Positives
from ..learning.sizes import Sizes
from ..learning.training_set import TrainingSet, working_side
from ..matching.curves import Curves
from .box_regression import BoxRegressor
from .context import ImageContext
from .mining import MinedImage, promising_score
from .outlining import Outliner
from .proposer import Proposer
from .scoring import Scoring, sparseness, summed
from .verifier import Verification, Verifier

_SMALLEST_DECODED = 64  # pixels across the smallest object sought in a photo of many views

# Calls a method of one of the detector's parts on an image and further arguments. A sweep remembers the answers.
Call = Callable[..., Any]


def call_now(method: Callable[..., Any], *arguments: object) -> Any:
    return method(*arguments)


class LearntShape(NamedTuple):
    """One group's shape, however it was learnt."""

    shape: Curves
    matches: Array  # (n, p, 2): the shape as it was found in the training photos
    modes: Modes


@dataclass(frozen=True, eq=False)
class Detector:
    label: str
    side: int  # photos like those of training are shrunk to this long side, in pixels
    proposer: Proposer
    verifier: Verifier | None
    scoring: Scoring
    box_regressor: BoxRegressor
    outliners: tuple[Outliner, ...]  # one a group
    outline_weight: float = 0.5  # how far a box moves towards that of its outline
    weak_margin: float = 0.15  # weak detections further than this below the threshold keep the mean shape
    sizes: Sizes | None = None  # None in models of format 1, which know size only as a share of the photo

    @property
    def shapes(self) -> tuple[LearntShape, ...]:
        return tuple(LearntShape(one.shape, one.matches, one.modes) for one in self.outliners)

    @property
    def parts(self) -> tuple[object, ...]:
        """The objects whose methods `find` calls through `call`."""
        return self.proposer, self.verifier, *self.outliners

    def side_for(self, width: int, height: int) -> int:
        """The long side, in pixels, to which a photo of this size may be shrunk for the search."""
        view = self.sizes.view_sides(width, height)[0] if self.sizes else np.inf
        if view >= max(width, height):
            return self.side
        return max(
            self.side, round(min(self.side, _SMALLEST_DECODED / self.proposer.smallest) * max(width, height) / view)
        )

    def find(self, image: ImageContext, *, keep_weak: bool, outlines: bool, call: Call = call_now) -> Detections:
        image, turning = image.seen_with(self.sizes), self.proposer.turning
        proposals, scoring, size = call(self.proposer.propose, image), self.scoring, (image.width, image.height)
        if not len(proposals):
            return Detections(size=size)
        margins = scoring.margins(proposals, call(self.verifier.margins, image, proposals) if self.verifier else None)
        compared, total = turning.compared(proposals.poses, turning.extents(proposals.poses, *size)), summed(margins)
        kept = scoring.box_voting.kept(compared, total)
        terms = scoring.log_odds({name: values[kept] for name, values in margins.items()})
        poses = proposals.poses[kept].with_boxes(scoring.box_voting.means(compared, total, kept, proposals.poses.boxes))
        groups = proposals.groups[kept]
        if image.view_sides[0] < image.long_side:
            terms["baseline"] += sparseness(summed(terms), image.views(image.views_round(poses.boxes)))

        # The slow steps are spent only on rows that a perfect shape fit could lift to the threshold.
        hopeful = summed(terms) + scoring.shape_term(np.inf) + scoring.slope * self.weak_margin * keep_weak >= 0
        hopeful[0] |= keep_weak
        for row in np.flatnonzero(hopeful).tolist():
            tighter = self.box_regressor.regress(image, poses[row])
            poses.boxes[row], poses.angles[row] = tighter.boxes, tighter.angles

        boxes, fitted, guesses, qualities = turning.extents(poses, *size), [], [], np.full(len(kept), -np.inf)
        for row, pose in enumerate(poses if outlines else ()):
            outliner = self.outliners[groups[row]]
            fit = call(outliner.fit, image, pose) if hopeful[row] else None
            fitted.append(fit.outline if fit else outliner.in_photo(outliner.shape.points, image, pose))
            guesses.append(outliner.in_photo(fit.match.steps[0], image, pose) if fit else fitted[-1])
            if fit:
                qualities[row] = fit.quality - outliner.usual_quality
            if fit and outliner.shape.closed:
                boxes[row] += self.outline_weight * (bounding(np.concatenate(fitted[-1])) - boxes[row])
        if outlines:
            terms["shape"] = scoring.shape_term(qualities)
        found = Detections(
            (self.label,) * len(kept), boxes, 1 / (1 + np.exp(-summed(terms))), tuple(fitted), tuple(guesses), terms,
            angles=np.degrees(poses.angles) + 0.0, groups=groups, size=size,
        )  # fmt: skip
        return found if keep_weak else found[found.scores >= 0.5]


@stage(cached=False)
def make_detector(
    training: TrainingSet,
    examples: Positives,
    outliners: tuple[Outliner, ...],
    proposer: Proposer,
    mining: tuple[MinedImage, ...],
    verification: Verification,
    scoring: Scoring,
    box_regressor: BoxRegressor,
) -> Detector:
    # Part votes peak too often to tell a crowd by.
    proposer = replace(proposer, promising=promising_score(mining)) if proposer.templates else proposer
    side, sizes = working_side(proposer.smallest), Sizes.of(training, examples.boxes)
    parts = proposer, verification.verifier, scoring, box_regressor, outliners
    return Detector(training.label, side, *parts, sizes=sizes)
