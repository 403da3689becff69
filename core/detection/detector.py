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
from ..learning.training_set import TrainingSet, working_side
from ..matching.curves import Curves
from .box_regression import BoxRegressor
from .context import ImageContext
from .mining import MinedImage, promising_score
from .outlining import Outliner
from .proposer import Proposer
from .scoring import Scoring, summed
from .verifier import Verification, Verifier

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
    side: int  # photos are shrunk to this long side, in pixels
    proposer: Proposer
    verifier: Verifier | None
    scoring: Scoring
    box_regressor: BoxRegressor
    outliners: tuple[Outliner, ...]  # one a group
    outline_weight: float = 0.5  # how far a box moves towards that of its outline
    weak_margin: float = 0.15  # weak detections further than this below the threshold keep the mean shape

    @property
    def shapes(self) -> tuple[LearntShape, ...]:
        return tuple(LearntShape(one.shape, one.matches, one.modes) for one in self.outliners)

    @property
    def parts(self) -> tuple[object, ...]:
        """The objects whose methods `find` calls through `call`."""
        return self.proposer, self.verifier, *self.outliners

    def side_for(self, width: int, height: int) -> int:
        """The long side, in pixels, to which a photo of this size may be shrunk for the search."""
        return self.side

    def find(self, image: ImageContext, *, keep_weak: bool, outlines: bool, call: Call = call_now) -> Detections:
        proposals, scoring, size = call(self.proposer.propose, image), self.scoring, (image.width, image.height)
        if not len(proposals):
            return Detections(size=size)
        margins = scoring.margins(proposals, call(self.verifier.margins, image, proposals) if self.verifier else None)
        kept, weights = scoring.box_voting(image.extents(proposals.poses), summed(margins))
        terms = scoring.log_odds({name: values[kept] for name, values in margins.items()})
        poses, groups = proposals.poses[kept].with_boxes(weights @ proposals.poses.boxes), proposals.groups[kept]

        # The slow steps are spent only on rows that a perfect shape fit could lift to the threshold.
        hopeful = summed(terms) + scoring.shape_term(np.inf) + scoring.slope * self.weak_margin * keep_weak >= 0
        hopeful[0] |= keep_weak
        for row in np.flatnonzero(hopeful).tolist():
            poses.boxes[row] = self.box_regressor.regress(image, poses[row])

        boxes, fitted, guesses, qualities = image.extents(poses), [], [], np.full(len(kept), -np.inf)
        for row, pose in enumerate(poses if outlines else ()):
            outliner = self.outliners[groups[row]]
            fit = call(outliner.fit, image, pose) if hopeful[row] else None
            fitted.append(outliner.in_photo(fit.points if fit else outliner.shape.points, image, pose))
            guesses.append(outliner.in_photo(fit.match.steps[0], image, pose) if fit else fitted[-1])
            if fit:
                qualities[row] = fit.quality - outliner.usual_quality
            if fit and outliner.shape.closed:
                boxes[row] += self.outline_weight * (bounding(fitted[-1][0]) - boxes[row])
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
    outliners: tuple[Outliner, ...],
    proposer: Proposer,
    mining: tuple[MinedImage, ...],
    verification: Verification,
    scoring: Scoring,
    box_regressor: BoxRegressor,
) -> Detector:
    # Part votes peak too often to tell a crowd by.
    proposer = replace(proposer, promising=promising_score(mining)) if proposer.templates else proposer
    side = working_side(proposer.smallest)
    return Detector(training.label, side, proposer, verification.verifier, scoring, box_regressor, outliners)
