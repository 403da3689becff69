"""One class found in one photo: propose, verify, merge, and outline what is left."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..data.detections import Detections, Outline
from .outlining import Outliner
from .proposals import Proposer
from .scene import Scene
from .scoring import SHARPNESS, Scoring, summed
from .suppression import merge
from .verifier import Verifier

_WORTH_FITTING = -2.5  # log-odds; a weaker detection keeps the mean shape as its outline, unless it is the best
_USUAL_SUPPORT = 0.5


@dataclass(frozen=True, eq=False)
class Detector:
    label: str
    proposer: Proposer
    verifier: Verifier | None
    scoring: Scoring
    outliners: tuple[Outliner, ...]  # one a group

    def find(self, scene: Scene, *, keep_weak: bool, outlines: bool) -> Detections:
        proposals = self.proposer.propose(scene)
        if not len(proposals):
            return Detections()
        verified = self.verifier.margins(scene, proposals, self.outliners) if self.verifier else None
        margins = self.scoring.margins(proposals, verified)
        kept, boxes = merge(proposals.boxes, summed(margins), SHARPNESS)
        terms = self.scoring.log_odds({name: values[kept] for name, values in margins.items()})
        odds, support = summed(terms), np.full(len(kept), _USUAL_SUPPORT)
        fitted: list[Outline] = [()] * len(kept)
        guesses = fitted.copy()
        for row in range(len(kept) if outlines else 0):
            outliner, box, flip = self.outliners[proposals.groups[kept[row]]], boxes[row], proposals.flips[kept[row]]
            guess = points = outliner.shape.points
            if odds[row] >= (_WORTH_FITTING if keep_weak else 0) or (keep_weak and row == 0):
                fit = outliner.fit(scene, box, flip)
                guess, points, support[row] = fit.match.steps[0], fit.points, fit.support
            guesses[row], fitted[row] = outliner.placed(guess, box, flip), outliner.placed(points, box, flip)
        terms["shape"] = self.scoring.slope * self.scoring.settings.shape * (support - _USUAL_SUPPORT)
        found = Detections(
            (self.label,) * len(kept), boxes, _chance(summed(terms)), tuple(fitted), tuple(guesses), terms
        )
        return found if keep_weak else found.take(found.scores >= 0.5)


def _chance(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-log_odds))
