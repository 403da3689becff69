"""Masks and run lengths turned into polygons."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from ...base.arrays import Array
from ...data.limits import MAX_PIXELS
from ...geometry.polylines import fill_rings, signed_area
from ..documents import Unreadable
from .records import RawAnnotation, bounds, ring

_UNION_SIDE = 4096  # Overlapping polygons are merged as pixels, on a grid no larger than this.


def mask_from_runs(runs: Sequence[Any], rows: int, columns: int) -> Array:
    """Runs go along the rows and alternate, starting with background."""
    lengths = np.array(runs, np.int64)
    if not 0 < rows * columns <= MAX_PIXELS or min(rows, columns) < 1:
        raise Unreadable("Its mask has an impossible size.")
    if lengths.min() < 0 or lengths.max() > rows * columns or lengths.sum() != rows * columns:
        raise Unreadable("Its run lengths do not add up to the size of its mask.")
    return np.repeat((np.arange(len(lengths)) % 2).astype(np.uint8), lengths).reshape(rows, columns)


def unpack_runs(packed: str) -> list[int]:
    """COCO's text form: signed numbers in five-bit pieces, each from the fourth on relative to the last but one."""
    runs: list[int] = []
    value = shift = 0
    for character in packed:
        piece = ord(character) - 48
        if not 0 <= piece < 64 or shift > 40:
            raise Unreadable("Its run lengths are damaged.")
        value |= (piece & 0x1F) << shift
        shift += 5
        if not piece & 0x20:
            value -= (1 << shift) if piece & 0x10 else 0
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def trace(mask: Array) -> tuple[Array, ...]:
    """A mask's outlines and holes along the edges of its pixels, largest first. `fill_rings` gives the mask back."""
    mask = np.ascontiguousarray(mask, np.uint8)
    x, y, width, height = cv2.boundingRect(mask)
    if not width:
        return ()
    # OpenCV traces through pixel centres. At twice the size, each of those lies next to one corner of a true pixel.
    doubled = mask[y : y + height, x : x + width].repeat(2, axis=0).repeat(2, axis=1)
    rings = []
    for contour in cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        corners = (contour[:, 0] + 1) // 2 + np.array([x, y], float)
        rings.append(corners[(corners != np.roll(corners, 1, axis=0)).any(axis=1)])
    return tuple(sorted(rings, key=lambda ring: -abs(signed_area(ring))))


def from_mask(label: str, mask: Array, left: float = 0, top: float = 0, **fields: Any) -> RawAnnotation:
    """The object whose mask has its first pixel at (`left`, `top`)."""
    rings = tuple(ring + (left, top) for ring in trace(mask))
    return RawAnnotation(label, bounds(*rings) if rings else (left, top) * 2, rings, **fields)


def union(pieces: Sequence[Sequence[Array]]) -> tuple[Array, ...]:
    """The rings of all the pieces together. By the even-odd rule an overlap would be a hole, so it is merged."""
    pieces = [piece for piece in pieces if piece]
    rings = tuple(ring for piece in pieces for ring in piece)
    if len(pieces) < 2:
        return rings
    boxes = np.array([bounds(*piece) for piece in pieces])
    origin = np.floor(boxes[:, :2].min(axis=0))
    scale = min(_UNION_SIDE / max((boxes[:, 2:] - origin).max(), 1), 1)
    windows = ((boxes - np.tile(origin, 2)) * scale + (0, 0, 1, 1)).astype(int)
    mask, overlap = np.zeros(windows[:, 2:].max(axis=0)[::-1], bool), False
    for piece, (x0, y0, x1, y1) in zip(pieces, windows, strict=True):
        filled = fill_rings([(ring - origin) * scale - (x0, y0) for ring in piece], x1 - x0, y1 - y0)
        overlap = overlap or bool((mask[y0:y1, x0:x1] & filled).any())
        mask[y0:y1, x0:x1] |= filled
    return tuple(ring / scale + origin for ring in trace(mask)) if overlap else rings


def grouped(annotations: Sequence[tuple[str, RawAnnotation]]) -> list[RawAnnotation]:
    """Shapes of one class that share a group id, which is not empty, are pieces of one object."""
    groups: dict[object, list[RawAnnotation]] = {}
    for index, (group, raw) in enumerate(annotations):
        groups.setdefault((group, raw.label) if group else index, []).append(raw)
    return [
        replace(
            pieces[0],
            box=bounds(*(np.reshape(piece.box, (2, 2)) for piece in pieces)),
            polygons=union([piece.polygons for piece in pieces]),
            ignore=any(piece.ignore for piece in pieces),
        )
        for pieces in groups.values()
    ]


def unbridged(corners: Array) -> tuple[Array, ...]:
    """A polygon's rings. Where a format holds only one, our exports hang the others from its first point."""
    returns = np.flatnonzero((corners == corners[0]).all(axis=1))
    if len(returns) < 3 or returns[-1] != len(corners) - 1:
        return ring(corners)
    pieces = [corners[: returns[1]], *(corners[a + 1 : b] for a, b in zip(returns[1:], returns[2:], strict=False))]
    rings = tuple(found for piece in pieces for found in ring(piece))
    return rings if len(rings) == len(pieces) else ring(corners)
