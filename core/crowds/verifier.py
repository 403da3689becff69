"""The E2LSH-MKL verifier of hypotheses, which learns how well each would overlap a true object."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.parallel import thread_map
from ..base.progress import Progress, within
from ..detection.outlining import OutlineSettings
from ..detection.scoring import summed
from ..detection.verifier import VerifierSettings
from ..geometry.boxes import centres, iou
from ..mkl.classifier import Classifier, fit_classifier
from ..mkl.validation import calibrate
from .augmentation import harder_tiles
from .cues import appearance
from .outlines import Outlines, assigned, box_agreement, fitted_outlines
from .prior import ShapePrior, clockwise
from .rings import mask_ious, ring_boxes
from .search import Hypotheses, hypothesise
from .selection import select
from .self_training import LearntPixels
from .training_tiles import TrainingTile

_POSITIVES = 400
_GRADED = 0.4, 0.9  # between these IoUs with an object, a hypothesis is graded from -1 to 1
_FEWEST = 6


@dataclass(frozen=True, eq=False)
class Judge:
    """Scores hypotheses, and chooses those that together explain an image."""

    classifier: Classifier | None  # None if switched off, or if the photos gave too few mistakes to learn from
    weight: float = 0.7  # of the verifier, against the merit
    price: float = 0.2  # a hypothesis worth less than this for each pixel is never chosen
    slope: float = 10.0
    threshold: float = 0.25
    f_measure: float = 0.0  # of the boxes in the training photos, each judged by a verifier that never saw it

    def margins(self, found: Hypotheses, colours: Array, prior: ShapePrior) -> Array:
        if self.classifier and len(found):
            return _expected(found.merit) + self.classifier.decision(describe(found, colours, prior))
        return 2 * found.merit - 1

    def choose(self, found: Hypotheses, margins: Array, shape: tuple[int, int]) -> tuple[Array, dict[str, Array]]:
        """The rows that are kept, and the terms of their scores before calibration."""
        terms = {"verifier": self.weight * (margins + 1) / 2, "shape": (1 - self.weight) * found.merit}
        values = terms["verifier"] + terms["shape"] - self.price
        kept, added = select(found.rings, values, shape)
        terms["overlap"] = 0.5 * (added - values)
        return np.flatnonzero(kept), {name: own[kept] for name, own in terms.items()}

    def log_odds(self, terms: dict[str, Array]) -> dict[str, Array]:
        """Each term is counted from its value for a middling hypothesis."""
        middles = {"verifier": self.weight / 2, "shape": (1 - self.weight) / 2, "overlap": 0}
        odds = {name: self.slope * (own - middles[name]) for name, own in terms.items()}
        return odds | {"baseline": np.full(len(terms["shape"]), self.slope * (0.5 - self.threshold))}


def _expected(merit: Array) -> Array:
    """The grade before learning. The verifier learns only what to add, so a novelty of little merit is not trusted."""
    return np.interp(merit, [0.2, 0.85], [-1, 1])


def describe(found: Hypotheses, colours: Array, prior: ShapePrior) -> dict[str, Array]:
    """The descriptors that get a kernel each."""
    outline = np.ascontiguousarray(prior.aligned(clockwise(found.rings[:, ::4]), 4)[0]).view(float)
    features = {
        "pixel evidence": found.evidence, "size and plausibility": found.shape, "merit": found.merit[:, None],
        "outline": outline, **appearance(found.rings, colours),
    }  # fmt: skip
    return {name: rows.astype(np.float32) for name, rows in features.items()}


@dataclass(frozen=True, eq=False)
class _Graded:
    """The hypotheses of one training tile."""

    found: Hypotheses
    features: dict[str, Array]
    ious: Array  # with the object that each overlaps most; NaN where that cannot be known
    truth: Array  # the boxes of the objects, unboxed ones included


@stage("Fitting shapes to the training photos", cost=15)
def learn_judge(
    tiles: list[TrainingTile],
    pixels: LearntPixels,
    shape_prior: ShapePrior,
    outline: OutlineSettings,
    settings: VerifierSettings,
    rng: np.random.Generator,
    progress: Progress,
) -> Judge:
    def graded(task: tuple[int, TrainingTile, Outlines]) -> _Graded:
        index, tile, earlier = task
        found = hypothesise(pixels.classifier.evidence(tile.features), shape_prior, outline.constraint)
        known = tile.given.added(fitted_outlines(found, tile.boxes, tile.features.shape)).added(earlier)
        truth = np.concatenate([tile.boxes, ring_boxes(known.rings[known.owners < 0])])
        ious = _true_overlaps(found, known, tile, pixels.partial[index])
        return _Graded(found, describe(found, tile.features.colours, shape_prior), ious, truth)

    tasks = [
        *zip(range(len(tiles)), tiles, pixels.outlines, strict=True),
        *harder_tiles(tiles, pixels.outlines, rng)[:2],
    ]
    parts = thread_map(graded, tasks, within(progress, 0, 0.6), "Fitting shapes to the training photos")
    features = {name: np.concatenate([part.features[name] for part in parts]) for name in parts[0].features}
    ious, merit = np.concatenate([part.ious for part in parts]), np.concatenate([part.found.merit for part in parts])
    positives = rng.permutation(np.flatnonzero(ious > 0.7))[:_POSITIVES]
    negatives = np.flatnonzero(ious <= 0.7)
    negatives = negatives[np.argsort(-merit[negatives] - 0.3 * rng.random(len(negatives)))][: settings.negatives]
    rows = np.concatenate([positives, negatives])
    grades, judge, margins = np.interp(ious[rows], _GRADED, [-1, 1]), Judge(None), 2 * merit - 1
    if settings.enabled and (grades > 0).any() and np.count_nonzero(grades < 0) >= _FEWEST:
        classifier = fit_classifier(
            {name: own[rows] for name, own in features.items()}, grades > 0, settings.mkl,
            grades=grades - _expected(merit[rows]), photos=_folds(parts, [tile for _, tile, _ in tasks])[rows],
            rng=rng, progress=within(progress, 0.6, 1),
        )  # fmt: skip
        judge, rest = Judge(classifier), np.setdiff1d(np.arange(len(merit)), rows)
        margins[rows] = classifier.held_out
        margins[rest] = classifier.decision({name: own[rest] for name, own in features.items()})
        margins += _expected(merit)
    return _calibrated(judge, parts, tiles, np.split(margins, np.cumsum([len(part.found) for part in parts])[:-1]))


def _true_overlaps(found: Hypotheses, known: Outlines, tile: TrainingTile, partial: bool) -> Array:
    pairs, ious = mask_ious(found.rings, known.rings, tile.features.shape)
    best = np.zeros(len(found))
    np.maximum.at(best, pairs[:, 0], ious)
    unknown = np.concatenate([tile.boxes[known.without_outline(tile.boxes)], tile.unknown])
    doubtful = iou(ring_boxes(found.rings), unknown).max(axis=1, initial=0) > 0.3
    if partial:
        doubtful |= (best < 0.15) & (found.merit > 0.35)
    return np.where(doubtful & (best < 0.5), np.nan, best)


def _folds(parts: list[_Graded], tiles: list[TrainingTile]) -> Array:
    """Hypotheses are held out a photo at a time or, among few photos, a quarter of a photo at a time."""
    photos = np.repeat([tile.photo for tile in tiles], [len(part.found) for part in parts])
    if len(set(photos)) >= 4:
        return photos
    middles = np.concatenate([centres(ring_boxes(part.found.rings)) for part in parts])
    return 4 * photos + (middles > np.median(middles, axis=0)) @ [1, 2]


def _calibrated(judge: Judge, parts: list[_Graded], tiles: list[TrainingTile], margins: list[Array]) -> Judge:
    """With Platt's slope, and the threshold that best serves both the F-measure and the counts."""
    scores, hits = [], []
    for part, tile, own in zip(parts, tiles, margins, strict=False):
        rows, terms = judge.choose(part.found, own, tile.features.shape)
        pairs, ious = box_agreement(part.truth, part.found.rings[rows])
        hit = np.isin(np.arange(len(rows)), assigned(pairs, ious - 0.5)[:, 1])
        known = hit | ~np.isnan(part.ious[rows])
        scores.append(summed(terms)[known])
        hits.append(hit[known])
    score, hit, objects = (
        np.concatenate(scores),
        np.concatenate(hits),
        sum(len(part.truth) for part in parts[: len(tiles)]),
    )
    # The threshold is soft, so that it sits midway in any gap, and is drawn to the middle where little speaks for it.
    candidates = np.linspace(0.2, 0.7, 51)
    passed = 0.5 + 0.5 * np.tanh(15 * (score - candidates[:, None]))
    f_measures = 2 * passed @ hit / (passed.sum(axis=1) + objects)
    worth = f_measures - 0.5 * abs(passed.sum(axis=1) / objects - 1) - (0.1 + 10 / objects) * (candidates - 0.42) ** 2
    best = int(worth.argmax())
    slope = calibrate(np.append(score, [0, 1])[:, None], np.append(hit, [0, 1]))[0].slope
    return replace(
        judge, slope=float(np.clip(slope, 6, 20)), threshold=float(candidates[best]), f_measure=float(f_measures[best])
    )
