from dataclasses import replace

import pytest

from core.base.errors import ShapewrightError
from core.data.dataset import Annotation, Dataset
from core.data.edits import Edit, apply_edits, drawn_box, rename_class
from core.data.split import assign_split, split_dataset, with_training_photos
from core.labelling.odd_crops import odd_crops
from tests.inputs.making import BOX, EXPORTS, PHOTO, boxes

SWAN, GOOSE = Annotation("swan", BOX), Annotation("goose", (50, 10, 90, 60))
MOVED = Annotation("swan", (11, 21, 41, 51))


def test_two_peoples_edits_of_one_photo_both_count(load):
    dataset, _ = apply_edits(load(EXPORTS["coco"]), [Edit("a.jpg", None, GOOSE)])
    dataset, refused = apply_edits(dataset, [Edit("a.jpg", SWAN, MOVED)])
    assert (boxes(dataset), refused) == ({"a.jpg": [("swan", *MOVED.box), ("goose", *GOOSE.box)]}, [])
    assert len(dataset.photos[0].objects[0].polygons) == 1


def test_an_edit_of_a_box_that_someone_moved_is_refused_and_a_repeat_does_nothing(load):
    move, delete, draw = Edit("a.jpg", SWAN, MOVED), Edit("a.jpg", SWAN, None), Edit("a.jpg", None, MOVED)
    dataset, refused = apply_edits(load(EXPORTS["voc"]), [move, move, draw, delete])
    assert (boxes(dataset), refused) == ({"a.jpg": [("swan", *MOVED.box)]}, [delete])


def test_a_photo_is_background_only_when_someone_says_so(load):
    dataset, _ = apply_edits(load(EXPORTS["voc"]), [Edit("a.jpg", SWAN, None)])
    assert not dataset.photos[0].labelled
    assert apply_edits(dataset, [Edit("a.jpg", labelled=True)])[0].photos[0].labelled


def test_a_drawn_box_needs_an_area():
    with pytest.raises(ShapewrightError):
        drawn_box("swan", [5, 5, 5, float("nan")], [], False)


def test_renaming_merges_classes(sample):
    assert rename_class(sample, "gecko", " swan ").labels == ("swan", "teapot")


def names(dataset):
    return {photo.file_name for photo in dataset.photos}


def test_the_datas_own_split_comes_first(sample, sample_test):
    assert names(split_dataset(sample)[1]) == names(sample_test)


def test_photos_that_are_all_held_out_are_no_split(sample, sample_test):
    assert {photo.split for photo in with_training_photos(sample_test).photos} == {""}
    assert with_training_photos(sample) is sample


def test_a_seeded_split_is_by_photo_and_class_and_ignores_order(sample):
    train, test = split_dataset(sample, 0.25, 1, own=False)
    assert names(train) == names(sample) - names(test)
    assert train.labels == test.labels == sample.labels
    assert len(test.photos) == pytest.approx(len(sample.photos) / 4, abs=2)
    assert names(split_dataset(Dataset(sample.photos[::-1]), 0.25, 1, own=False)[1]) == names(test)
    assert names(split_dataset(sample, 0.25, 2, own=False)[1]) != names(test)


def test_copies_of_a_photo_stay_on_one_side(load):
    dataset = load({f"{n}-{copy}.jpg": PHOTO + bytes(n) for n in range(6) for copy in "ab"}, None)
    splits = [photo.split for photo in assign_split(dataset, 0.5).photos]
    assert splits[::2] == splits[1::2]
    assert splits.count("test") == 6


def test_odd_crops_are_found_among_good_ones(sample):
    photo = next(photo for photo in sample.photos if [item.label for item in photo.objects] == ["teapot"])
    (teapot,) = photo.objects
    wrong = {
        replace(teapot): "Boxed twice",
        Annotation("teapot", (5, 5, 12, 12)): "Too small to show a shape",
        Annotation("teapot", (0, 100, 400, 150)): "Much wider than the others",
        Annotation("swan", teapot.box): "Looks unlike the others",
    }
    assert odd_crops(sample) == []
    spoilt = Dataset(tuple(replace(p, objects=(teapot, *wrong)) if p is photo else p for p in sample.photos))
    assert {crop.item: crop.reason for crop in odd_crops(spoilt)} == wrong
