from pathlib import Path

import numpy as np

from core.data.dataset import Annotation, Photo
from core.data.detections import Detections
from core.figures.detections import detections_figure, overlaid
from core.figures.sketch import Sketch

LAYERS = ("truth", "box", "guess", "outline", "points", "tags")
RING = 8 * np.exp(2j * np.pi * (np.arange(101) % 100) / 100)[:, None].view(float)


def crowd(count):
    """A photo of discs, 50 in a row, with the same discs as detections."""
    places = 10 + 20.0 * np.column_stack(np.divmod(np.arange(count), 50)[::-1])
    boxes, outlines = np.hstack([places - 8, places + 8]), tuple((RING + place,) for place in places)
    objects = tuple(Annotation("seed", tuple(box)) for box in boxes)
    found = Detections(("seed",) * count, boxes, np.full(count, 0.9), outlines, outlines)
    return Photo("a.jpg", Path("a.jpg"), 1000, 800, objects), found


def test_two_thousand_outlines_take_a_few_traces_and_no_tags():
    photo, found = crowd(2000)
    figure = detections_figure(overlaid(Sketch((0, 0, 1000, 800)), photo, found, LAYERS), found)
    assert len(figure.data) == 6 and not figure.layout.annotations
    assert np.isnan(figure.data[3].x).sum() == 2000 and len(figure.data[3].x) < 60_000


def test_a_crop_holds_only_the_objects_that_reach_into_it():
    sketch = overlaid(Sketch((0, 0, 60, 40)), *crowd(2000), ("truth", "outline"))
    assert [len(stroke.curves) for stroke in sketch.strokes] == [6, 6]


def test_tags_keep_apart():
    tags = overlaid(Sketch((0, 0, 1000, 800)), *crowd(24), LAYERS).tags
    assert len(tags) > 3 and np.diff([tag.x for tag in tags]).min() > 80
