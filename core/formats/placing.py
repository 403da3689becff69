"""A file's raw annotations brought into a photo's upright pixels, and joined with what other files say."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..data.dataset import ANY_CLASS, Annotation
from ..data.images import Header
from ..geometry.boxes import iou
from .frames import SAME_PIXELS, to_upright
from .labels.records import UNNAMED, RawAnnotation
from .locate import Claim

_SAME_OVERLAP = 0.9
_MASK_OVERLAP = 0.7  # A box that was drawn by hand is looser than its object's mask.
_MARGIN = 0.05  # Landmarks may lie this share of its size outside their object's box.


def place(claims: Sequence[Claim], header: Header, known: Sequence[Annotation] = ()) -> tuple[Annotation, ...]:
    """The `known` objects and those of every claim, each object once."""
    objects = list(known)
    for claim in sorted(claims, key=_vagueness):
        annotations, convert = claim.image.annotations, to_upright(claim, header)
        boxes: Any = [raw.box for raw in annotations]
        if convert:
            boxes = convert(np.array(boxes).reshape(-1, 2)).reshape(-1, 4).tolist()
        placed = []
        for raw, box in zip(annotations, boxes, strict=True):
            if inside := _clipped(claim, raw, box, header):
                placed.append((raw, _annotation(raw, inside, convert or np.asarray)))
        _join(objects, placed, claim)
    return tuple(objects)


def _vagueness(claim: Claim) -> tuple[bool, ...]:
    """The files that say most about an object come first, and the others add to it."""
    annotations = claim.image.annotations
    return any(raw.boxless for raw in annotations), any(raw.unnamed for raw in annotations), claim.image.relative


def _annotation(
    raw: RawAnnotation, box: tuple[float, float, float, float], convert: Callable[..., Array]
) -> Annotation:
    landmarks = None if raw.landmarks is None else convert(raw.landmarks)
    ignore = raw.ignore or raw.label == ANY_CLASS
    return Annotation(tidy(raw.label), box, tuple(map(convert, raw.polygons)), ignore, landmarks, name=raw.name)


def _clipped(
    claim: Claim, raw: RawAnnotation, box: Sequence[float], header: Header
) -> tuple[float, float, float, float] | None:
    (x0, x1), (y0, y1) = sorted(box[::2]), sorted(box[1::2])
    if raw.boxless:  # Landmarks in a row still mark an object.
        x1, y1 = max(x1, x0 + 1), max(y1, y0 + 1)
    inside = max(x0, 0.0), max(y0, 0.0), min(x1, float(header.width)), min(y1, float(header.height))
    if x0 == x1 or y0 == y1:
        cause = "has no area"
    elif inside[0] >= inside[2] or inside[1] >= inside[3]:
        cause = "lies outside the photo"
    elif max(x1, y1) <= 1:
        cause = "is under a pixel across; its numbers look like fractions where pixels belong"
    else:
        return inside
    claim.reading.report(f"A box of {raw.label} on {claim.image.title} is left out. It {cause}.", raw.line)
    claim.image.damaged = True
    return None


@lru_cache(maxsize=4096)
def tidy(label: str) -> str:
    """Spellings that look the same are one class."""
    visible = re.sub(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1f\x7f-\x9f\u200b\ufeff]", "", unicodedata.normalize("NFC", label))
    return " ".join(visible.split()) or UNNAMED


def _join(objects: list[Annotation], placed: list[tuple[RawAnnotation, Annotation]], claim: Claim) -> None:
    """Add one file's objects. One that an earlier file gave only gains an outline, landmarks or a flag."""
    if not objects or not placed:
        objects += [item for _, item in placed]
        return
    earlier, taken = np.array([item.box for item in objects]), set[int]()
    for raw, item in placed:
        gaps = abs(earlier - item.box).max(axis=1)
        near = np.flatnonzero((gaps <= SAME_PIXELS) | _overlapping(raw, np.array(item.box), earlier))
        free = sorted(set(near.tolist()) - taken, key=lambda index: gaps[index])
        same = [i for i in free if raw.unnamed or objects[i].label.casefold() == item.label.casefold()]
        if same:
            objects[same[0]] = _merged(objects[same[0]], item)
            taken.add(same[0])
            continue
        if free and gaps[free[0]] <= SAME_PIXELS:
            labels = f"{item.label} here and {objects[free[0]].label} elsewhere"
            claim.reading.report(f"One box on {claim.image.title} is {labels}. Both are kept.", raw.line)
        objects.append(item)


def _overlapping(raw: RawAnnotation, box: Array, earlier: Array) -> Array:
    if raw.boxless:
        margin = _MARGIN * (earlier[:, 2:] - earlier[:, :2]) + SAME_PIXELS
        return ((earlier[:, :2] - margin <= box[:2]) & (box[2:] <= earlier[:, 2:] + margin)).all(axis=1)
    return iou(box[None], earlier)[0] >= (_MASK_OVERLAP if raw.unnamed and raw.polygons else _SAME_OVERLAP)


def _merged(first: Annotation, second: Annotation) -> Annotation:
    return replace(
        first,
        polygons=first.polygons or second.polygons,
        ignore=first.ignore or second.ignore,
        landmarks=second.landmarks if first.landmarks is None else first.landmarks,
        name=first.name or second.name,
    )
