"""Measured objects in their photos."""

import numpy as np

from ..data.dataset import Photo
from ..geometry.polylines import closed_up
from ..measurement.specimens import Specimen
from ..measurement.table import Measurements, Raw
from . import theme
from .detections import crop_sketch, photo_sketch
from .sketch import Sketch, Stroke, as_box

_MOST_NAMED = 60  # each object that is named on hover costs a trace


def specimen_sketch(raw: Raw, number: int) -> Sketch:
    """With the line along which its length was taken."""
    item = raw.specimens.objects[number]
    midline = Stroke((raw.sizes.midlines[number],) if raw.sizes.columns["length"][number] > 0 else (), theme.GUESS, 1.5)
    return _around([item], item.photo).adding(*_strokes([item], theme.TRUTH), midline)


def measured_photo_sketch(measured: Measurements, photo: Photo) -> Sketch:
    """A whole photo, with excluded objects in grey."""
    numbers = np.flatnonzero(measured.objects["file_name"] == photo.file_name)
    items, out = [measured.raw.specimens.objects[n] for n in numbers], measured.objects["excluded"][numbers] == 1
    at_hand = photo.width and all(item.photo for item in items)
    sketch = photo_sketch(photo, 900) if at_hand else _around(items, None)
    for colour, chosen in ((theme.TRUTH, ~out), (theme.NEUTRAL, out)):
        own = [items[n] for n in np.flatnonzero(chosen)]
        for group in [[item] for item in own] if len(items) <= _MOST_NAMED else [own]:
            sketch = sketch.adding(*_strokes(group, colour))
    return sketch


def _around(items: list[Specimen], photo: Photo | None) -> Sketch:
    parts = [part for item in items for part in (*item.rings, item.landmarks) if part is not None]
    points = np.concatenate([np.empty((0, 2)), *parts])
    points = points[np.isfinite(points).all(axis=1)]
    if not len(points):
        return photo_sketch(photo, 480) if photo else Sketch((0, 0, 4, 3))
    low, high = points.min(axis=0), points.max(axis=0)
    if photo:
        return crop_sketch(photo, np.concatenate([low, high]), 480)
    room = 0.1 * (high - low).max() or 1
    return Sketch(as_box([*low - room, *high + room]))


def _strokes(items: list[Specimen], colour: str) -> list[Stroke]:
    rings = tuple(closed_up(ring) for item in items for ring in item.rings)
    marks = tuple(item.landmarks for item in items if item.landmarks is not None)
    name = items[0].name if len(items) == 1 else ""
    strokes = Stroke(rings, colour, 2, name=name), Stroke(marks, colour, 7, "dots", halo=True, name=name)
    return [stroke for stroke in strokes if stroke.curves]
