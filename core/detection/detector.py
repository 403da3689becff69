"""One class found in one photo: propose, verify, merge, align, and outline what is left."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..data.detections import Detections, Outline
from ..geometry.boxes import bounding
from .aligning import Aligner
from .outlining import Outliner
from .proposals import Proposer
from .scene import Scene
from .scoring import SHARPNESS, Scoring, summed
from .suppression import merge
from .verifier import Verifier

# The shape term is a fit's quality less that of the training fits, within these bounds. Detected boxes are rougher
# than drawn ones, which the allowance makes up for.
_WORST, _BEST, _ALLOWANCE = -0.4, 0.1, 0.15
_OUTLINE_SAY = 0.5  # how far a box moves towards that of its outline
_DOUBT = 0.15  # weak detections are fitted down to this margin below the threshold; the rest keep the mean shape


@dataclass(frozen=True, eq=False)
class Detector:
    label: str
    proposer: Proposer
    verifier: Verifier | None
    scoring: Scoring
    aligner: Aligner
    outliners: tuple[Outliner, ...]  # one a group

    def find(self, scene: Scene, *, keep_weak: bool, outlines: bool) -> Detections:
        proposals = self.proposer.propose(scene)
        if not len(proposals):
            return Detections()
        verified = self.verifier.margins(scene, proposals, self.outliners) if self.verifier else None
        margins = self.scoring.margins(proposals, verified)
        kept, shares = merge(scene.extents(proposals.boxes, proposals.tilts), summed(margins), SHARPNESS)
        terms = self.scoring.log_odds({name: values[kept] for name, values in margins.items()})
        odds, weight = summed(terms), self.scoring.slope * self.scoring.settings.shape
        hopeful = odds + weight * _BEST + self.scoring.slope * _DOUBT * keep_weak >= 0
        hopeful[0] |= keep_weak
        best, boxes = proposals.take(kept), shares @ proposals.boxes
        for row in np.flatnonzero(hopeful):
            boxes[row] = self.aligner.aligned(scene, boxes[row], best.flips[row], best.tilts[row])
        nothing: tuple[Outline, ...] = ((),) * len(kept)
        extents = scene.extents(boxes, best.tilts)
        found = Detections((self.label,) * len(kept), extents, _chance(odds), nothing, nothing, terms)
        if outlines:
            rows = zip(best.groups, boxes, best.flips, best.tilts, hopeful, strict=True)
            moved, fitted, guesses, quality = zip(*(self._outline(scene, *row) for row in rows), strict=True)
            terms = terms | {"shape": weight * np.clip(quality, _WORST, _BEST)}
            found = Detections(found.labels, np.array(moved), _chance(summed(terms)), fitted, guesses, terms)
        return found if keep_weak else found.take(found.scores >= 0.5)

    def _outline(
        self, scene: Scene, group: int, box: Array, flip: bool, tilt: float, worth_fitting: bool
    ) -> tuple[Array, Outline, Outline, float]:
        """The final box, the outline, the first guess, and the fit's quality against that of the training fits."""
        outliner, pose, extent = self.outliners[group], (scene, box, flip, tilt), scene.extents(box, tilt)
        if not worth_fitting:
            mean = outliner.placed(outliner.shape.points, *pose)
            return extent, mean, mean, _WORST
        fit = outliner.fit(*pose)
        outline, guess = outliner.placed(fit.points, *pose), outliner.placed(fit.match.steps[0], *pose)
        if outliner.shape.closed:
            extent = extent + _OUTLINE_SAY * (bounding(outline[0]) - extent)
        return extent, outline, guess, fit.quality - outliner.usual_quality + _ALLOWANCE


def _chance(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-log_odds))
