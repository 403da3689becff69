"""Whether a class is sought by HOG templates or by pixel evidence: the likelier is tried first, and the better kept."""

from dataclasses import dataclass

from ..base.graph import stage
from ..crowds.detector import CrowdDetector
from ..crowds.trial import PixelTrial
from ..crowds.verifier import Judge
from ..detection.detector import Detector
from ..detection.proposer import ProposalSettings
from ..detection.scoring import Scoring

_LEARNABLE = 0.3  # the share of boxes that the trial must outline, for crowded objects
_LEARNABLE_ALONE = 0.7  # and for a few turned ones
_PLAIN = 0.8  # with this share, the outlines can be trusted to say whether the objects turn
_CROWDED = 4  # objects a photo
_ALIGNED = 0.82
_ASPECT_SPREAD = 0.55
_PACKED = 8  # with this many objects a photo, templates seldom win
_GOOD_ENOUGH = 0.85  # with this F-measure from pixels, templates are not tried
_GOOD_IN_A_PACK = 0.6
_CLEARLY_BETTER = 0.05
_FLATTERY = 0.15


@dataclass(frozen=True)
class Strategy:
    pixels_first: bool
    reason: str
    enough: float = 0.0  # templates are tried too if pixels have a lower F-measure than this
    lead: float = 0.0  # by how much pixels must then beat templates


@dataclass(frozen=True)
class Choice:
    pixels: bool
    f_measures: dict[str, float]  # of the ways that were tried, on training photos held out from the verifier

    @property
    def summary(self) -> str:
        way = "pixel evidence and fitted shapes, at any angle" if self.pixels else "HOG templates"
        scores = ", ".join(f"{name} {value:.2f}" for name, value in self.f_measures.items())
        return f"{way} (F-measure in training: {scores})"


def _is_auto(settings: ProposalSettings) -> bool:
    return settings.source == "auto"


@stage(cached=False, only_if={"pixel_trial": _is_auto})
def make_plan(pixel_trial: PixelTrial | None, settings: ProposalSettings) -> Strategy:
    if pixel_trial is None:
        return Strategy(settings.source == "pixels", "The setting proposals.source leaves no choice.")
    crowded, plain = pixel_trial.crowding >= _CROWDED, pixel_trial.outlined >= _PLAIN
    turned = pixel_trial.aspect_spread > _ASPECT_SPREAD or plain and pixel_trial.alignment < _ALIGNED
    # The trial is crude, and among touching objects it may outline none that the full training would.
    learnable = pixel_trial.outlined >= _LEARNABLE or pixel_trial.stand_out
    first = learnable if crowded else turned and pixel_trial.outlined >= _LEARNABLE_ALONE
    kind = " and ".join(["are crowded"] * crowded + ["lie at many angles"] * turned) or "are few and lie one way"
    pixels = "" if first == (crowded or turned) else ", but pixels outline too few of them"
    reason = f"The objects {kind}{pixels}, so {'pixels' if first else 'templates'} are tried first."
    packed = pixel_trial.crowding >= _PACKED and pixel_trial.outlined >= _LEARNABLE
    if first and (packed or crowded and pixel_trial.small):
        return Strategy(True, reason, _GOOD_IN_A_PACK, -_CLEARLY_BETTER)
    # The pixel classifier has seen the training photos, so its figure flatters it.
    return Strategy(first, reason, _GOOD_ENOUGH if first else 0, _FLATTERY)


def _pixels_first(plan: Strategy) -> bool:
    return plan.pixels_first


@stage(cached=False, only_if={"judge": _pixels_first})
def first_attempt(judge: Judge | None) -> dict[str, float]:
    """The F-measure of pixels, if they come first."""
    return {"pixels": judge.f_measure} if judge else {}


def _falls_short(plan: Strategy, attempt: dict[str, float]) -> bool:
    return not attempt or attempt["pixels"] < plan.enough


@stage(cached=False, only_if={"scoring": _falls_short})
def choose(plan: Strategy, attempt: dict[str, float], scoring: Scoring | None) -> Choice:
    if scoring is None:
        return Choice(True, attempt)
    better = bool(attempt) and attempt["pixels"] > scoring.f_measure + plan.lead
    return Choice(better, attempt | {"templates": scoring.f_measure})


def _by_pixels(choice: Choice) -> bool:
    return choice.pixels


def _by_templates(choice: Choice) -> bool:
    return not choice.pixels


@stage(cached=False, only_if={"crowd_detector": _by_pixels, "template_detector": _by_templates})
def chosen_detector(
    crowd_detector: CrowdDetector | None, template_detector: Detector | None
) -> Detector | CrowdDetector:
    detector = crowd_detector or template_detector
    assert detector is not None
    return detector
