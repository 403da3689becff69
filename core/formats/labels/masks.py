"""Masks and run lengths turned into polygons, and polygons into masks."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from ...base.arrays import Array
from ...data.limits import MAX_PIXELS
from ..documents import Unreadable
from .records import Mark, ring

SUBPIXEL_BITS = 4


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


def mask_mark(label: str, mask: Array, left: float = 0, top: float = 0, **fields: Any) -> Mark:
    """The mask's outlines and holes, through the centres of their pixels."""
    mask = np.ascontiguousarray(mask, np.uint8)
    x, y, width, height = cv2.boundingRect(mask)
    contours = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)[0]
    contours = sorted(contours, key=cv2.contourArea, reverse=True)
    rings = tuple(found for contour in contours for found in ring(contour[:, 0] + (left + 0.5, top + 0.5)))
    return Mark(label, (left + x, top + y, left + x + width, top + y + height), rings, **fields)


def paint(canvas: Array, rings: Sequence[Array], value: int) -> None:
    """Fill one object. A ring inside another is a hole."""
    cv2.fillPoly(canvas, fixed_point(rings), (value,), shift=SUBPIXEL_BITS)


def fixed_point(curves: Sequence[Array]) -> list[Array]:
    """As OpenCV draws them: whole numbers, with pixel centres at multiples of 2 ** SUBPIXEL_BITS."""
    return [((curve - 0.5) * 2**SUBPIXEL_BITS).clip(-1e7, 1e7).round().astype(np.int32) for curve in curves]
