"""A quick trial on a few photos: can pixels be learnt from these boxes, at what scale, and do the objects turn?"""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from ..base.graph import stage
from ..geometry.boxes import areas, grown, log_aspects, sizes
from ..learning.training_set import TrainingSet
from ..segmentation.pixel_bootstrap import rough_evidence, window
from ..segmentation.pixel_classifier import PixelEvidence
from .outlines import POINTS, region_outlines, teaching_rings
from .prior import log_sizes
from .rings import thicknesses, values_at
from .training_tiles import TrainingTile, WorkingScale, training_tiles
from .watershed import region_rings

_BUDGET = 700_000  # pixels
_DIAGONAL = 128  # of a usual box in the trial, at most
_THICKNESS = 7.5  # thin objects keep at least this many working pixels across, where the photo has them
_ROUND = 0.08  # outlines with smaller moments than this have no direction to speak of
_SIGNIFICANT = 4  # standard errors
_SMALL = 32  # pixels along a usual box
_AFFORDABLE_SIDE = 400  # a photo is never made smaller than this


@dataclass(frozen=True, eq=False)
class PixelTrial:
    scale: WorkingScale
    outlined: float  # the share of the boxes that a region of the rough foreground fills
    crowding: float  # objects a photo, boxed or not
    alignment: float  # 1 if the objects all lie one way, and about 0.7 if they lie at any angle
    aspect_spread: float  # of the logarithms of all boxes' aspects, which is large when long objects turn
    small: bool  # the objects have too few pixels for HOG to see much of them
    stand_out: bool = False  # the boxes differ in colour from their surroundings, mostly in one way


@stage("Trying pixels", cost=4)
def try_pixels(training: TrainingSet, rng: np.random.Generator) -> PixelTrial:
    scale, spread = _first_scale(training), float(log_aspects(training.boxes).std())
    images = training_tiles(training, scale, _BUDGET, thorough=False)
    boxed = sum(len(image.boxes) for image in images)
    labelled = sum(len(image.boxes) + len(image.others) for image in images) / max(len(images), 1)
    trial = PixelTrial(scale, 0, labelled, 1, spread, bool(np.median(sizes(training.boxes).max(axis=1)) < _SMALL))
    if not boxed:
        return trial
    if all(
        np.ptp(image.pixels[window(box + [-2, -2, 2, 2])], axis=(0, 1)).max() < 3
        for image in images
        for box in image.boxes
    ):
        raise ShapewrightError(
            f"The boxes of {training.label!r} are blank, so there is nothing to learn. Check the photos."
        )
    trial, evidence = replace(trial, stand_out=_stand_out(images)), rough_evidence(images, rng)
    found = [region_outlines(maps, image.boxes) for maps, image in zip(evidence, images, strict=True)]
    outlined = sum(map(len, found)) / boxed
    rings = teaching_rings([image.given.added(item) for image, item in zip(images, found, strict=True)], 60)[0]
    if not len(rings):
        return trial
    needed = scale.factor * _THICKNESS / np.quantile(thicknesses(rings), 0.15)
    # Only objects a few pixels across gain from being enlarged.
    most = max(1, min(scale.factor * 4 / np.median(thicknesses(rings)), 2))
    factor = min(max(needed, _AFFORDABLE_SIDE / scale.side), most)
    unboxed = sum(_lookalikes(maps, image, rings) for maps, image in zip(evidence, images, strict=True))
    scale = replace(scale, factor=1.0 if 0.8 < factor < 1.2 else float(factor))
    crowding = labelled + unboxed / len(images)
    return replace(trial, scale=scale, outlined=outlined, crowding=crowding, alignment=_alignment(rings))


def _stand_out(images: list[TrainingTile]) -> bool:
    """A t-test, in each colour, of the boxes' means against those of boxes twice as large."""
    gaps = np.array([
        image.pixels[window(box)].mean(axis=(0, 1)) - image.pixels[window(wider)].mean(axis=(0, 1))
        for image in images
        for box, wider in zip(image.boxes, grown(image.boxes, 2), strict=True)
    ])  # fmt: skip
    return bool((abs(gaps.mean(axis=0)) * (len(gaps) - 1) ** 0.5 > _SIGNIFICANT * gaps.std(axis=0)).any())


def _lookalikes(evidence: PixelEvidence, image: TrainingTile, rings: Array) -> int:
    """How many blobs outside the boxes have the perimeter and the area of the boxed objects."""
    known = log_sizes(rings)
    blobs, whole = region_rings(evidence, POINTS, *np.exp(np.median(known[:, 1]) + np.array([-0.7, 0.7])))
    blobs = blobs[whole & (values_at(image.outside.astype(np.float32), blobs).mean(axis=1) > 0.8)]
    raggedness = log_sizes(blobs) @ [2, -1] - np.median(known @ [2, -1])
    return int(np.count_nonzero(abs(raggedness) < 0.25))


def _alignment(rings: Array) -> float:
    """From the outlines' low harmonics, which turn with them: the second for long objects, the fifth for a starfish."""
    centred = rings - rings.mean(axis=1, keepdims=True)
    centred /= np.sqrt(np.square(abs(centred)).mean(axis=1, keepdims=True))
    orders = np.arange(2, 7)
    moments = (np.square(abs(centred))[..., None] * np.exp(1j * orders * np.angle(centred)[..., None])).mean(axis=1)
    # A long object has large even moments of every order, and the lowest is the steadiest.
    strongest = moments[:, (abs(moments).mean(axis=0) / np.sqrt(orders)).argmax()]
    # Mirror images are folded together, since an upright object may face either way.
    strongest = strongest.real + 1j * abs(strongest.imag)
    return float((abs(strongest.mean()) + _ROUND) / (abs(strongest).mean() + _ROUND))


def _first_scale(training: TrainingSet) -> WorkingScale:
    """Size is measured in pixels, unless the objects' share of their photos clearly varies less."""
    sides = np.array([max(photo.width, photo.height) for photo in training.photos], float)[training.sources]
    lengths = np.log(areas(training.boxes)) / 2
    by_share = bool(np.std(lengths - np.log(sides)) < 0.85 * np.std(lengths))
    side = float(np.median(sides))
    diagonals = np.hypot(*sizes(training.boxes).T) * (side / sides if by_share else 1)
    return WorkingScale(min(_DIAGONAL / float(np.median(diagonals)), 1.0), side, by_share)
