"""The verifier: a multiple-kernel classifier that tells objects from the proposals' own false positives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..base.arrays import Array
from ..base.parallel import thread_map
from ..base.progress import Progress, within
from ..base.settings import SettingsBase, setting
from ..descriptors.crops import SPAN, crop_size, describe_crops, fine_cover, learn_crop_words
from ..descriptors.words import Words
from ..geometry.boxes import grown, iou, log_aspects, sizes
from ..learning.examples import Examples
from ..mkl.classifier import Classifier, fit_classifier
from ..mkl.settings import MklSettings
from .mining import View, turned
from .outlining import Outliner
from .proposals import Proposals
from .scene import Scene

WRONG, RIGHT = 0.3, 0.8  # overlaps with an object; between them a box is graded from -1 to 1
_JITTER = 0.04
_SIZE_JITTER = 0.7  # in natural logarithms, so that a few training boxes do not fix the size of objects
_MOST_NEAR = 900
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
    mkl: MklSettings = field(default_factory=lambda: MklSettings(tune=False, cost=10.0, shrinkage=5.0))


@dataclass(frozen=True, eq=False)
class Describer:
    size: tuple[int, int]  # of the crops
    words: Words
    covers: Array  # for each group, where its objects usually lie in a crop

    def __call__(
        self, scene: Scene, proposals: Proposals, outliners: Sequence[Outliner], noise: Array | None = None
    ) -> dict[str, Array]:
        """`noise` tilts each crop and misstates its size. With `outliners`, the shape is fitted to every box."""
        boxes, flips = proposals.boxes, proposals.flips
        tilts, resizings = np.zeros((2, len(boxes))) if noise is None else noise.T
        crops = [scene.cut(box, self.size, *how) for box, *how in zip(grown(boxes, SPAN), flips, tilts, strict=True)]
        features = describe_crops(np.array(crops), self.words, self.covers[proposals.groups])
        layout = np.column_stack([scene.log_sizes(boxes) + resizings, log_aspects(boxes)])
        features["size and aspect"] = layout.astype(np.float32)
        if outliners:
            rows = zip([outliners[group] for group in proposals.groups], boxes, flips, strict=True)
            features["shape fit"] = np.array([model.describe(model.fit(scene, box, flip)) for model, box, flip in rows])
        return features


@dataclass(frozen=True, eq=False)
class Verifier:
    classifier: Classifier
    describer: Describer

    def margins(self, scene: Scene, proposals: Proposals, outliners: Sequence[Outliner]) -> Array:
        fitted = outliners if "shape fit" in self.classifier.kernels else ()
        return self.classifier.decision(self.describer(scene, proposals, fitted))


@dataclass(frozen=True, eq=False)
class Verification:
    verifier: Verifier | None  # None if switched off, or if the photos gave too few false positives
    held_out: tuple[Array, ...]  # for each view, its proposals' margins from classifiers that never saw it; or NaN


def learn_verifier(
    examples: Examples,
    views: Sequence[View],
    scene: Callable[[int], Scene],
    priors: Sequence[Array],
    outliners: Sequence[Outliner],
    settings: VerifierSettings,
    *,
    rng: np.random.Generator,
    progress: Progress,
) -> Verification:
    """`priors` are the groups' foreground priors. `outliners` are given only for the shape kernel."""
    picks = _picks(views, settings.negatives)
    held_out = tuple(np.full(len(view.overlaps), np.nan) for view in views)
    wrong = sum(int((view.overlaps[rows] < WRONG).sum()) for view, rows in zip(views, picks, strict=True))
    if not settings.enabled or wrong < _FEWEST_NEGATIVES:
        return Verification(None, held_out)
    size, (owners, copies, noise) = crop_size(log_aspects(examples.boxes).mean()), _jittered(examples, rng)
    objects = [
        scene(examples.photos[i]).cut(grown(examples.boxes[i], SPAN), size, examples.flips[i])
        for i in rng.permutation(len(examples))[:40]
    ]
    describer = Describer(
        size, learn_crop_words(np.array(objects), rng), np.array([fine_cover(p, size) for p in priors])
    )

    def describe(number: int) -> tuple[dict[str, Array], Array]:
        view, found = views[number], views[number].proposals.take(picks[number])
        own = np.flatnonzero((examples.photos[owners] == view.photo) & (view.turns == 0))
        both = Proposals(
            np.concatenate([found.boxes, copies[own]]),
            np.concatenate([found.flips, examples.flips[owners[own]]]),
            np.concatenate([found.groups, examples.groups[owners[own]]]),
            {},
        )
        overlaps = np.concatenate(
            [view.overlaps[picks[number]], iou(copies[own], examples.boxes[owners[own]]).diagonal()]
        )
        if not len(both):
            return {}, overlaps
        photo = turned(scene(view.photo), view.turns)
        return describer(photo, both, outliners, np.pad(noise[own], [(len(found), 0), (0, 0)])), overlaps

    described = thread_map(describe, range(len(views)), within(progress, 0, 0.6), "Describing proposals")
    batches, counts = [batch for batch, _ in described if batch], [len(overlaps) for _, overlaps in described]
    features = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
    # Grades teach the verifier to prefer the tighter of two boxes, which a yes or no cannot.
    grades = np.interp(np.concatenate([overlaps for _, overlaps in described]), [WRONG, RIGHT], [-1, 1])
    few = len(set(examples.photos)) < 2  # one photo cannot be held out from itself
    classifier = fit_classifier(
        features, grades > 0, settings.mkl, grades=grades,
        photos=None if few else np.repeat([view.photo for view in views], counts),
        rng=rng, progress=within(progress, 0.6, 1),
    )  # fmt: skip
    for margins, rows, start in zip(held_out, picks, np.cumsum(counts) - counts, strict=True):
        margins[rows] = classifier.held_out[start : start + len(rows)]
    return Verification(Verifier(classifier, describer), held_out)


def _picks(views: Sequence[View], negatives: int) -> list[Array]:
    """For each view, its share of the strongest proposals near an object, and of the strongest elsewhere."""
    scores = np.concatenate([next(iter(view.proposals.terms.values())) for view in views])
    wrong, picked = np.concatenate([view.overlaps for view in views]) < WRONG, np.zeros(len(scores), bool)
    order = np.argsort(-scores, kind="stable")
    picked[order[wrong[order]][:negatives]] = picked[order[~wrong[order]][:_MOST_NEAR]] = True
    return [np.flatnonzero(rows) for rows in np.split(picked, np.cumsum([len(view.overlaps) for view in views])[:-1])]


def _jittered(examples: Examples, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """Each true box, then copies slightly moved as proposals are: their examples, boxes, and noise for `Describer`."""
    owners = np.tile(np.arange(len(examples)), np.clip(_POSITIVES_WANTED // len(examples), 1, _MOST_COPIES))
    noise = rng.normal(size=(len(owners), 6)) * (np.arange(len(owners)) >= len(examples))[:, None]
    boxes = examples.boxes[owners]
    return owners, boxes + _JITTER * noise[:, :4] * np.tile(sizes(boxes), 2), noise[:, 4:] * [0.08, _SIZE_JITTER]
