from dataclasses import replace

import numpy as np
import pytest

from core.base.errors import ShapewrightError
from core.data.dataset import Annotation, Dataset
from core.data.detections import Detections
from core.data.edits import Edit, apply_edits, drawn_box, labelling, rename_class, revert
from core.data.found import Found
from core.data.split import assign_split, split_dataset, with_training_photos
from core.labelling import suggestions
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
        drawn_box("swan", [5, 5, 5, float("nan")], "", False)


def test_renaming_merges_classes(sample):
    assert rename_class(sample, "gecko", " swan ").labels == ("swan", "teapot")


def test_a_merge_is_undone_except_where_someone_has_edited_since(sample):
    before = replace(sample, classes={"gecko": 1, "swan": 2})
    after = rename_class(before, "gecko", "swan")
    assert after.classes == {"swan": 2}
    edited = next(photo.file_name for photo in sample.photos if len(photo.boxes("gecko")))
    restored, kept = revert(apply_edits(after, [Edit(edited, None, GOOSE)])[0], before, after)
    changed = [a.file_name for a, b in zip(restored.photos, before.photos, strict=True) if labelling(a) != labelling(b)]
    assert changed == kept == [edited] and restored.classes == before.classes


def test_a_proposal_cannot_bring_back_a_renamed_class(load):
    accept = Edit("a.jpg", None, replace(GOOSE, label="swan"), proposed=True)
    assert apply_edits(load(EXPORTS["voc"]), [accept])[1] == []
    dataset, refused = apply_edits(rename_class(load(EXPORTS["voc"]), "swan", "bird"), [accept])
    assert (dataset.labels, refused) == (("bird",), [accept])


def test_mending_a_box_keeps_its_landmarks_and_its_photo_partial(load):
    marked = replace(GOOSE, landmarks=np.ones((3, 2)), name="G1")
    edits = [Edit("a.jpg", None, marked), Edit("a.jpg", labelled=True, partial=True), Edit("a.jpg", GOOSE, MOVED)]
    (photo,) = apply_edits(load(EXPORTS["voc"]), edits)[0].photos
    assert photo.partial and (photo.objects[1].box, photo.objects[1].name) == (MOVED.box, "G1")
    assert photo.objects[1].landmarks is marked.landmarks


def test_of_two_changes_to_the_same_landmarks_the_second_is_refused(load):
    first, second = (Edit("a.jpg", GOOSE, replace(GOOSE, landmarks=np.full((3, 2), value))) for value in (1.0, 2.0))
    dataset, refused = apply_edits(load(EXPORTS["voc"]), [Edit("a.jpg", None, GOOSE), first, first, second])
    assert refused == [second] and dataset.photos[0].objects[1].landmarks is first.after.landmarks


def test_a_few_boxes_bring_proposals_for_all_the_rest_of_their_photo(sample, monkeypatch):
    places = [(x, y, x + 9, y + 9) for x in range(0, 200, 10) for y in range(0, 100, 10)]
    taught = []

    def detect_photos(labels, photos, keep_weak):
        return [Detections(tuple(labels) * 200, np.array(places, float), np.full(200, 0.9))]

    monkeypatch.setattr(suggestions, "_learn", lambda dataset, labels: taught.append(dataset) or labels)
    monkeypatch.setattr("core.pipeline.detect.detect_photos", detect_photos)
    suggester = suggestions.Suggester()

    def proposed(count, label="seed"):
        photo = replace(sample.photos[0], objects=tuple(Annotation(label, box) for box in places[:count]))
        search = suggester.ask(Dataset((photo,)), photo)
        return search and [(item.label, item.box) for item in suggestions.unboxed(search.result(), photo)]

    assert proposed(2) is None
    assert proposed(3) == [("seed", box) for box in places[3:]] and taught[0].photos[0].partial
    assert len(proposed(4)) == 196 and len(taught) == 1
    assert len(proposed(5)) == 195 and len(taught) == 2
    assert {label for label, _ in proposed(5, "grain")} == {"grain"}


def test_many_boxes_in_a_photo_or_a_few_tiny_ones_are_a_crowd(sample):
    def crowd(count, side):
        return suggestions.is_crowd([replace(sample.photos[0], objects=(Annotation("a", (0, 0, side, side)),) * count)])

    assert (crowd(8, 100), crowd(3, 8), crowd(5, 100), suggestions.is_crowd(sample.photos)) == (
        True,
        True,
        False,
        False,
    )


def test_an_object_that_crosses_a_drawn_one_is_still_proposed(sample):
    twin, crossing = Found("swan", SWAN.box), Found("swan", MOVED.box)
    assert suggestions.unboxed([crossing, twin], replace(sample.photos[0], objects=(SWAN,))) == [crossing]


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
    dataset = Dataset(tuple(replace(photo, labelled=True) for photo in dataset.photos))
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
