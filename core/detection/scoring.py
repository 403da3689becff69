"""A detection's score as a sum of named terms, calibrated so that 0.5 is the best threshold on held-out photos."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.settings import SettingsBase, setting
from ..learning.examples import Positives
from ..mkl.validation import calibrate
from .mining import MinedImage
from .nms import BoxVoting
from .proposals import Proposals
from .unboxed import lowest_likely
from .verifier import Verification

_SLACK = 0.4  # of margin
_BOX_VOTING = BoxVoting(most_inside=0.65, most_held=0.9)  # parts of an object, and loose boxes round it, spoil counts
_MISCOUNT = 0.25  # the F-measure that a threshold may give up for each unit of relative error in the count


@dataclass(frozen=True)
class ScoreSettings(SettingsBase):
    """Weights are relative to the verifier's margin."""

    template: float = setting(
        0.1, "Template weight", "How much the dense template's score counts.", low=0, high=1, step=0.01
    )
    votes: float = setting(0.03, "Votes weight", "How much part votes count, when on.", low=0, high=1, step=0.01)
    shape: float = setting(
        0.5, "Shape weight", "How much it counts that the shape fits as well as in training.", low=0, high=2, step=0.05
    )


@dataclass(frozen=True, eq=False)
class Scoring:
    settings: ScoreSettings
    usual: dict[str, tuple[float, float]]  # the mean and spread of each proposal score
    slope: float = 1.0  # log-odds for each unit of margin
    threshold: float = 0.0
    f_measure: float = 0.0  # at that threshold, on the held-out training photos
    box_voting: BoxVoting = field(default_factory=BoxVoting)
    shape_allowance: float = 0.15  # detected boxes are rougher than drawn ones, so their fits are a little worse
    shape_limits: tuple[float, float] = (-0.4, 0.1)

    def margins(self, proposals: Proposals, verified: Array | None) -> dict[str, Array]:
        """The terms before calibration."""
        terms = {} if verified is None else {"verifier": verified}
        for name, values in proposals.terms.items():
            mean, spread = self.usual[name]
            terms[name] = getattr(self.settings, name) * (values - mean) / spread
        return terms

    def log_odds(self, margins: dict[str, Array]) -> dict[str, Array]:
        terms = {name: self.slope * values for name, values in margins.items()}
        return terms | {"baseline": np.full(len(summed(terms)), -self.slope * self.threshold)}

    def shape_term(self, qualities: Array | float) -> Array:
        """Log-odds, given each fit's quality less that of the training fits."""
        return self.slope * self.settings.shape * np.clip(qualities + self.shape_allowance, *self.shape_limits)


@stage("Calibrating the score", cost=1)
def learn_scoring(
    examples: Positives, mining: Sequence[MinedImage], verification: Verification, settings: ScoreSettings
) -> Scoring:
    usual = {}
    for name in mining[0].proposals.terms:
        values = np.concatenate([mined.proposals.terms[name] for mined in mining])
        usual[name] = (float(values.mean()), float(values.std()) + 1e-3) if len(values) else (0, 1)
    scoring, scores, hits = Scoring(settings, usual, box_voting=_BOX_VOTING), [], []
    for mined, verified in zip(mining, verification.held_out, strict=True):
        total = summed(scoring.margins(mined.proposals, verified if verification.verifier else None))
        kept = scoring.box_voting.kept(examples.turning.compared(mined.proposals.poses, mined.extents), total)
        scores.append(total[kept])
        hits.append(mined.ious[kept] >= 0.5)
    totals, right = np.concatenate(scores), np.concatenate(hits)
    slope, threshold, f_measure = _calibrate(totals, right, len(examples))
    if right.any() and all(mined.partial for mined in mining):
        # The hardest negatives were left out with the look-alikes, so the objects alone must bound the threshold.
        threshold = max(threshold, lowest_likely(totals[right], _SLACK))
    return replace(scoring, slope=slope, threshold=threshold, f_measure=f_measure)


def sparseness(log_odds: Array, views: Array) -> Array:
    """The log-odds that each detection loses for being one of so many `views`, each of which may raise a false alarm.

    It loses none if about every view holds an object. How many do is estimated by EM (Saerens and others 2002).
    """
    loss = -np.log(views)
    for _ in range(10):
        expected = np.sum(0.5 + 0.5 * np.tanh((log_odds + loss) / 2))
        loss = np.minimum(np.log((1 + expected) / views), 0)
    return loss


def summed(terms: dict[str, Array]) -> Array:
    return np.sum(list(terms.values()), axis=0)


def _calibrate(scores: Array, hits: Array, objects: int) -> tuple[float, float, float]:
    """Platt's slope, the threshold, and its F-measure. Detections are counted softly, so it sits midway in any gap.

    The F-measure is flat near its peak, which counts too few objects, so the threshold also seeks the true count.
    """
    if hits.all() or not hits.any():
        return 4.0, 0.0, float(2 * hits.sum() / (hits.sum() + objects))
    slope = float(np.clip(calibrate(scores[:, None], hits.astype(int))[0].slope, 2, 12))
    candidates = np.linspace(np.median(scores[~hits]), scores.max(), 200)
    passed = 0.5 + 0.5 * np.tanh(slope * (scores - candidates[:, None]))
    found = passed.sum(axis=1)
    threshold = candidates[(2 * passed @ hits / (found + objects) - _MISCOUNT * abs(found / objects - 1)).argmax()]
    f_measure = 2 * hits[scores >= threshold].sum() / ((scores >= threshold).sum() + objects)
    return slope, float(threshold), float(min(f_measure, 1))
