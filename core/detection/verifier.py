"""The verifier: a multiple-kernel classifier that tells objects from hard negatives."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.parallel import thread_map
from ..base.progress import Progress, within
from ..base.settings import SettingsBase, setting
from ..data.frame import Windows
from ..learning.examples import Positives
from ..mkl.classifier import Classifier, fit_classifier
from ..mkl.settings import MklSettings
from ..segmentation.foreground import Foreground
from .context import ImageContext, Images
from .crop_features import CropFeatures, Crops, learn_crop_features
from .mining import NEGATIVE_IOU, MinedImage
from .outlining import Outliner
from .prefilter import Prefilter, learn_prefilter
from .proposals import Proposals
from .samples import (
    jittered_samples,
    mined_samples,
    pasted_samples,
    pick_mined,
    truncated_samples,
)

# The features that get a kernel each, beside `LAYOUT`.
KERNELS = (
    "fine hog",
    "coarse hog",
    "laplacian hog",
    "foreground hog",
    "hog covariance",
    "lbp",
    "foreground map",
    "geodesic map",
)
# With `neural=true`. Beside DINOv2's kernels, more of HOG only do harm. The prefilter needs this one.
NEURAL_KERNELS = ("coarse hog", "dinov2 ninths", "dinov2 quarters", "dinov2 centre")
_NEURAL_KEPT = 14  # proposals that always pass the prefilter, which judges far less well than DINOv2
_FEWEST_NEGATIVES = 6
_BATCH = 256  # proposals, whose crops and features are held at once
_BLOCK = 48  # training crops: enough to spread the cost of each call, and few enough for the processor's cache


@dataclass(frozen=True)
class VerifierSettings(SettingsBase):
    enabled: bool = setting(True, "Verify proposals", "Score each proposal again with a multiple-kernel classifier.")
    negatives: int = setting(
        700, "Hard negatives", "How many of the strongest false positives to learn from.", low=20, high=5000, step=20
    )
    mkl: MklSettings = field(
        default_factory=lambda: MklSettings(tune=False, cost=5.0, shrinkage=20.0, kernel_width=1.6)
    )


@dataclass(frozen=True, eq=False)
class Verifier:
    prefilter: Prefilter
    classifier: Classifier
    features: CropFeatures
    outliners: tuple[Outliner, ...] = ()  # only in models of format 1 that have a kernel on the shape's fit

    def margins(self, image: ImageContext, proposals: Proposals) -> Array:
        """One a proposal; NaN for those that the prefilter drops."""
        batches = np.array_split(np.arange(len(proposals)), -(-len(proposals) // _BATCH))
        return np.concatenate(thread_map(lambda rows: self._margins(image, proposals[rows]), batches))

    def _margins(self, image: ImageContext, proposals: Proposals) -> Array:
        crops, margins = self.features.crops(image, proposals), np.full(len(proposals), np.nan)
        cheap = self.features.describe(crops, list(self.prefilter.weights))
        rows = self.prefilter.passing(cheap, proposals.scores)
        rest = [name for name in self.classifier.kernels if name not in cheap]
        features = {name: values[rows] for name, values in cheap.items()}
        features |= self.features.describe(crops.take(rows), rest)
        if self.outliners:
            fits = [self.outliners[proposals.groups[row]].fit_features(image, proposals.poses[row]) for row in rows]
            features["shape fit"] = np.array(fits)
        margins[rows] = self.classifier.decision(features)
        return margins


@dataclass(frozen=True, eq=False)
class Verification:
    verifier: Verifier | None  # None if switched off, or if the photos gave too few negatives
    held_out: tuple[Array, ...]  # for each mined image, margins from classifiers that never saw it; or NaN


@stage("Describing proposals", cost=30)
def learn_verifier(
    examples: Positives,
    windows: tuple[Windows, ...],
    regions: tuple[Foreground, ...],
    mining: tuple[MinedImage, ...],
    image: Images,
    settings: VerifierSettings,
    rng: np.random.Generator,
    progress: Progress,
    neural: bool = False,
) -> Verification:
    picks = pick_mined(mining, settings.negatives)
    held_out = tuple(np.full(len(mined.ious), np.nan) for mined in mining)
    samples = [mined_samples(mined, rows, image) for mined, rows in zip(mining, picks, strict=True) if len(rows)]
    if not settings.enabled or sum((item.ious < NEGATIVE_IOU).sum() for item in samples) < _FEWEST_NEGATIVES:
        return Verification(None, held_out)
    samples += jittered_samples(examples, image, rng) + truncated_samples(examples, image, rng)
    for group in zip(windows, regions, strict=True):
        samples += pasted_samples(examples, *group, image, mining[-1].photo + 1, rng)
    kernels = NEURAL_KERNELS if neural else KERNELS
    crop_features = learn_crop_features(kernels, examples, image, [group.prior for group in regions], rng)

    cuts = thread_map(lambda item: crop_features.crops(item.image(), item.proposals, item.size_noise), samples)
    crops = Crops.joined(cuts)
    blocks = np.array_split(np.arange(len(crops.groups)), -(-len(crops.groups) // _BLOCK))
    batches = thread_map(
        lambda rows: crop_features.describe(crops.take(rows)), blocks, within(progress, 0, 0.6), "Describing proposals"
    )
    features = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
    soft_labels = np.concatenate([item.soft_labels for item in samples])
    photos = np.concatenate([np.full(len(item.ious), item.photo) for item in samples])
    if examples.one_photo:
        shown = examples.folds[np.concatenate([item.examples for item in samples])]
        photos = np.where(soft_labels > -1, shown, np.arange(len(shown)) % (examples.folds.max() + 1))
    classifier = fit_classifier(
        features, soft_labels > 0, settings.mkl, grades=soft_labels, photos=photos if len(examples) > 1 else None,
        rng=rng, progress=within(progress, 0.6, 1),
    )  # fmt: skip
    by_image = np.split(classifier.held_out, np.cumsum([len(rows) for rows in picks]))
    for margins, rows, values in zip(held_out, picks, by_image[:-1], strict=True):
        margins[rows] = values
    prefilter = learn_prefilter(features, soft_labels, np.concatenate([mined.proposals.scores for mined in mining]))
    prefilter = replace(prefilter, kept=_NEURAL_KEPT) if neural else prefilter
    packed = replace(classifier, kernels={name: kernel.packed() for name, kernel in classifier.kernels.items()})
    return Verification(Verifier(prefilter, packed, crop_features), held_out)
