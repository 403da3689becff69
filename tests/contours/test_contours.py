import cv2
import numpy as np
import pytest

from core.contours.codebook import CodebookSettings, learn_codebook
from core.contours.edges import Edges, EdgeSettings, find_edges
from core.contours.gradients import HALF, gradient_cells, mirrored, upended
from core.contours.pas import dissimilarity, find_pas, pas_sketch
from core.contours.segments import Segments, SegmentSettings, find_segments

TRIANGLE = np.array([[20, 100], [110, 90], [60, 15]])


def drawn(inside=(220, 60, 60), outside=(40, 40, 40)):
    return cv2.fillPoly(np.full((128, 128, 3), outside, np.uint8), [TRIANGLE], inside, cv2.LINE_AA)


def distances_to_triangle(points):
    return np.array([abs(cv2.pointPolygonTest(TRIANGLE, tuple(map(float, point)), True)) for point in points])


def pair(corner=(0, 0), scale=1.0):
    points = np.array([[0, 10], [0, 0], [20, 0]], np.float32) * scale + corner
    return find_pas(Segments(points, np.array([[0, 1], [1, 2]]), np.ones(2), np.array([[0, 1]])))


def test_a_border_of_hue_alone_is_an_edge():
    red, green = (200, 80, 80), (40, 136, 40)
    rows, columns = np.nonzero(find_edges(drawn(red, green), EdgeSettings()).strength)
    assert len(rows) > 200 and distances_to_triangle(zip(columns, rows, strict=True)).max() < 3
    assert find_edges(drawn(red, green), EdgeSettings(colour=0)).strength.sum() < 30


def test_texture_is_suppressed_and_the_outline_kept():
    noisy = (drawn() + np.random.default_rng(0).normal(0, 22, (128, 128, 1))).clip(0, 255).astype(np.uint8)
    counts = {}
    for texture in (0, 0.9):
        rows, columns = np.nonzero(find_edges(noisy, EdgeSettings(texture=texture)).strength)
        on = distances_to_triangle(zip(columns, rows, strict=True)) < 2.5
        counts[texture] = on.sum(), (~on).sum()
    assert counts[0.9][0] > 200 and counts[0.9][1] < counts[0][1] / 2


def test_a_triangle_is_three_long_linked_segments():
    segments = find_segments(find_edges(drawn(), EdgeSettings()), SegmentSettings(tolerance=2.5))
    lengths = np.linalg.norm(segments.ends[:, 1] - segments.ends[:, 0], axis=1)
    assert 3 <= len(lengths) <= 4 and lengths.sum() == pytest.approx(cv2.arcLength(TRIANGLE, True), rel=0.06)
    assert len(segments.links) >= len(lengths)


@pytest.mark.parametrize(("gap", "lengths"), [(2, [39]), (1, [19, 17])])
def test_a_gap_is_bridged_up_to_the_setting(gap, lengths):
    strength = np.zeros((9, 50), np.float32)
    strength[4, 5:25] = strength[4, 27:45] = 1
    ends = find_segments(Edges(strength, np.zeros_like(strength)), SegmentSettings(gap=gap)).ends
    assert abs(ends[:, 1, 0] - ends[:, 0, 0]).tolist() == lengths


def test_a_blank_image_has_no_pas():
    edges = find_edges(np.full((40, 40, 3), 9, np.uint8), EdgeSettings())
    assert not len(find_pas(find_segments(edges, SegmentSettings())).pairs)


def test_the_descriptor_is_the_papers_and_ignores_place_and_size():
    scale = np.hypot(10, 5)
    expected = [10 / scale, -5 / scale, np.pi / 2, 0, 10 / scale, 20 / scale]
    for pas in (pair(), pair((30, -7), 3)):
        assert pas.descriptors[0] == pytest.approx(expected, abs=1e-5)
    assert pair().locations[0] == pytest.approx([5, 2.5])
    ends = pas_sketch(pair().descriptors)[0] * scale + [5, 2.5]
    assert ends == pytest.approx(np.array([[[0, 0], [0, 10]], [[0, 0], [20, 0]]]), abs=1e-4)


def test_dissimilarity_by_hand():
    a, b = np.array([[1, 0, 0.1, 1, 1, 2.0]]), np.array([[0, 1, np.pi - 0.1, 1.5, 2, 2.0]])
    assert dissimilarity(a, b)[0, 0] == pytest.approx(4 * 2**0.5 + 2 * (0.2 + 0.5) + np.log(2))


def test_the_codebook_finds_planted_types_and_uses_members_as_medoids():
    rng = np.random.default_rng(0)
    planted = np.array(
        [[1, 0, 0.3, 0.3, 1, 1], [0, 1, 1.5, 1.5, 1, 1], [1, 0, 1.5, 2.5, 2, 0.5], [0, 1, 0.3, 2.8, 2, 2]]
    )
    descriptors = (np.repeat(planted, 50, axis=0) + rng.normal(0, 0.02, (200, 6))).astype(np.float32)
    codebook = learn_codebook(descriptors, np.ones(200), CodebookSettings(types=4), rng=rng)
    assert codebook.counts.tolist() == [50] * 4
    assert dissimilarity(planted, codebook.types).min(axis=1).max() < 0.3
    assert dissimilarity(codebook.types, descriptors).min(axis=1).max() < 1e-6


@pytest.mark.parametrize("direction", range(HALF))
def test_stripes_fill_the_bin_of_their_direction(direction):
    y, x = np.mgrid[:48, :48]
    angle = np.pi * direction / HALF
    stripes = (128 + 100 * np.sin(0.4 * (x * np.cos(angle) + y * np.sin(angle)))).astype(np.uint8)
    assert gradient_cells(np.dstack([stripes] * 3), 8)[2:4, 2:4, :HALF].sum(axis=(0, 1)).argmax() == direction


def test_turning_cells_equals_turning_pixels():
    pixels = np.random.default_rng(0).integers(0, 255, (36, 48, 3), np.uint8)
    assert mirrored(gradient_cells(pixels, 6)) == pytest.approx(gradient_cells(pixels[:, ::-1], 6), abs=1e-3)
    assert upended(gradient_cells(pixels, 6)) == pytest.approx(gradient_cells(pixels[::-1, ::-1], 6), abs=1e-3)
