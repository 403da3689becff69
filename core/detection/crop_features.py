"""Proposals as the verifier sees them: upright crops of one size, and their features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..features.batch import Batch
from ..features.crops import SPAN, crop_size, fine_cover
from ..features.describer import Describer, learn_describer
from ..features.dinov2 import CROP_PATCHES
from ..features.registry import FEATURES
from ..geometry.boxes import log_aspects
from ..learning.examples import Positives
from ..neural import dinov2
from .context import ImageContext, Images
from .proposals import Proposals

LAYOUT = "size and aspect"  # the one feature that comes from the box and not from its pixels
_VOCABULARY_CROPS = 40
_WORDS = 128


@dataclass(frozen=True, eq=False)
class Pretrained:
    """The features that come from DINOv2, which gets sharper crops than the others."""

    identity: dinov2.Identity
    size: tuple[int, int]  # of its crops
    describer: Describer


@dataclass(frozen=True, eq=False)
class CropFeatures:
    size: tuple[int, int]  # of the crops
    describer: Describer
    covers: Array  # for each group, how often its objects cover each cell of a crop
    span: float = SPAN
    pretrained: Pretrained | None = None

    def crops(self, image: ImageContext, proposals: Proposals) -> Array:
        """(n, height, width, 3)."""
        return image.warp(image.framed(proposals.poses).grown(self.span), self.size)

    def describe(
        self, image: ImageContext, crops: Array, proposals: Proposals, names: Sequence[str] = ()
    ) -> dict[str, Array]:
        """An (n, d) array for `LAYOUT` and for each feature, or only for those in `names`."""
        features = self.describer.vectors(Batch(crops, self.describer.size, self.covers[proposals.groups]), names)
        poses = image.framed(proposals.poses)
        if (own := self.pretrained) and (not names or set(names) & set(own.describer.names)):
            own.identity.check()
            features |= own.describer.vectors(Batch(image.warp(poses.grown(self.span), own.size), 0), names)
        boxes = poses.boxes
        return features | {LAYOUT: np.column_stack([image.log_sizes(boxes), log_aspects(boxes)]).astype(np.float32)}


def learn_crop_features(
    names: Sequence[str], examples: Positives, image: Images, priors: Sequence[Array], rng: np.random.Generator
) -> CropFeatures:
    """`names` are keys of `FEATURES`. `priors` are the groups' foreground priors."""
    size = crop_size(log_aspects(examples.boxes).mean())
    rows, covers = rng.permutation(len(examples))[:_VOCABULARY_CROPS], np.array([fine_cover(p, size) for p in priors])
    crops = np.array([image(examples.photos[row]).warp(examples.poses[row].grown(SPAN), size) for row in rows])
    batch = Batch(crops, round(np.prod(size) ** 0.5), covers[examples.groups[rows]])
    plain, pretrained = [name for name in names if not FEATURES[name].pretrained], None
    if others := tuple(name for name in names if name not in plain):
        sharp = dinov2.grid_size(size[0] / size[1], CROP_PATCHES)
        pretrained = Pretrained(dinov2.Identity.current(), sharp, Describer(others, 0, {}))
    return CropFeatures(size, learn_describer(plain, batch, _WORDS, rng), covers, pretrained=pretrained)
