import numpy as np
import pytest
from scipy.signal import correlate

from core.contours.edges import EdgeSettings
from core.contours.pas import dissimilarity
from core.contours.segments import SegmentSettings
from core.data.images import load_photo
from core.detection.scene import Scene
from core.detection.sliding import pack_taps, slide
from core.detection.suppression import merge, strongest
from core.detection.voting import VoteSpace
from core.geometry.boxes import iou
from core.pipeline.stages import Stages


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


def test_pas_are_found_at_their_place_in_a_photo_of_any_size(sample_test):
    pixels = load_photo(sample_test.photos[0])
    (small, pixel), (large, larger) = (
        Scene(pixels, size).pas(EdgeSettings(), SegmentSettings()) for size in ((480, 360), (4800, 3600))
    )
    assert larger == pytest.approx(10 * pixel)
    assert dissimilarity(small.descriptors, large.descriptors).min(axis=1).mean() < 0.05


def test_part_votes_alone_point_at_the_objects_both_ways_round(sample_train, sample_test):
    voter, hits = Stages(sample_train, "teapot").voter(), []
    for photo in sample_test.photos:
        for box in photo.boxes("teapot"):
            peaks = VoteSpace(voter, Scene(load_photo(photo)), 0.15).peaks()
            hits.append(iou(box[None], peaks[np.argsort(-peaks[:, 4])[:25], :4]).max() > 0.5)
    assert np.mean(hits) > 0.7
