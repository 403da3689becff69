"""A file's marks brought into a photo's upright pixels, and joined with what other files say."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..data.dataset import Annotation
from ..data.images import Header
from ..geometry.boxes import iou
from .labels.records import UNNAMED, Mark
from .locate import Claim

# For each EXIF orientation: whether x and y swap, and then whether each is mirrored.
_TURNS = {
    1: (False, False, False), 2: (False, True, False), 3: (False, True, True), 4: (False, False, True),
    5: (True, False, False), 6: (True, True, False), 7: (True, True, True), 8: (True, False, True),
}  # fmt: skip
_SAME_PIXELS = 2  # exports differ by rounding, and by counting from 0 or from 1
_SAME_OVERLAP = 0.9


def place(claims: Sequence[Claim], header: Header, known: Sequence[Annotation] = ()) -> tuple[Annotation, ...]:
    """The `known` objects and those of every claim, each object once."""
    objects = list(known)
    for claim in sorted(claims, key=lambda claim: (any(m.numbered for m in claim.sheet.marks), claim.sheet.relative)):
        marks, to_upright = claim.sheet.marks, _frame(claim, header)
        boxes: Any = [mark.box for mark in marks]
        if to_upright:
            boxes = to_upright(np.array(boxes).reshape(-1, 2)).reshape(-1, 4).tolist()
        placed = []
        for mark, box in zip(marks, boxes, strict=True):
            polygons = tuple(map(to_upright, mark.polygons)) if to_upright else mark.polygons
            if item := _placed(claim, mark, box, polygons, header):
                placed.append((mark, item))
        _join(objects, placed, claim)
    return tuple(objects)


def _frame(claim: Claim, header: Header) -> Callable[[Array], Array] | None:
    """From the sheet's coordinates to upright pixels, if they differ. The declared size tells which frame it used."""
    sheet, (width, height) = claim.sheet, (header.width, header.height)
    if not sheet.marks or (not sheet.relative and sheet.size == (width, height)):
        return None
    size = sheet.size
    if size is None and not sheet.relative:
        # With no declared size, boxes that fit only the stored frame give it away.
        reach = np.array([mark.box for mark in sheet.marks]).reshape(-1, 2).max(axis=0) - _SAME_PIXELS
        stored = header.orientation > 4 and (reach > (width, height)).any() and (reach <= (height, width)).all()
        size = (height, width) if stored else None

    orientation = 1
    if size and not _same_aspect(size, (width, height)):
        if header.orientation > 4 and _same_aspect(size, (height, width)):
            orientation = header.orientation
        else:
            _report_size(claim, size, header, "Check that its boxes lie on their objects.")
            size = None
    if size and not sheet.relative and abs(max(size) - max(width, height)) > 1:
        _report_size(claim, size, header, "Its boxes were scaled to match.")
    if not (size or sheet.relative):
        return None
    swap, *mirrored = _TURNS[orientation]

    def to_upright(points: Array) -> Array:
        fractions = points if sheet.relative else points / size
        fractions = fractions[:, ::-1] if swap else fractions
        fractions = np.where(mirrored, 1 - fractions, fractions) if any(mirrored) else fractions
        return (fractions * (width, height)).round(3)

    return to_upright


def _same_aspect(a: tuple[float, float], b: tuple[float, float]) -> bool:
    """Within the pixel that resizing rounds to."""
    return abs(a[0] * b[1] - a[1] * b[0]) <= max(*a, *b)


def _report_size(claim: Claim, size: tuple[float, float], header: Header, outcome: str) -> None:
    sizes = f"{size[0]:g} x {size[1]:g} pixels, but the photo has {header.width} x {header.height}"
    claim.reading.report(f"{claim.sheet.title} is said to have {sizes}. {outcome}", claim.sheet.line)


def _placed(
    claim: Claim, mark: Mark, box: Sequence[float], polygons: tuple[Array, ...], header: Header
) -> Annotation | None:
    (x0, x1), (y0, y1) = sorted(box[::2]), sorted(box[1::2])
    inside = max(x0, 0.0), max(y0, 0.0), min(x1, float(header.width)), min(y1, float(header.height))
    if x0 == x1 or y0 == y1:
        cause = "has no area"
    elif inside[0] >= inside[2] or inside[1] >= inside[3]:
        cause = "lies outside the photo"
    elif max(x1, y1) <= 1:
        cause = "is under a pixel across; its numbers look like fractions where pixels belong"
    else:
        return Annotation(_tidy(mark.label), inside, polygons, mark.ignore)
    claim.reading.report(f"A box of {mark.label} on {claim.sheet.title} is left out. It {cause}.", mark.line)
    claim.sheet.damaged = True
    return None


@lru_cache(maxsize=4096)
def _tidy(label: str) -> str:
    """Spellings that look the same are one class."""
    visible = re.sub(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1f\x7f-\x9f\u200b\ufeff]", "", unicodedata.normalize("NFC", label))
    return " ".join(visible.split()) or UNNAMED


def _join(objects: list[Annotation], placed: list[tuple[Mark, Annotation]], claim: Claim) -> None:
    """Add one file's objects. One that an earlier file gave only gains an outline or a flag."""
    if not objects or not placed:
        objects += [item for _, item in placed]
        return
    earlier, taken = np.array([item.box for item in objects]), set[int]()
    for mark, item in placed:
        box = np.array([item.box])
        gaps = abs(earlier - box).max(axis=1)
        near = np.flatnonzero((gaps <= _SAME_PIXELS) | (iou(box, earlier)[0] >= _SAME_OVERLAP))
        free = sorted(set(near.tolist()) - taken, key=lambda index: gaps[index])
        same = [i for i in free if mark.numbered or objects[i].label.casefold() == item.label.casefold()]
        if same:
            twin = objects[same[0]]
            objects[same[0]] = replace(twin, polygons=twin.polygons or item.polygons, ignore=twin.ignore or item.ignore)
            taken.add(same[0])
            continue
        if free and gaps[free[0]] <= _SAME_PIXELS:
            labels = f"{item.label} here and {objects[free[0]].label} elsewhere"
            claim.reading.report(f"One box on {claim.sheet.title} is {labels}. Both are kept.", mark.line)
        objects.append(item)
