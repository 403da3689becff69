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

# The shape term is a fit's quality less that of the training fits, within these bounds. Detected boxes are rougher
# than drawn ones, which the allowance makes up for.
_WORST, _BEST, _ALLOWANCE = -0.4, 0.1, 0.15
_DOUBT = 0.15  # weak detections are fitted down to this margin below the threshold; the rest keep the mean shape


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
        margin, weight = summed(terms) / self.scoring.slope, self.scoring.settings.shape
        worth_fitting = margin + weight * _BEST + _DOUBT * keep_weak >= 0
        worth_fitting[0] |= keep_weak
        quality = np.full(len(kept), _WORST)
        fitted: list[Outline] = [()] * len(kept)
        guesses = fitted.copy()
        for row in range(len(kept) if outlines else 0):
            outliner, box, flip = self.outliners[proposals.groups[kept[row]]], boxes[row], proposals.flips[kept[row]]
            guess = points = outliner.shape.points
            if worth_fitting[row]:
                fit = outliner.fit(scene, box, flip)
                guess, points = fit.match.steps[0], fit.points
                quality[row] = fit.quality - outliner.usual_quality + _ALLOWANCE
            guesses[row], fitted[row] = outliner.placed(guess, box, flip), outliner.placed(points, box, flip)
        if outlines:
            terms["shape"] = self.scoring.slope * weight * quality.clip(_WORST, _BEST)
        found = Detections(
            (self.label,) * len(kept), boxes, _chance(summed(terms)), tuple(fitted), tuple(guesses), terms
        )
        return found if keep_weak else found.take(found.scores >= 0.5)


def _chance(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-log_odds))
