"""The verifier: a multiple-kernel classifier that tells objects from the proposals' own false positives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..base.arrays import Array
from ..base.parallel import thread_map
from ..base.progress import Progress, within
from ..base.settings import SettingsBase, setting
from ..features.crops import SPAN, crop_size, fine_cover, learn_crop_words
from ..geometry.boxes import grown, log_aspects
from ..learning.examples import Examples
from ..learning.foreground import Foreground
from ..learning.windows import Windows
from ..mkl.classifier import Classifier, fit_classifier
from ..mkl.settings import MklSettings
from .describing import LAYOUT, SHAPE_FIT, Describer
from .lessons import WRONG, Lesson, cut_off_lessons, mined_lesson, moved_lessons, pasted_lessons, pick_mined
from .mining import View
from .outlining import Outliner
from .proposals import Proposals
from .scene import Scene
from .screening import Screen, learn_screen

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
    mkl: MklSettings = field(
        default_factory=lambda: MklSettings(tune=False, cost=5.0, shrinkage=20.0, kernel_width=1.6)
    )


@dataclass(frozen=True, eq=False)
class Verifier:
    screen: Screen
    classifier: Classifier
    describer: Describer

    def margins(self, scene: Scene, proposals: Proposals, outliners: Sequence[Outliner]) -> Array:
        """NaN for the proposals that the screen drops."""
        crops, margins = self.describer.cut(scene, proposals), np.full(len(proposals), np.nan)
        rows = self.screen.passing(self.describer.glance(scene, crops, proposals), proposals.strengths)
        fitted = outliners if SHAPE_FIT in self.classifier.kernels else ()
        features = self.describer.describe(scene, crops[rows], proposals.take(rows), fitted)
        margins[rows] = self.classifier.decision(features)
        return margins


@dataclass(frozen=True, eq=False)
class Verification:
    verifier: Verifier | None  # None if switched off, or if the photos gave too few false positives
    held_out: tuple[Array, ...]  # for each view, its proposals' margins from classifiers that never saw it; or NaN


def learn_verifier(
    examples: Examples,
    views: Sequence[View],
    scene: Callable[[int], Scene],
    groups: Sequence[tuple[Windows, Foreground]],
    outliners: Sequence[Outliner],
    settings: VerifierSettings,
    *,
    rng: np.random.Generator,
    progress: Progress,
) -> Verification:
    """`outliners` are given only for the shape kernel."""
    picks = pick_mined(views, settings.negatives)
    held_out = tuple(np.full(len(view.overlaps), np.nan) for view in views)
    lessons = [mined_lesson(view, rows, scene) for view, rows in zip(views, picks, strict=True) if len(rows)]
    if not settings.enabled or sum((lesson.overlaps < WRONG).sum() for lesson in lessons) < _FEWEST_NEGATIVES:
        return Verification(None, held_out)
    lessons += moved_lessons(examples, scene, rng) + cut_off_lessons(examples, scene, rng)
    for group in groups:
        lessons += pasted_lessons(examples, *group, scene, views[-1].photo + 1, rng)
    describer = _learn_describer(examples, scene, [regions.prior for _, regions in groups], rng)

    def describe(lesson: Lesson) -> dict[str, Array]:
        picture = lesson.picture()
        features = describer.describe(picture, describer.cut(picture, lesson.proposals), lesson.proposals, outliners)
        features[LAYOUT][:, 0] += lesson.resizings
        return features

    batches = thread_map(describe, lessons, within(progress, 0, 0.6), "Describing proposals")
    features = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
    grades = np.concatenate([lesson.grades for lesson in lessons])
    photos = np.concatenate([np.full(len(lesson.overlaps), lesson.photo) for lesson in lessons])
    few = len(set(examples.photos)) < 2  # one photo cannot be held out from itself
    classifier = fit_classifier(
        features, grades > 0, settings.mkl, grades=grades, photos=None if few else photos,
        rng=rng, progress=within(progress, 0.6, 1),
    )  # fmt: skip
    mined = np.split(classifier.held_out, np.cumsum([len(rows) for rows in picks]))
    for margins, rows, values in zip(held_out, picks, mined[:-1], strict=True):
        margins[rows] = values
    screen = learn_screen(features, grades, np.concatenate([view.proposals.strengths for view in views]))
    packed = replace(classifier, kernels={name: kernel.packed() for name, kernel in classifier.kernels.items()})
    return Verification(Verifier(screen, packed, describer), held_out)


def _learn_describer(
    examples: Examples, scene: Callable[[int], Scene], priors: Sequence[Array], rng: np.random.Generator
) -> Describer:
    size = crop_size(log_aspects(examples.boxes).mean())
    objects = [
        scene(examples.photos[i]).cut(grown(examples.boxes[i], SPAN), size, examples.flips[i])
        for i in rng.permutation(len(examples))[:40]
    ]
    return Describer(size, learn_crop_words(np.array(objects), rng), np.array([fine_cover(p, size) for p in priors]))
