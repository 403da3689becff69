"""An object's rings in the forms that formats need. Holes and pieces follow the even-odd rule in all of them."""

from collections.abc import Sequence

import numpy as np

from ...base.arrays import Array
from ...data.dataset import Annotation, Photo
from ...geometry.polylines import closed_up, fill_rings

# Rows and columns of a photo, and the mask within them. Work on it grows with the object, not with the photo.
Region = tuple[tuple[slice, slice], Array]


def box_ring(item: Annotation) -> Array:
    return np.array(item.box, float)[[[0, 1], [2, 1], [2, 3], [0, 3]]]


def region_of(item: Annotation, photo: Photo) -> Region:
    """The pixels inside its outline, or inside its box if it has none."""
    return filled(item.polygons or [box_ring(item)], photo)


def filled(rings: Sequence[Array], photo: Photo) -> Region:
    points, size = np.concatenate(rings), (photo.width, photo.height)
    left, top = np.floor(points.min(axis=0)).clip(0, size).astype(int).tolist()
    right, bottom = np.ceil(points.max(axis=0)).clip(0, size).astype(int).tolist()
    mask = fill_rings([ring - (left, top) for ring in rings], right - left, bottom - top)
    return (slice(top, bottom), slice(left, right)), mask


def one_ring(rings: Sequence[Array]) -> Array:
    """For formats that hold one polygon an object: the further rings hang from the first by bridges of no width."""
    first, *others = rings
    if not others:
        return first
    # Readers draw a bridge a pixel wide, so it starts where it is short.
    first = _starting_near(first, others[0].mean(axis=0))
    hanging = (part for other in others for part in (closed_up(_starting_near(other, first[0])), first[:1]))
    return np.concatenate([closed_up(first), *hanging])


def _starting_near(ring: Array, point: Array) -> Array:
    return np.roll(ring, -int(np.linalg.norm(ring - point, axis=1).argmin()), axis=0)
