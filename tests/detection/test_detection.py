import numpy as np
import pytest
from scipy.signal import correlate

from core.contours.edges import EdgeSettings
from core.contours.pas import dissimilarity
from core.contours.segments import SegmentSettings
from core.data.images import load_photo
from core.detection.lessons import pasted_lessons
from core.detection.scene import Scene
from core.detection.sliding import pack_taps, slide
from core.detection.suppression import merge, strongest
from core.detection.voting import VoteSpace
from core.geometry.boxes import iou, sizes
from core.pipeline.stages import Stages


@pytest.fixture(scope="module")
def teapots(sample_train):
    return Stages(sample_train, "teapot")


def test_sliding_agrees_with_scipys_correlation():
    rng = np.random.default_rng(0)
    cells, pair = rng.normal(size=(3, 12, 15)).astype(np.float32), rng.normal(size=(2, 3, 5, 3))
    expected = np.array([correlate(cells, one.transpose(2, 0, 1), "valid")[0] for one in pair])
    peaks = slide(cells, *pack_taps(pair), (3, 5))
    x, y = peaks[:, :2].round().astype(int).T
    assert peaks[:, 2] == pytest.approx(expected[peaks[:, 3].astype(int), y, x], abs=1e-4)
    assert peaks[:, 2].max() == pytest.approx(expected.max(), abs=1e-4)
    assert not len(slide(cells[:, :2].copy(), *pack_taps(pair), (3, 5)))


def test_suppression_keeps_one_box_an_object():
    boxes = np.array([[0, 0, 10, 10], [1, 0, 11, 10], [12, 0, 22, 10], [2, 2, 5, 5.0]])
    scores = np.array([1, 1, 3, 0.5])
    assert strongest(boxes, scores, 0.5, 9).tolist() == [2, 0, 3]
    kept, merged = merge(boxes, scores, 4)
    assert kept.tolist() == [2, 0] and merged[1] == pytest.approx([0.5, 0, 10.5, 10])


def test_boxes_that_the_screen_dropped_have_no_say():
    boxes = np.array([[0, 0, 10, 10], [1, 0, 11, 10], [12, 0, 22, 10.0]])
    kept, merged = merge(boxes, np.array([np.nan, 1, np.nan]), 4)
    assert kept.tolist() == [1] and merged[0] == pytest.approx(boxes[1])


def test_the_screen_keeps_the_objects_and_drops_most_of_the_rest(teapots, sample_test):
    detector, kept, found = teapots.detector(), [], []
    for photo in sample_test.photos:
        scene = Scene(load_photo(photo))
        proposals = detector.proposer.propose(scene)
        passed = ~np.isnan(detector.verifier.margins(scene, proposals, ()))
        kept.append(passed.mean())
        found += [overlaps.max() > 0.5 for overlaps in iou(photo.boxes("teapot"), proposals.boxes[passed])]
    assert np.mean(kept) < 0.6 and found and all(found)


@pytest.mark.parametrize("mirrored", [False, True])
def test_aligning_brings_a_loose_box_nearer_the_truth(teapots, sample_test, mirrored):
    detector, rng, before, after = teapots.detector(), np.random.default_rng(0), [], []
    for photo in sample_test.photos:
        pixels, boxes = load_photo(photo), photo.boxes("teapot")
        if mirrored:
            pixels, boxes = pixels[:, ::-1].copy(), boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [photo.width, 0] * 2
        scene = Scene(pixels)
        proposals = detector.proposer.propose(scene)
        for box in boxes:
            flip = proposals.flips[(iou(box[None], proposals.boxes)[0] > 0.5).argmax()]
            loose = box + rng.choice([-0.06, 0.06], 4) * np.tile(sizes(box), 2)
            before.append(iou(box[None], loose[None]))
            after.append(iou(box[None], detector.aligner.aligned(scene, loose, flip, 0)[None]))
    assert np.mean(after) > np.mean(before) + 0.05


def test_pasted_objects_keep_their_pixels_and_lose_their_surroundings(teapots):
    windows, regions, photos = teapots.windows(), teapots.regions(), teapots.material.photos
    lessons = pasted_lessons(
        teapots.examples(), windows, regions, lambda i: Scene(load_photo(photos[i])), len(photos),
        np.random.default_rng(0),
    )  # fmt: skip
    same = (lessons[0].picture().pixels == windows.pixels[0]).all(axis=2)
    assert same[regions.masks[0]].all() and same[~regions.masks[0]].mean() < 0.05
    assert all(lesson.grades > 0 for lesson in lessons)


def test_pas_are_found_at_their_place_in_a_photo_of_any_size(sample_test):
    pixels = load_photo(sample_test.photos[0])
    (small, pixel), (large, larger) = (
        Scene(pixels, size).pas(EdgeSettings(), SegmentSettings()) for size in ((480, 360), (4800, 3600))
    )
    assert larger == pytest.approx(10 * pixel)
    assert dissimilarity(small.descriptors, large.descriptors).min(axis=1).mean() < 0.05


def test_part_votes_alone_point_at_the_objects_both_ways_round(teapots, sample_test):
    voter, hits = teapots.voter(), []
    for photo in sample_test.photos:
        for box in photo.boxes("teapot"):
            peaks = VoteSpace(voter, Scene(load_photo(photo)), 0.15).peaks()
            hits.append(iou(box[None], peaks[np.argsort(-peaks[:, 4])[:25], :4]).max() > 0.5)
    assert np.mean(hits) > 0.7
