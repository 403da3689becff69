"""Copy-paste augmentation: copies of training tiles with more objects that touch than a few photos can show."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.parallel import thread_map
from ..segmentation.pixel_features import FeaturePyramid
from .outlines import Outlines, inland
from .rings import filled, outward_normals, perimeters, ring_boxes, signed_areas, thicknesses, values_at
from .training_tiles import TrainingTile

_BUDGET = 900_000  # pixels
_MOST_PASTED = 25  # in a tile
_SUNK = 0.35  # a pasted object reaches up to this share of its thickness behind its neighbour
_MOST_HIDDEN = 0.25


def harder_tiles(
    tiles: Sequence[TrainingTile], outlines: Sequence[Outlines], rng: np.random.Generator
) -> list[tuple[int, TrainingTile, Outlines]]:
    """For some of the tiles: its number, a harder copy, and the outlines in that copy."""
    usable = [index for index in rng.permutation(len(tiles)).tolist() if outlines[index].clear.any()]
    chosen = usable[: 1 + int(np.searchsorted(np.cumsum([tiles[index].pixels.size / 3 for index in usable]), _BUDGET))]

    # Where sizes vary much, the boxed objects are unlikely to include the largest.
    spread = (
        1.5 * float(np.log(perimeters(np.concatenate([item.rings for item in outlines])) + 1).std()) if chosen else 0
    )

    def harder(task: tuple[int, np.random.Generator]) -> tuple[int, TrainingTile, Outlines]:
        index, own = task
        tile = tiles[index]
        pixels, rings = _pasted(tile, outlines[index], spread, own)
        pixels = np.rint(pixels).clip(0, 255).astype(np.uint8)
        more = Outlines(rings, np.full(len(rings), -1), np.zeros(len(rings), bool))
        copy = replace(tile, pixels=pixels, features=FeaturePyramid(pixels, tile.level, tile.contrast))
        return index, copy, outlines[index].added(more)

    return thread_map(harder, zip(chosen, rng.spawn(len(chosen)), strict=True))


def _pasted(tile: TrainingTile, outlines: Outlines, spread: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """The tile's own clear objects, turned, resized and laid against others, and behind them where they overlap."""
    pixels, shape = tile.pixels.astype(np.float32), tile.features.shape
    rings, normals, grey = outlines.rings, outward_normals(outlines.rings), pixels.mean(axis=2)
    taken = filled(rings, shape).counts() > 0
    barred = tile.covered(np.concatenate([tile.boxes[outlines.without_outline(tile.boxes)], tile.unknown, tile.others]))
    pasted = []
    for donor in rng.choice(np.flatnonzero(outlines.clear), min(2 * len(rings), _MOST_PASTED)):
        anchor, (here, there) = rng.integers(len(rings)), rng.integers(rings.shape[1], size=2)
        facing = -normals[anchor, here] / normals[donor, there]
        turn = facing * np.exp(np.clip(spread * rng.normal(), -0.3, 0.9))
        touching = rings[anchor, here] - normals[anchor, here] * rng.uniform(0, _SUNK) * thicknesses(rings[donor])
        shift = touching - turn * rings[donor, there]
        ring = turn * rings[donor] + shift
        if not inland(ring[None], shape)[0]:
            continue
        x0, y0, x1, y1 = (ring_boxes(ring) + [-3, -3, 4, 4]).astype(int).clip(0, shape[::-1] * 2)
        window, corner = (slice(y0, y1), slice(x0, x1)), complex(x0, y0)
        outward = facing * normals[donor]
        own, fringed = (
            filled(np.array([ring + k * outward - corner]), (y1 - y0, x1 - x0)).counts() > 0 for k in (0, 1.5)
        )
        if (own & taken[window]).sum() > _MOST_HIDDEN * abs(signed_areas(ring)) or (own & barred[window]).any():
            continue
        shift -= corner
        warp = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
        patch = cv2.warpAffine(tile.pixels, warp, own.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        # The light on the object follows that on the background round it.
        new, old = (
            np.median(values_at(grey, one)) + 20 for one in (ring + 3 * outward, rings[donor] + 3 * normals[donor])
        )
        alpha = cv2.GaussianBlur((fringed & ~taken[window]).astype(np.float32), (3, 3), 0.6)[..., None]
        pixels[window] += alpha * (patch * (new / old) - pixels[window])
        taken[window] |= own
        pasted.append(ring)
    return pixels, np.array(pasted, complex).reshape(-1, rings.shape[1])
