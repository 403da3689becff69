"""What needs an object's pixels or its neighbours: intensity, touching, and appearance."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.parallel import thread_map
from ..base.progress import Progress, quiet
from ..data.dataset import Photo
from ..data.images import load_original, load_photo
from ..geometry.polylines import fill_rings
from .descriptors import appearance_descriptors
from .specimens import Specimen

COLUMNS = ("mean_intensity", "touches_border", "touches_object", "cut_off")
_CUT = 0.25  # an object is cut off if it meets the border along this share of the square root of its area
_SMALL_PHOTO = 200 * 200  # pixels


def map_photos[T](
    work: Callable[[Photo], T], photos: Collection[Photo], progress: Progress = quiet, step: str = ""
) -> list[T]:
    """As `thread_map`. Small photos are taken in turn: their work is mostly Python's, so threads would only contend."""
    if sum(photo.width * photo.height for photo in photos) > _SMALL_PHOTO * len(photos):
        return thread_map(work, photos, progress, step)
    results = []
    for photo in photos:
        results.append(work(photo))
        progress(step, len(results) / len(photos))
    return results


def measure_pixels(specimens: Sequence[Specimen], progress: Progress = quiet) -> dict[str, Array]:
    """`COLUMNS`, with flags as 0 or 1. NaN for an object without a photo."""
    values, groups = np.full((len(specimens), len(COLUMNS)), np.nan), _by_photo(specimens)
    results = map_photos(
        lambda photo: _measure_photo(photo, [specimens[n] for n in groups[photo]]), groups, progress, "Measuring"
    )
    for numbers, result in zip(groups.values(), results, strict=True):
        values[numbers] = result
    return dict(zip(COLUMNS, values.T, strict=True))


def describe_appearance(specimens: Sequence[Specimen]) -> dict[str, Array]:
    """Colour and texture descriptors, a row an object. Every object must have a photo."""

    def describe(photo: Photo) -> list[dict[str, Array]]:
        pixels = load_photo(photo)
        cuts = (_cut(specimens[number], photo) for number in groups[photo])
        return [appearance_descriptors(pixels[y0:y1, x0:x1], mask) for (x0, y0, x1, y1), mask in cuts]

    groups = _by_photo(specimens)
    rows = [row for own in map_photos(describe, groups) for row in own]
    order = np.argsort(np.concatenate(list(groups.values())))
    return {name: np.array([row[name] for row in rows])[order] for name in rows[0]}


def _by_photo(specimens: Sequence[Specimen]) -> dict[Photo, list[int]]:
    groups = defaultdict(list)
    for number, item in enumerate(specimens):
        if item.photo and (item.rings or item.landmarks is not None and np.isfinite(item.landmarks).any()):
            groups[item.photo].append(number)
    return groups


def _cut(item: Specimen, photo: Photo) -> tuple[Array, Array]:
    """A window round the object, within the photo, and the object's mask in it. Landmarks give their convex hull."""
    rings = item.rings
    if not rings and item.landmarks is not None:
        rings = (cv2.convexHull(item.landmarks[np.isfinite(item.landmarks).all(axis=1)].astype(np.float32))[:, 0],)
    points, size = np.concatenate(rings), np.array([photo.width, photo.height])
    low = np.clip(np.floor(points.min(axis=0)) - 1, 0, size - 1).astype(int)
    high = np.clip(np.ceil(points.max(axis=0)) + 1, low + 1, size).astype(int)
    return np.concatenate([low, high]), fill_rings([ring - low for ring in rings], *(high - low))


def _measure_photo(photo: Photo, specimens: list[Specimen]) -> Array:
    pixels, values = load_original(photo), np.zeros((len(specimens), len(COLUMNS)))
    windows, masks = zip(*(_cut(item, photo) for item in specimens), strict=True)
    for row, (x0, y0, x1, y1), mask in zip(values, windows, masks, strict=True):
        sides = (
            (mask[0], y0 == 0),
            (mask[-1], y1 == photo.height),
            (mask.T[0], x0 == 0),
            (mask.T[-1], x1 == photo.width),
        )
        contact = sum(np.count_nonzero(side) for side, on_border in sides if on_border)
        inside = pixels[y0:y1, x0:x1][mask]
        row[:] = (
            inside.mean(dtype=float) if len(inside) else np.nan,
            contact > 0,
            0,
            contact > _CUT * len(inside) ** 0.5,
        )
    boxes = np.array(windows)
    for first, (box, mask) in enumerate(zip(boxes[:-1], masks, strict=False)):
        low, high = np.maximum(boxes[first + 1 :, :2], box[:2]), np.minimum(boxes[first + 1 :, 2:], box[2:])
        near = np.flatnonzero((low < high).all(axis=1))
        grown = cv2.dilate(mask.astype(np.uint8), np.ones((3, 3), np.uint8)) if len(near) else mask
        for other, start, end in zip(first + 1 + near, low[near], high[near], strict=True):
            if (_part(grown, box, start, end) & _part(masks[other], boxes[other], start, end)).any():
                values[[first, int(other)], COLUMNS.index("touches_object")] = 1
    values[[not item.rings for item in specimens]] = np.nan  # the hull of landmarks is not the object
    return values


def _part(mask: Array, window: Array, start: Array, end: Array) -> Array:
    (x0, y0), (x1, y1) = start - window[:2], end - window[:2]
    return mask[y0:y1, x0:x1]
