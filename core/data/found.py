"""Detections as annotations, so that whatever writes labels also writes results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array
from ..geometry.boxes import clipped
from ..geometry.polylines import arc_lengths
from .dataset import Annotation, Photo
from .detections import Detections, Outline


@dataclass(frozen=True, eq=False)
class Found(Annotation):
    score: float = 1.0
    curves: Outline = ()  # the outline as fitted; `polygons` has it closed up


def with_detections(photos: Sequence[Photo], detections: Sequence[Detections]) -> tuple[Photo, ...]:
    """The photos with their detections in place of their labels."""
    return tuple(
        replace(photo, objects=found_objects(photo, found), labelled=True)
        for photo, found in zip(photos, detections, strict=True)
    )


def found_objects(photo: Photo, found: Detections) -> tuple[Found, ...]:
    boxes = clipped(found.boxes, photo.width, photo.height).tolist()
    return tuple(
        Found(label, tuple(box), rings_of(outline), score=round(float(score), 6), curves=outline)
        for label, box, score, outline in zip(found.labels, boxes, found.scores, found.outlines, strict=True)
    )


def class_names(photos: Sequence[Photo]) -> list[str]:
    return sorted({item.label for photo in photos for item in photo.objects})


def rings_of(outline: Outline) -> tuple[Array, ...]:
    """Closed curves as they are. Open ones join end to nearest end into one ring, unless they are mere details."""
    curves = [np.asarray(curve, float) for curve in outline if len(curve) > 1]
    rings = [curve[:-1] for curve in curves if np.allclose(curve[0], curve[-1])]
    pieces = sorted((curve for curve in curves if not np.allclose(curve[0], curve[-1])), key=_length)
    if sum(map(_length, pieces)) > sum(map(_length, rings)):
        chain = pieces.pop()
        while pieces:
            gaps = np.linalg.norm(np.array([piece[[0, -1]] for piece in pieces]) - chain[-1], axis=2)
            index, backwards = divmod(int(gaps.argmin()), 2)
            chain = np.concatenate([chain, pieces.pop(index)[:: -1 if backwards else 1]])
        rings.insert(0, chain)
    return tuple(ring for ring in rings if len(ring) >= 3)


def _length(curve: Array) -> float:
    return float(arc_lengths(curve)[-1])
