"""Holes and separate pieces. They are kept only where the class has them, since a cut finds many by chance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from ..base.arrays import Array
from .cut import Cues, colour_odds, segment

_SMOOTHNESS = 8.0
_LOOSENESS = 0.05
_LEAST_SHARE = 0.004  # of the object's area
# The share of masks that must have a piece, and a hole, in one place. A cut often joins a piece on.
_GIVEN_QUORUMS, _GUESSED_QUORUMS = (0.15, 0.15), (0.35, 0.5)
_LEEWAY = 0.06  # how far a detail may stray from its usual place, as a share of the window's side


@dataclass(frozen=True, eq=False)
class Details:
    places: Array  # (2, height, width) booleans: where the class has pieces, and where holes

    @classmethod
    def learnt(cls, masks: Sequence[Array], found: Sequence[Sequence[Array]], *, given: bool) -> Self | None:
        """The places near which enough of the filled masks have a blob; None if there are none."""
        counts = np.zeros((2, *masks[0].shape), int)
        side = 2 * round(_LEEWAY * masks[0].size ** 0.5) + 1
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
        for mask, blobs in zip(masks, found, strict=True):
            near = np.zeros(counts.shape, np.uint8)
            for blob in blobs:
                near[_is_hole(blob, mask)] |= cv2.dilate(blob.view(np.uint8), disc)
            counts += near
        places = counts > np.reshape(_GIVEN_QUORUMS if given else _GUESSED_QUORUMS, (2, 1, 1)) * len(masks)
        return cls(places) if places.sum() > _LEAST_SHARE * masks[0].size else None

    def usual(self, mask: Array, blobs: Sequence[Array]) -> list[Array]:
        """Those of the blobs that lie where the class has their kind."""
        return [blob for blob in blobs if self.places[_is_hole(blob, mask)][blob].mean() > 0.5]


def guess_details(cues: Cues, mask: Array, odds: Array) -> list[Array]:
    """What looks like background inside a filled mask, and like the object outside it, given further log-odds."""
    # Colours are compared loosely, since the background seen through a hole is seldom quite that round the object.
    cues = replace(cues, similarity=cues.similarity**_LOOSENESS)
    start = 0.5 * colour_odds(cues, mask, 1 - mask) + 0.6 * (mask - 0.5)
    return differences(segment(cues, start + odds, _SMOOTHNESS) > 0.5, mask)


def differences(detailed: Array, mask: Array) -> list[Array]:
    """The blobs, as boolean images, by which a detailed mask differs from a filled one away from its boundary."""
    solid = (mask > 0).view(np.uint8)
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(detailed.view(np.uint8) ^ solid, connectivity=4)
    areas = statistics[:, cv2.CC_STAT_AREA]
    rim = cv2.morphologyEx(solid, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0
    areas[[0, *np.unique(labels[rim])]] = 0
    return [labels == label for label in np.flatnonzero(areas > max(_LEAST_SHARE * solid.sum(), 8))]


def _is_hole(blob: Array, mask: Array) -> int:
    return int(mask[blob].mean() > 0.5)
