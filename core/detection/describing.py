"""Proposals as the verifier sees them: upright crops of one size, and their descriptors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..features.crops import GLANCE, SPAN, describe_crops, glance_at
from ..features.words import Words
from ..geometry.boxes import grown, log_aspects
from .outlining import Outliner
from .proposals import Proposals
from .scene import Scene

LAYOUT, SHAPE_FIT = "size and aspect", "shape fit"


@dataclass(frozen=True, eq=False)
class Describer:
    size: tuple[int, int]  # of the crops
    words: Words
    covers: Array  # for each group, where its objects usually lie in a crop

    def cut(self, scene: Scene, proposals: Proposals) -> Array:
        places = zip(grown(scene.framed(proposals.boxes), SPAN), proposals.flips, proposals.tilts, strict=True)
        return np.array([scene.cut(box, self.size, flip, tilt) for box, flip, tilt in places])

    def glance(self, scene: Scene, crops: Array, proposals: Proposals) -> dict[str, Array]:
        """The cheapest descriptors alone."""
        return {GLANCE: glance_at(crops, self.covers[proposals.groups]), LAYOUT: _layout(scene, proposals)}

    def describe(
        self, scene: Scene, crops: Array, proposals: Proposals, outliners: Sequence[Outliner]
    ) -> dict[str, Array]:
        """With `outliners`, the shape is fitted to every box."""
        features = describe_crops(crops, self.words, self.covers[proposals.groups])
        features[LAYOUT] = _layout(scene, proposals)
        if outliners:
            rows = zip(proposals.groups, proposals.boxes, proposals.flips, proposals.tilts, strict=True)
            fits = [outliners[group].describe(outliners[group].fit(scene, *pose)) for group, *pose in rows]
            features[SHAPE_FIT] = np.array(fits)
        return features


def _layout(scene: Scene, proposals: Proposals) -> Array:
    boxes = scene.framed(proposals.boxes)
    return np.column_stack([scene.log_sizes(boxes), log_aspects(boxes)]).astype(np.float32)
