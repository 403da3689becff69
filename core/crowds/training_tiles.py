"""The parts of the training photos that pixels and shapes are learnt from, at a working scale."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ..base.arrays import Array, spaced
from ..base.parallel import thread_map
from ..data.dataset import Annotation, Photo
from ..data.images import load_photo
from ..geometry.boxes import areas, bounding, centres, intersections, iou, sizes
from ..geometry.polylines import resample, signed_area
from ..geometry.tracing import smoothed
from ..learning.training_set import TrainingSet
from ..segmentation.pixel_bootstrap import BoxedImage
from ..segmentation.pixel_features import FeaturePyramid, exposure
from .outlines import POINTS, Outlines, inland
from .tiles import at_scale, from_photo, tiles

_SIDE = 640
_BACKGROUND_SHARE = 0.2
_LEAST_CONTRAST = 8.0
_ENOUGH = 60  # boxes
_MOST_BUDGETS = 2.5


@dataclass(frozen=True)
class WorkingScale:
    """How much a photo is shrunk, so that its objects come out at the size that was learnt."""

    factor: float  # working pixels for each pixel of a photo whose long side is `side`
    side: float  # the usual long side of the training photos
    by_share: bool  # objects keep their share of the photo, not their size in pixels

    def of(self, width: int, height: int, by_share: bool | None = None) -> float:
        relative = self.by_share if by_share is None else by_share
        return self.factor * (self.side / max(width, height) if relative else 1)


@dataclass(frozen=True, eq=False)
class TrainingTile(BoxedImage):
    level: float  # the photo's median grey level
    photo: int  # its number in the training set
    origin: Array  # its corner in the whole photo at the working scale
    scales: Array
    partial: bool
    given: Outlines  # those that the labels hold
    given_holes: int  # how many of those have a hole


class _Offer(NamedTuple):
    priority: float
    photo: int
    window: Array
    boxes: int


def training_tiles(training: TrainingSet, scale: WorkingScale, budget: float, thorough: bool) -> list[TrainingTile]:
    """About `budget` pixels of tiles that hold boxes, from as many photos as possible.

    A `thorough` choice takes more where boxes are sparse, and adds some tiles that hold none.
    """
    offers: list[_Offer] = []
    for number, photo in enumerate(training.photos):
        factor = scale.of(photo.width, photo.height)
        boxes, shape = photo.boxes(training.label) * factor, (round(photo.height * factor), round(photo.width * factor))
        own = [
            (int(_centred_in(boxes, core).sum()), window)
            for core, window in tiles((max(shape[0], 4), max(shape[1], 4)), _SIDE, sizes(boxes).max(initial=0) / 2)
        ]
        # A photo's second tile ranks below other photos' first, and a crowded tile above a sparse one.
        ranked = enumerate(sorted(own, key=lambda counted: -counted[0]), 1)
        offers += [
            _Offer(count**0.5 / rank, number, window, count)
            for rank, (count, window) in ranked
            if count or not photo.partial
        ]
    offers.sort(key=lambda offer: -offer.priority)
    boxed, empty = ([offer for offer in offers if bool(offer.boxes) == wanted] for wanted in (True, False))
    if thorough:
        enough = 1 + np.searchsorted(np.cumsum([offer.boxes for offer in boxed]), _ENOUGH)
        budget = float(np.clip(sum(areas(offer.window) for offer in boxed[:enough]), budget, _MOST_BUDGETS * budget))
    chosen = _within(boxed, budget)
    if thorough and empty:
        spare = _BACKGROUND_SHARE * min(budget, 2 * sum(areas(offer.window) for offer in chosen))
        chosen += _within([empty[row] for row in spaced(np.arange(len(empty)), 4)], spare)

    around = containers(training)

    def cut(number: int) -> list[TrainingTile]:
        return _cut(training, number, scale, [offer.window for offer in chosen if offer.photo == number], around)

    return [tile for part in thread_map(cut, sorted({offer.photo for offer in chosen})) for tile in part]


def containers(training: TrainingSet) -> set[str]:
    """The classes within whose boxes this one often lies, as a nucleus does in a cell. They count as background."""
    held, total = Counter[str](), 0
    for photo in spaced(np.array(training.photos), 20):
        own = photo.boxes(training.label)[:200]
        total += len(own)
        for label in {item.label for item in photo.objects} - {training.label}:
            held[label] += int((intersections(own, photo.boxes(label)).max(axis=1, initial=0) > 0.9 * areas(own)).sum())
    return {label for label, count in held.items() if count > 0.3 * total}


def _within(offers: list[_Offer], budget: float) -> list[_Offer]:
    return offers[: 1 + int(np.searchsorted(np.cumsum([areas(offer.window) for offer in offers]), budget))]


def _centred_in(boxes: Array, window: Array) -> Array:
    return np.asarray(((centres(boxes) >= window[:2]) & (centres(boxes) < window[2:])).all(axis=1))


def working_pixels(photo: Photo, factor: float) -> tuple[Array, Array]:
    side = int(np.ceil(max(photo.width, photo.height) * factor))
    return at_scale(load_photo(photo, max(side, 4)), (photo.width, photo.height), factor)


def _cut(
    training: TrainingSet, number: int, scale: WorkingScale, windows: Sequence[Array], around: set[str]
) -> list[TrainingTile]:
    photo, found = training.photos[number], []
    pixels, scales = working_pixels(photo, scale.of(photo.width, photo.height))
    level, contrast = exposure(pixels)
    everything = np.array([item.box for item in photo.objects]).reshape(-1, 4) * np.tile(scales, 2)
    wanted = np.array([item.label == training.label and not item.ignore for item in photo.objects], bool)
    ignored = np.array([item.ignore for item in photo.objects], bool)
    contrast = max(contrast, _LEAST_CONTRAST)
    beside = np.array([item.label not in (training.label, *around) for item in photo.objects], bool) & ~ignored
    for window in windows:
        shown = intersections(everything, window[None])[:, 0] / np.maximum(areas(everything), 1e-9)
        own, boxes = wanted & (shown > 0.95), everything - np.tile(window[:2], 2)
        part = np.ascontiguousarray(pixels[window[1] : window[3], window[0] : window[2]])
        objects = [photo.objects[row] for row in np.flatnonzero(own)]
        given = _given(objects, scales, complex(*window[:2]), part.shape[:2])
        others = boxes[beside & (shown > 0)].clip(0, np.tile(sizes(window), 2))
        found.append(TrainingTile(
            part, FeaturePyramid(part, level, contrast), contrast, boxes[own],
            boxes[(wanted | ignored) & ~own & (shown > 0)], others, level, number, window[:2], scales,
            photo.partial, given, sum(_has_hole(objects[row].polygons) for row in given.owners),
        ))  # fmt: skip
    return found


def _has_hole(polygons: Sequence[Array]) -> bool:
    outer, *others = sorted(polygons, key=lambda ring: -abs(signed_area(ring)))
    return any(cv2.pointPolygonTest(outer.astype(np.float32), ring[0].tolist(), False) > 0 for ring in others)


def _given(objects: Sequence[Annotation], scales: Array, origin: complex, shape: tuple[int, ...]) -> Outlines:
    """The outer ring of each object whose labels hold one that fills its box."""
    rings, owners = [], []
    for number, item in enumerate(objects):
        ring = max(item.polygons, key=lambda ring: abs(signed_area(ring)), default=None)
        if ring is None or iou(bounding(ring)[None], np.array([item.box])).item() < 0.7:
            continue
        # Some tools write a box as a polygon of its corners, which says nothing of the shape.
        if len(ring) > 5 or abs(signed_area(ring)) < 0.98 * areas(bounding(ring)):
            # The stairs of a traced mask would count as perimeter and as dents, which no found outline has.
            ring = smoothed(ring[:: 1 if signed_area(ring) > 0 else -1] * scales)
            rings.append(from_photo(resample(ring, POINTS, closed=True), np.ones(2)))
            owners.append(number)
    placed = np.array(rings, complex).reshape(-1, POINTS) - origin
    return Outlines(placed, np.array(owners, int), inland(placed, shape))
