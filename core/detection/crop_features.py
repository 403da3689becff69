"""Proposals as the verifier sees them: upright crops of one size, and their features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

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


class Crops(NamedTuple):
    """All that features need of proposals, so that those of many photos can be described at once."""

    pixels: Array  # (n, height, width, 3)
    sharp: Array  # the same for `Pretrained`, or (n, 0)
    groups: Array
    layouts: Array

    @classmethod
    def joined(cls, parts: Sequence[Crops]) -> Crops:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Array) -> Crops:
        return Crops(*(values[rows] for values in self))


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

    def crops(self, image: ImageContext, proposals: Proposals, size_noise: Array | float = 0) -> Crops:
        """`size_noise` is added to the logarithm of each box's size."""
        poses = image.framed(proposals.poses)
        pixels = image.warp(wider := poses.grown(self.span), self.size)
        sharp = image.warp(wider, self.pretrained.size) if self.pretrained else np.empty((len(pixels), 0))
        layouts = np.column_stack([image.log_sizes(poses.boxes) + size_noise, log_aspects(poses.boxes)])
        return Crops(pixels, sharp, proposals.groups, layouts.astype(np.float32))

    def describe(self, crops: Crops, names: Sequence[str] = ()) -> dict[str, Array]:
        """An (n, d) array for `LAYOUT` and for each feature, or only for those in `names`."""
        features = self.describer.vectors(Batch(crops.pixels, self.describer.size, self.covers[crops.groups]), names)
        if (own := self.pretrained) and (not names or set(names) & set(own.describer.names)):
            own.identity.check()
            features |= own.describer.vectors(Batch(crops.sharp, 0), names)
        return features | {LAYOUT: crops.layouts}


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
