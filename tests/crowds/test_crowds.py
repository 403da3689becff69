from dataclasses import replace

import cv2
import numpy as np
import pytest

import core
from core.crowds.rings import mask_ious, signed_areas
from tests.crowds.drawing import annotation, disc, found_rings, painted, spaced_worms, worm

SHAPE = 320, 425


def photo_of(rings, boxed, seed, label="worm"):
    return core.photo_from(painted(rings, SHAPE, seed), [annotation(ring, label) for ring in boxed], f"{seed}.png")


def overlaps(true, found, shape=SHAPE):
    """Each true object's best IoU."""
    pairs, ious = mask_ious(np.array(true), found_rings(found), shape)
    best = np.zeros(len(true))
    np.maximum.at(best, pairs[:, 0], ious)
    return best


@pytest.fixture(scope="module")
def model():
    """Learnt from boxes round worms that never touch."""
    return core.train(core.Dataset(tuple(photo_of(spaced_worms(seed), spaced_worms(seed), seed) for seed in range(3))))


def test_crossing_worms_are_untangled(model):
    true = [worm(100 + 100j, 0.3, 1), worm(105 + 95j, 1.7, -1.5), worm(300 + 200j, 0, 2.5), worm(300 + 190j, 1.2, 0)]
    true += [worm(290 + 225j, 0.1, -0.6)]
    found = core.detect(model, painted(true, SHAPE))
    assert len(found) == 5 and overlaps(true, found).min() > 0.65
    assert "pixel evidence" in model.notes[0]


def test_the_angle_turns_with_the_object(model):
    turns = np.radians([10, 75, 160, 220, 305])
    angles = np.array(
        [core.detect(model, painted([worm(200 + 150j, turn, 0.4)], SHAPE)).angles.item() for turn in turns]
    )
    errors = np.exp(1j * (np.radians(angles) - turns))
    assert min(np.degrees(abs(np.angle(errors * end))).max() for end in (1, -1)) < 6


def test_a_point_is_the_same_place_in_a_photo_and_in_its_half_turn(model):
    pixels = painted(spaced_worms(9), SHAPE)
    upright, turned = (found_rings(core.detect(model, image)) for image in (pixels, pixels[::-1, ::-1]))
    turned = complex(SHAPE[1] - 1, SHAPE[0] - 1) - turned
    gaps = abs(upright[:, None] - turned).mean(axis=2).min(axis=1)
    assert len(gaps) == 12 and gaps.mean() < 0.03 * 90


def test_a_large_photo_has_no_ceiling_and_no_seam(model):
    true, shape = spaced_worms(5, 8, 33), (845, 3470)
    found = core.detect(model, painted(true, shape))
    assert len(found) == 264 and overlaps(true, found, shape).min() > 0.7


def test_the_same_view_at_twice_the_size_gives_the_same_objects(model):
    true = spaced_worms(7)
    found = core.detect(model, cv2.resize(painted(true, SHAPE), None, fx=2, fy=2))
    assert len(found) == 12 and overlaps(2 * np.array(true) + 0.5 + 0.5j, found, (640, 850)).min() > 0.7


@pytest.mark.parametrize("zoom, shape", [(2.2, (700, 1200)), (0.6, (200, 425))])
def test_a_crowd_at_another_magnification_is_found_whole(model, zoom, shape):
    true = zoom * np.array(spaced_worms(7))
    found = core.detect(model, painted(true, shape))
    assert len(found) == 12 and overlaps(true, found, shape).min() > 0.6


@pytest.mark.parametrize("shape", [SHAPE, (1, 1), (3, 500)])
def test_an_empty_photo_gives_nothing(model, shape):
    assert not len(core.detect(model, painted([], shape)))


def test_a_saved_model_finds_the_same(model, tmp_path):
    core.save_model(model, tmp_path / "worms.model")
    pixels = painted(spaced_worms(8), SHAPE)
    first, second = (core.detect(one, pixels) for one in (model, core.load_model(tmp_path / "worms.model")))
    assert np.allclose(found_rings(first), found_rings(second)) and np.allclose(first.scores, second.scores)
    assert np.allclose(1 / (1 + np.exp(-sum(first.terms.values()))), first.scores)


def small_discs(seed):
    rng = np.random.default_rng(seed)
    centres = (15 + 15j + 24 * (np.arange(17) + 1j * np.arange(13)[:, None])).ravel()
    return [disc(centre + complex(*rng.uniform(-5, 5, 2)), rng.uniform(4, 5.5)) for centre in centres]


@pytest.mark.parametrize("marked", [True, False])
def test_a_dozen_boxes_in_a_crowd_of_small_objects_find_the_rest(marked):
    true = small_discs(0)
    model = core.train(core.Dataset((replace(photo_of(true, true[::19], 0, "cell"), partial=marked),)))
    unseen = small_discs(1)
    found = core.detect(model, painted(unseen, SHAPE, 1))
    assert abs(len(found) - len(unseen)) <= 2 and np.mean(overlaps(unseen, found) > 0.6) > 0.98
    assert any("look-alikes" in note for note in model.notes) != marked


def test_unboxed_objects_of_another_colour_are_not_taken_for_the_class():
    def photo(seed):
        red, grey = small_discs(seed)[::6], small_discs(seed)[3::6] + small_discs(seed)[1::6]
        return red, painted(red, SHAPE, colour=(150, 30, 30), ground=painted(grey, SHAPE, seed))

    (red, pixels), (unseen, other) = photo(0), photo(1)
    model = core.train(core.Dataset((core.photo_from(pixels, [annotation(ring, "infected") for ring in red]),)))
    found = core.detect(model, other)
    assert len(found) == len(unseen) and overlaps(unseen, found).min() > 0.6
    assert not any("look-alikes" in note for note in model.notes)


def test_given_outlines_replace_the_guessed_ones():
    """The labeller counts a rim of two pixels that does not show, and that only the outlines can tell of."""
    true = small_discs(0)[::3]
    wide = [disc(ring.mean(), abs(ring[0] - ring.mean()) + 2) for ring in true]
    data = core.Dataset((core.photo_from(painted(true, SHAPE), [annotation(ring, "cell", True) for ring in wide]),))
    model = core.train(data)
    assert np.median(overlaps(wide, core.detect(model, painted(true, SHAPE, 1)))) > 0.85


def test_the_bundled_worms_are_found_from_boxes_alone():
    photos = core.load_sample("worms").photos
    training, test = ([photo for photo in photos if photo.split == split] for split in ("train", "test"))
    assert not any(item.polygons for photo in training for item in photo.objects)
    model = core.train(core.Dataset(tuple(training)))
    figures = core.evaluate(test, core.detect_photos(model, test, keep_weak=True), model.labels).summary()["mean"]
    assert figures["mask_ap"] > 0.85 and figures["count_error"] < 0.15


def test_large_objects_are_measured_on_the_photos_own_pixels():
    def photo(seed):
        rng = np.random.default_rng(seed)
        true = [disc(200 + 200j + 400 * complex(x, y), rng.uniform(110, 150)) for x in range(4) for y in range(3)]
        y, x = np.indices((1200, 1600), np.float32)
        depth = np.max(
            [abs(ring[0] - ring.mean()) - np.hypot(x - ring.mean().real, y - ring.mean().imag) for ring in true], axis=0
        )
        return true, np.rint(200 - 130 * (depth + 0.5).clip(0, 1)).astype(np.uint8)

    (boxed, pixels), (true, unseen) = photo(0), photo(1)
    model = core.train(core.Dataset((core.photo_from(pixels, [annotation(ring, "disc") for ring in boxed]),)))
    found = found_rings(core.detect(model, unseen))
    assert np.sort(abs(signed_areas(found))) == pytest.approx(np.sort(signed_areas(np.array(true))), rel=0.01)
