import cv2
import numpy as np
import pytest

import core
from core.base.digest import digest
from core.geometry.boxes import centres, iou


def mean_figures(model, photos):
    return core.evaluate(photos, core.detect_photos(model, photos, keep_weak=True), model.labels).summary()["mean"]


def test_unseen_photos_are_found_and_outlined(model, sample_test):
    figures = mean_figures(model, sample_test.photos)
    assert figures["ap"] > 0.95 and figures["outline_f"] > 0.8


def test_the_default_threshold_keeps_the_objects_and_little_else(model, sample_test):
    photos = sample_test.photos
    results = core.evaluate(photos, core.detect_photos(model, photos), model.labels).classes.values()
    assert sum(len(result.misses(0)) + len(result.false_alarms(0)) for result in results) <= 3


def test_a_score_is_the_sum_of_its_terms(model, sample_test):
    found = core.detect(model, core.load_photo(sample_test.photos[0]), keep_weak=True)
    assert {"template", "verifier", "baseline"} <= found.terms.keys()
    assert sum(found.terms.values()) == pytest.approx(np.log(found.scores / (1 - found.scores)), abs=1e-6)
    assert (np.diff(found.scores) <= 0).all() and all(found.outlines)


@pytest.mark.parametrize("change", ["mirror", "enlarge", "surround"])
def test_outlines_follow_the_object_point_for_point(model, sample_test, change):
    pixels = core.load_photo(next(photo for photo in sample_test.photos if len(photo.boxes("swan")) == 1))
    changed, back = {
        "mirror": (pixels[:, ::-1], lambda points: points * [-1, 1] + [pixels.shape[1], 0]),
        "enlarge": (cv2.resize(pixels, None, fx=8, fy=8), lambda points: points / 8),
        "surround": (np.pad(pixels, [(90, 40), (150, 60), (0, 0)], "edge"), lambda points: points - [150, 90]),
    }[change]
    before, after = (core.detect(model, image) for image in (pixels, changed))
    before, after = (found.outlines[found.labels.index("swan")][0] for found in (before, after))
    assert np.linalg.norm(back(after) - before, axis=1).mean() < 0.04 * np.ptp(before, axis=0).max()


@pytest.mark.parametrize("degrees", [-20, 20])
def test_a_rotated_object_is_found_with_its_angle(model, sample_test, degrees):
    hits, angles = [], []
    for photo in sample_test.photos:
        for box in photo.boxes("teapot"):
            turn = cv2.getRotationMatrix2D(centres(box), degrees, 1)
            pixels = cv2.warpAffine(core.load_photo(photo), turn, (480, 360), borderMode=cv2.BORDER_REPLICATE)
            found = core.detect(model, pixels)
            own = found[(iou(box[None], found.boxes)[0] > 0.5) & (np.array(found.labels) == "teapot")]
            hits.append(len(own) > 0)
            angles += own.angles.tolist()
    assert np.mean(hits) > 0.8
    assert np.median(angles) == pytest.approx(-degrees, abs=1)  # OpenCV turns anticlockwise


def test_six_photos_without_negatives_are_enough(sample_train, sample_test):
    six = core.Dataset(tuple(photo for photo in sample_train.photos if len(photo.boxes("swan")))[:6])
    assert mean_figures(core.train(six, labels=["swan"]), sample_test.photos)["ap"] > 0.85


@pytest.mark.parametrize("source", ["auto", "dense"])
def test_every_coin_of_a_crowd_is_found(source):
    training, test = core.split_dataset(core.load_sample("coins"))
    model = core.train(training, core.Settings().updated({"proposals.source": source}))
    assert mean_figures(model, test.photos or training.photos)["ap"] > 0.9


@pytest.mark.parametrize("count", [2, 4])
def test_a_wide_photo_gives_what_its_parts_give(model, sample_test, count):
    pixels = core.load_photo(sample_test.photos[0])
    one, wide = (core.detect(model, image, outlines=False) for image in (pixels, np.tile(pixels, (1, count, 1))))
    assert len(one) and sorted(wide.labels) == sorted(one.labels * count)


@pytest.fixture(scope="module")
def variant(sample_train, sample_test, cache):
    """Trains teapots with some settings changed, and gives the model, its figures and its detections."""
    photos = [photo for photo in sample_test.photos if len(photo.boxes("teapot"))]

    def run(changes):
        model = core.train(sample_train, core.Settings().updated(changes), labels=["teapot"], cache=cache)
        found = core.detect_photos(model, photos, keep_weak=True)
        return model, core.evaluate(photos, found, model.labels).summary()["mean"], found

    return run


@pytest.mark.parametrize(
    ("changes", "terms"),
    [
        ({"proposals.source": "both"}, {"template", "votes", "verifier"}),
        ({"proposals.source": "votes"}, {"votes", "verifier"}),
        ({"verifier.enabled": False}, {"template"}),
    ],
    ids=["both", "votes", "no verifier"],
)
def test_the_score_has_a_term_for_each_part_that_is_on(variant, changes, terms):
    _, figures, found = variant(changes)
    assert found[0].terms.keys() == terms | {"shape", "baseline"} and figures["ap"] > 0.8


def test_regions_close_the_outline_and_edges_alone_give_fragments(variant):
    runs = [variant(changes) for changes in ({}, {"regions.enabled": False})]
    full, fragments = (figures["outline_f"] for _, figures, _ in runs)
    assert full > 0.95 and full > fragments > 0.4
    assert [np.array_equal(*found[0][0].outline[0][[0, -1]]) for _, _, found in runs] == [True, False]
    assert len(runs[0][2][0][0].outline) == 2  # The handle has a hole.


def test_each_detection_says_which_group_outlined_it(variant):
    model, _, found = variant({"examples.group_size": 6})
    assert len(model.classes[0].outliners) == 2 and {group for rows in found for group in rows.groups} == {0, 1}


def test_training_repeats_exactly(model, sample_train, tmp_path):
    core.save_model(model, tmp_path / "first")
    core.save_model(core.train(sample_train), tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_a_saved_model_detects_the_same(model, sample_test, tmp_path):
    core.save_model(model, tmp_path / "model")
    found = [core.detect_photos(item, sample_test.photos[:3]) for item in (model, core.load_model(tmp_path / "model"))]
    assert digest(found[0]) == digest(found[1])


def test_outlining_adds_only_the_shape_term(model, sample_test):
    pixels = core.load_photo(sample_test.photos[0])
    plain, outlined = (core.detect(model, pixels, keep_weak=True, outlines=choice) for choice in (False, True))
    assert not any(plain.outlines) and iou(plain.boxes, outlined.boxes)[0].max() > 0.7
    rest = sum(outlined.terms.values()) - outlined.terms["shape"]
    assert np.sort(rest) == pytest.approx(np.sort(sum(plain.terms.values())))


def test_the_default_detections_are_the_strong_ones_of_all(model, sample_test):
    for photo in sample_test.photos[:4]:
        strong, every = (core.detect(model, core.load_photo(photo), keep_weak=choice) for choice in (False, True))
        assert digest(strong) == digest(every.take(every.scores >= 0.5))


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 2), (64, 64)])
def test_a_blank_or_tiny_photo_holds_nothing(model, size):
    pixels = np.full((*size, 3), 200, np.uint8)
    assert not len(core.detect(model, pixels))
    assert np.isfinite(core.detect(model, pixels, keep_weak=True).boxes).all()
