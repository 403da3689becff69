"""Holes: places inside an outline that have the colour of the ground round it, as in a washer."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..base.arrays import Array, spread
from ..geometry.tracing import level_crossings, smoothed
from .outlines import Outlines
from .rings import filled, outward_normals, ring_boxes, signed_areas, thicknesses
from .training_tiles import TrainingTile

_LEAST_SHARE = 0.01  # of the object's area
_LEAST_PIXELS = 6
_LIKE_GROUND = 0.25  # a hole's usual colour is this near the ground's, where the object's is 1 away
_QUORUM = 0.6  # the share of objects that must seem to have a hole, since a glint or a nucleolus may look like one
_GIVEN_QUORUM = 0.15
_TRIED = 20  # objects of a tile


def holes_in(ring: Array, pixels: Array) -> list[Array]:
    """The holes of one complex ring on RGB pixels, as (p, 2) points in which a pixel's corner has whole coordinates."""
    step = 1.5 + 0.05 * thicknesses(ring)
    x0, y0, x1, y1 = (ring_boxes(ring) + (step + 2) * np.array([-1, -1, 1, 1])).astype(int).clip(0)
    crop = cv2.GaussianBlur(pixels[y0:y1, x0:x1].astype(np.float32), (3, 3), 0.6)
    rings = ring - complex(x0, y0) + np.array([[step], [-step]]) * outward_normals(ring)
    rows, columns = np.rint([rings.imag, rings.real]).astype(int).clip(0, np.reshape(crop.shape[:2], (2, 1, 1)) - 1)
    ground, rim = np.median(crop[rows, columns], axis=1)
    contrast = np.linalg.norm(rim - ground) + 1e-6
    inside = filled(rings[1:], crop.shape[:2]).counts() > 0
    field = np.pad(0.5 - (crop - ground) @ (rim - ground) / contrast**2, 1, constant_values=-1)
    _, labels, statistics, _ = cv2.connectedComponentsWithStats((field > 0).view(np.uint8))
    areas, own = np.array(statistics[:, cv2.CC_STAT_AREA], int), np.array(labels[1:-1, 1:-1], int)
    areas[0] = areas[own[~inside]] = 0
    holes = []
    for label in np.flatnonzero(areas > max(_LEAST_SHARE * abs(signed_areas(ring)), _LEAST_PIXELS)):
        if np.quantile(np.linalg.norm(crop[own == label] - ground, axis=1), 0.3) < _LIKE_GROUND * contrast:
            chain = cv2.findContours((labels == label).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0]
            holes.append(smoothed(level_crossings(chain[:, 0], field)) + (x0 - 1, y0 - 1))
    return holes


def is_hollow(tiles: Sequence[TrainingTile], outlines: Sequence[Outlines]) -> bool:
    """Whether the class has holes: as its given outlines say, or else as most of its objects look."""
    if given := sum(len(tile.given) for tile in tiles):
        return sum(tile.given_holes for tile in tiles) > _GIVEN_QUORUM * given
    holed = [
        bool(holes_in(ring, tile.pixels))
        for tile, item in zip(tiles, outlines, strict=True)
        for ring in item.rings[spread(len(item), _TRIED)]
    ]
    return sum(holed) > _QUORUM * len(holed)
