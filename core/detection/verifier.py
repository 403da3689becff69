"""The verifier: a multiple-kernel classifier that tells objects from the proposals' own false positives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..base.arrays import Array
from ..base.parallel import thread_map
from ..base.progress import Progress, within
from ..base.settings import SettingsBase, setting
from ..descriptors.crops import SPAN, crop_size, describe_crops
from ..geometry.boxes import grown, log_aspects, sizes
from ..learning.examples import Examples
from ..mkl.classifier import Classifier, fit_classifier
from ..mkl.settings import MklSettings
from .mining import View, turned
from .outlining import Outliner
from .proposals import Proposals
from .scene import Scene

RIGHT, WRONG = 0.6, 0.35  # overlaps with an object; a proposal between them teaches nothing
_POSITIVES_WANTED = 120
_MOST_COPIES = 8
_FEWEST_NEGATIVES = 6


@dataclass(frozen=True)
class VerifierSettings(SettingsBase):
    enabled: bool = setting(True, "Verify proposals", "Score each proposal again with a multiple-kernel classifier.")
    negatives: int = setting(
        700, "False positives", "How many of the strongest false positives to learn from.", low=20, high=5000, step=20
    )
    shape_kernel: bool = setting(
        False, "Shape kernel",
        "Fit the shape to every proposal, and add the fit and its mode scores as a kernel. Many times slower.",
        advanced=True,
    )  # fmt: skip
    mkl: MklSettings = field(default_factory=lambda: MklSettings(tune=False))


@dataclass(frozen=True, eq=False)
class Verifier:
    classifier: Classifier
    size: tuple[int, int]  # of the crops

    def margins(self, scene: Scene, proposals: Proposals, outliners: Sequence[Outliner]) -> Array:
        fitted = outliners if "shape fit" in self.classifier.kernels else ()
        return self.classifier.decision(_describe(scene, proposals, np.zeros(len(proposals)), self.size, fitted))


@dataclass(frozen=True, eq=False)
class Verification:
    verifier: Verifier | None  # None if switched off, or if the photos gave too few false positives
    held_out: tuple[Array, ...]  # for each view, its proposals' margins from classifiers that never saw it; or NaN


def _describe(
    scene: Scene, proposals: Proposals, tilts: Array, size: tuple[int, int], outliners: Sequence[Outliner]
) -> dict[str, Array]:
    boxes, flips = proposals.boxes, proposals.flips
    crops = [scene.cut(*row) for row in zip(grown(boxes, SPAN), [size] * len(boxes), flips, tilts, strict=True)]
    features = describe_crops(np.array(crops)) | {"aspect": log_aspects(boxes)[:, None].astype(np.float32)}
    if outliners:
        rows = zip([outliners[group] for group in proposals.groups], boxes, flips, strict=True)
        features["shape fit"] = np.array([model.describe(model.fit(scene, box, flip)) for model, box, flip in rows])
    return features


def learn_verifier(
    examples: Examples,
    views: Sequence[View],
    scene: Callable[[int], Scene],
    outliners: Sequence[Outliner],
    settings: VerifierSettings,
    *,
    rng: np.random.Generator,
    progress: Progress,
) -> Verification:
    """`outliners` are given only for the shape kernel."""
    picks = _picks(views, settings.negatives)
    held_out = tuple(np.full(len(view.overlaps), np.nan) for view in views)
    wrong = sum(int((view.overlaps[rows] < WRONG).sum()) for view, rows in zip(views, picks, strict=True))
    if not settings.enabled or wrong < _FEWEST_NEGATIVES:
        return Verification(None, held_out)
    size, (owners, copies, tilts) = crop_size(log_aspects(examples.boxes).mean()), _jittered(examples, rng)

    def describe(number: int) -> tuple[dict[str, Array], Array]:
        view, found = views[number], views[number].proposals.take(picks[number])
        own = np.flatnonzero((examples.photos[owners] == view.photo) & (view.turns == 0))
        both = Proposals(
            np.concatenate([found.boxes, copies[own]]),
            np.concatenate([found.flips, examples.flips[owners[own]]]),
            np.concatenate([found.groups, examples.groups[owners[own]]]),
            {},
        )
        if not len(both):
            return {}, np.empty(0, bool)
        photo, leans = turned(scene(view.photo), view.turns), np.concatenate([np.zeros(len(found)), tilts[own]])
        right = np.concatenate([view.overlaps[picks[number]] > RIGHT, np.ones(len(own), bool)])
        return _describe(photo, both, leans, size, outliners), right

    described = thread_map(describe, range(len(views)), within(progress, 0, 0.6), "Describing proposals")
    batches, counts = [batch for batch, _ in described if batch], [len(right) for _, right in described]
    features = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
    # Folds keep photos whole, unless there are too few photos to make folds of.
    few = len(set(examples.photos)) < settings.mkl.folds
    classifier = fit_classifier(
        features, np.concatenate([right for _, right in described]), settings.mkl,
        photos=None if few else np.repeat([view.photo for view in views], counts),
        rng=rng, progress=within(progress, 0.6, 1),
    )  # fmt: skip
    for margins, rows, start in zip(held_out, picks, np.cumsum(counts) - counts, strict=True):
        margins[rows] = classifier.held_out[start : start + len(rows)]
    return Verification(Verifier(classifier, size), held_out)


def _picks(views: Sequence[View], negatives: int) -> list[Array]:
    """For each view, its right proposals and its share of the strongest wrong ones."""
    scores = [next(iter(view.proposals.terms.values())) for view in views]
    wrong = np.concatenate([score[view.overlaps < WRONG] for view, score in zip(views, scores, strict=True)])
    weakest = np.sort(wrong)[-negatives:].min(initial=np.inf)
    return [
        np.flatnonzero((view.overlaps > RIGHT) | (view.overlaps < WRONG) & (score >= weakest))
        for view, score in zip(views, scores, strict=True)
    ]


def _jittered(examples: Examples, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """Each true box, then copies slightly moved and tilted as proposals are: their examples, boxes and tilts."""
    owners = np.tile(np.arange(len(examples)), np.clip(_POSITIVES_WANTED // len(examples), 1, _MOST_COPIES))
    noise = rng.normal(size=(len(owners), 5)) * (np.arange(len(owners)) >= len(examples))[:, None]
    boxes = examples.boxes[owners]
    return owners, boxes + 0.04 * noise[:, :4] * np.tile(sizes(boxes), 2), 0.08 * noise[:, 4]
