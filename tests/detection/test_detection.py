import cv2
import numpy as np
import pytest
from scipy.ndimage import maximum_filter
from scipy.signal import correlate

from core.contours.edges import EdgeSettings
from core.contours.gradients import gradient_cells
from core.contours.pas import dissimilarity
from core.contours.segments import SegmentSettings
from core.data.images import load_photo
from core.detection.context import ImageCache, ImageContext
from core.detection.nms import BoxVoting, nms
from core.detection.samples import pasted_samples
from core.detection.sliding import HogPyramid, framed_words, packed_pair, slide
from core.detection.voting import VoteSpace
from core.features.batch import Batch
from core.features.crops import geodesic_map
from core.geometry.boxes import bounding, centres, iou, sizes
from core.geometry.poses import Poses
from core.pipeline.stages import Stages


@pytest.fixture(scope="module")
def teapots(sample_train):
    return Stages(sample_train, "teapot")


def test_sliding_agrees_with_scipys_correlation():
    rng = np.random.default_rng(0)
    sizes = (2, 9), (12, 75), (9, 7)
    levels = [gradient_cells(rng.integers(0, 255, (4 * h, 4 * w, 3), np.uint8), 4) for h, w in sizes]
    pair = rng.normal(size=(2, 3, 5, 17))
    peaks = slide(HogPyramid.of([(framed_words(level, 0), np.ones(2)) for level in levels]), *packed_pair(pair), 0.5)
    assert set(peaks[:, 4]) == {1, 2}  # the first level is smaller than the template
    for level in (1, 2):
        expected = np.array([correlate(levels[level], one, "valid")[..., 0] for one in pair]) + 0.5
        x, y, scores, flips, _ = peaks[peaks[:, 4] == level].T
        places = tuple(np.round([flips, y, x]).astype(int))
        assert scores == pytest.approx(expected[places], abs=0.02)
        highest = maximum_filter(expected, footprint=[[[0, 1, 0], [1, 1, 1], [0, 1, 0]]], mode="nearest")
        clear = (expected == highest) & (expected == expected.max(axis=0))
        assert len(set(zip(*places, strict=True)) ^ set(zip(*np.nonzero(clear), strict=True))) <= 2  # ties by rounding


def test_suppression_keeps_one_box_an_object():
    boxes = np.array([[0, 0, 10, 10], [1, 0, 11, 10], [12, 0, 22, 10], [2, 2, 5, 5.0]])
    scores = np.array([1, 1, 3, 0.5])
    assert nms(boxes, scores, 0.5, 9).tolist() == [2, 0, 3]
    kept = BoxVoting().kept(boxes, scores)
    assert kept.tolist() == [2, 0] and BoxVoting().means(boxes, scores, kept, boxes)[1].tolist() == [0.5, 0, 10.5, 10]


def test_a_loose_box_round_a_better_one_is_dropped(teapots):
    boxes, scores = np.array([[10, 10, 20, 20], [0, 0, 30, 30], [17, 0, 47, 30.0]]), np.array([3.0, 2, 1])
    assert teapots.scoring().box_voting.kept(boxes, scores).tolist() == [0, 2]
    assert BoxVoting().kept(boxes, scores).tolist() == [0, 1, 2]  # as models of format 1 do


def test_the_geodesic_map_fills_a_closed_outline_and_not_an_open_one():
    crops = np.full((2, 80, 80, 3), 200, np.uint8)
    crops[:, 16:64, 16:64] = 0
    crops[:, 20:60, 20:60] = crops[1, 36:44, 50:] = 200
    closed, opened = geodesic_map(Batch(crops, 80, np.ones((2, 20, 20)))).reshape(2, 10, 10)
    assert closed[3:7, 3:7].min() > 1 and not closed[:2].any() and not opened[3:7, 3:7].any()


def test_a_full_image_cache_keeps_what_the_next_class_needs_and_takes_the_rest(sample_train, monkeypatch):
    monkeypatch.setattr("core.detection.context._KEPT_PIXELS", 400_000)
    cache, (own, shared, later) = ImageCache(), sample_train.photos[:3]
    _, kept = cache.open(own, 100), cache.open(shared, 100)
    assert cache.open(later, 100) is not cache.open(later, 100)
    cache.make_room([shared, later])
    assert cache.open(shared, 100) is kept and cache.open(later, 100) is cache.open(later, 100)


def test_boxes_that_the_prefilter_dropped_have_no_weight():
    boxes = np.array([[0, 0, 10, 10], [1, 0, 11, 10], [12, 0, 22, 10.0]])
    scores = np.array([np.nan, 1, np.nan])
    kept = BoxVoting().kept(boxes, scores)
    assert kept.tolist() == [1] and (BoxVoting().means(boxes, scores, kept, boxes) == boxes[1]).all()


def test_the_prefilter_keeps_the_objects_and_drops_most_of_the_rest(teapots, sample_test):
    detector, kept, found = teapots.detector(), [], []
    for photo in sample_test.photos:
        image = ImageContext(load_photo(photo))
        proposals = detector.proposer.propose(image)
        passed = ~np.isnan(detector.verifier.margins(image, proposals))
        kept.append(passed.mean())
        found += [overlaps.max() > 0.5 for overlaps in iou(photo.boxes("teapot"), proposals.poses.boxes[passed])]
    assert np.mean(kept) < 0.6 and found and all(found)


@pytest.mark.parametrize("mirrored", [False, True])
def test_box_regression_brings_a_loose_box_nearer_the_truth(teapots, sample_test, mirrored):
    detector, rng, before, after = teapots.detector(), np.random.default_rng(0), [], []
    for photo in sample_test.photos:
        pixels, boxes = load_photo(photo), photo.boxes("teapot")
        if mirrored:
            pixels, boxes = pixels[:, ::-1].copy(), boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [photo.width, 0] * 2
        image = ImageContext(pixels)
        proposals = detector.proposer.propose(image)
        for box in boxes:
            flip = proposals.poses.flips[(iou(box[None], proposals.poses.boxes)[0] > 0.5).argmax()]
            loose = box + rng.choice([-0.06, 0.06], 4) * np.tile(sizes(box), 2)
            before.append(iou(box[None], loose[None]))
            after.append(iou(box[None], detector.box_regressor.regress(image, Poses.of(loose, flip)).boxes[None]))
    assert np.mean(after) > np.mean(before) + 0.05


def changed_teapots(teapots, sample_test, change):
    """For each teapot, the best detection near it after `change`, which maps its box to a warp and a photo size."""
    detector = teapots.detector()
    for photo in sample_test.photos:
        for item in (item for item in photo.objects if item.label == "teapot"):
            warp, size = change(np.array(item.box), photo)
            image = ImageContext(cv2.warpAffine(load_photo(photo), warp, size, borderMode=cv2.BORDER_REPLICATE))
            ring = (item.polygons[0] @ warp[:, :2].T + warp[:, 2]).clip(0, size)
            found = detector.find(image, keep_weak=True, outlines=True)
            overlaps = iou(bounding(ring)[None], found.boxes)[0]
            points = np.concatenate([found.boxes.reshape(-1, 2), *(outline[0] for outline in found.outlines)])
            assert (points >= 0).all() and (points <= size).all()
            best = overlaps.argmax()
            gaps = np.linalg.norm(found.outlines[best][0][:, None] - resampled(ring), axis=2).min(axis=1)
            yield overlaps[best], found.scores[best], np.median(gaps) / np.hypot(*sizes(bounding(ring)))


def resampled(ring):
    return np.concatenate([ring + share * (np.roll(ring, 1, axis=0) - ring) for share in np.arange(0, 1, 0.1)])


def cut_off(box, photo):
    return np.eye(2, 3), (int(box[2] - 0.3 * sizes(box)[0]), photo.height)


def tilted(box, photo):
    return cv2.getRotationMatrix2D(centres(box), 25 if box[0] < 150 else -25, 1), (photo.width, photo.height)


@pytest.mark.parametrize("change", [cut_off, tilted])
def test_cut_off_and_tilted_objects_are_found_and_outlined_inside_the_photo(teapots, sample_test, change):
    overlaps, scores, gaps = np.array(list(changed_teapots(teapots, sample_test, change))).T
    assert np.median(overlaps) > 0.86 and np.median(scores) > 0.25 and np.median(gaps) < 0.01


def test_pasted_objects_keep_their_pixels_and_lose_their_surroundings(teapots):
    windows, regions, photos = teapots.windows(), teapots.regions(), teapots.training.photos
    samples = pasted_samples(
        teapots.examples(), windows, regions, lambda i: ImageContext(load_photo(photos[i])), len(photos),
        np.random.default_rng(0),
    )  # fmt: skip
    same = (samples[0].image().pixels == windows.pixels[0]).all(axis=2)
    assert same[regions.masks[0]].all() and same[~regions.masks[0]].mean() < 0.05
    assert all(item.soft_labels > 0 for item in samples)


def test_pas_are_found_at_their_place_in_a_photo_of_any_size(sample_test):
    pixels = load_photo(sample_test.photos[0])
    (small, pixel), (large, larger) = (
        ImageContext(pixels, size).pas(EdgeSettings(), SegmentSettings()) for size in ((480, 360), (4800, 3600))
    )
    assert larger == pytest.approx(10 * pixel)
    assert dissimilarity(small.descriptors, large.descriptors).min(axis=1).mean() < 0.05


def test_part_votes_alone_point_at_the_objects_both_ways_round(teapots, sample_test):
    voter, hits = teapots.voter(), []
    for photo in sample_test.photos:
        for box in photo.boxes("teapot"):
            poses, scores = VoteSpace(voter, ImageContext(load_photo(photo)), 0.15).peaks()
            hits.append(iou(box[None], poses.boxes[np.argsort(-scores)[:25]]).max() > 0.5)
    assert np.mean(hits) > 0.7
