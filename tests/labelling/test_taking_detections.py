from dataclasses import replace

import numpy as np

from core.data.dataset import ANY_CLASS, Annotation, Dataset
from core.data.detections import Detections
from core.data.edits import revert
from core.data.images import photo_from
from core.data.split import assign_split
from core.geometry.boxes import bounding
from core.geometry.polylines import closed_up
from core.labelling.taking import take_detections
from tests.labelling.making import DISC, DOT, HOLE, agreement, badge, mask

FOUND = Detections(
    ("badge", "badge"), np.array([bounding(DISC), bounding(DOT)]), np.array([0.9, 0.8]),
    ((closed_up(DISC), closed_up(HOLE)), (closed_up(DOT),)), landmarks=(np.ones((3, 2)), None),
)  # fmt: skip
DRAWN = Annotation("badge", (45, 52, 195, 188))


def photo(number, objects=None, split="train", name=None):
    return replace(photo_from(np.roll(badge(), 30 * number, 0), objects, name or f"{number}.png"), split=split)


def take(dataset, *photos, **how):
    return take_detections(dataset, photos, [FOUND] * len(photos), **how)


def test_only_new_objects_are_taken_as_boxes_with_guesses_and_only_once():
    dataset = Dataset((photo(0, [DRAWN]), photo(1)))
    taken = take(dataset, *dataset.photos)
    boxed, fresh = taken.dataset.photos
    assert (taken.boxes, taken.guesses, taken.changed) == (3, 1, (0, 1))
    assert [item.box for item in boxed.objects] == [DRAWN.box, tuple(bounding(DOT))]
    assert (boxed.partial, fresh.partial, fresh.labelled, fresh.unchecked) == (False, True, True, True)
    assert not any(item.polygons or item.landmarks is not None for item in (*boxed.objects, *fresh.objects))
    assert agreement(fresh.objects[0].guess, mask(DISC, HOLE)) > 0.99
    assert not take(taken.dataset, *dataset.photos).changed
    assert revert(taken.dataset, dataset, taken.dataset)[0].photos == dataset.photos


def test_an_outlined_object_and_an_ignored_region_are_left_alone():
    objects = replace(DRAWN, polygons=(DISC,)), Annotation(ANY_CLASS, (195, 0, 320, 240), ignore=True)
    dataset = Dataset((photo(0, objects),))
    assert take(dataset, *dataset.photos).dataset.photos == dataset.photos


def test_held_out_photos_take_nothing_unless_they_move_to_training():
    dataset = Dataset((photo(0, [DRAWN]), photo(1, [DRAWN], "test"), photo(2, [DRAWN], "test")))
    copies = photo(1, name="renamed.png"), photo(3, name="2_flipped.png"), photo_from(dataset.photos[2].pixels + 1)
    for given in (dataset.photos[1], *copies):
        taken = take(dataset, given)
        assert (taken.dataset.photos, taken.held_out) == (dataset.photos, 1)
    moved = take(dataset, copies[0], release=True).dataset
    assert [(one.split, len(one.objects)) for one in moved.photos] == [("train", 1), ("train", 2), ("test", 1)]


def test_uploads_join_the_training_photos_once_and_no_split_holds_them_out_unchecked():
    dataset = Dataset((photo(0, [DRAWN]), photo(1, [DRAWN], "test")))
    taken = take(dataset, photo(2, split="test", name="0.png"), photo(2), photo(3), photo(0, name="again.png"))
    assert [(one.file_name, one.split) for one in taken.dataset.photos[2:]] == [
        ("2/0.png", "train"),
        ("3.png", "train"),
    ]
    assert {one.split for one in assign_split(taken.dataset, 0.9).photos if one.unchecked} == {"train"}
