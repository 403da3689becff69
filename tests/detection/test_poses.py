import numpy as np
import pytest

from core.data.crops import ImagePyramid
from core.geometry.poses import Poses

BOX = np.array([10.0, 20, 50, 40])


def test_a_quarter_turn_is_clockwise_on_screen_and_a_flip_comes_first():
    right = np.array([[0.5, 0]])
    assert Poses.of(BOX, False, np.pi / 2).to_photo(right)[0] == pytest.approx([30, 50])
    assert Poses.of(BOX, True, np.pi / 2).to_photo(right)[0] == pytest.approx([30, 10])
    assert Poses.of(BOX, False, np.pi / 2).extents == pytest.approx([20, 10, 40, 50])


def test_many_poses_map_as_each_does_and_back():
    rng = np.random.default_rng(0)
    poses, points = Poses(BOX + rng.random((5, 4)), rng.random(5) < 0.5, rng.normal(size=5)), rng.normal(size=(7, 2))
    placed = poses.to_photo(points)
    assert placed == pytest.approx(np.array([pose.to_photo(points) for pose in poses]))
    assert poses.from_photo(placed) == pytest.approx(np.broadcast_to(points, (5, 7, 2)))


def test_a_warp_by_whole_pixels_agrees_with_numpy():
    pixels = np.random.default_rng(0).integers(0, 255, (60, 60, 3), np.uint8)
    poses = Poses(np.tile(BOX, (3, 1)), np.array([False, True, False]), np.array([0, 0, np.pi / 2]))
    expected = pixels[20:40, 10:50], pixels[20:40, 10:50][:, ::-1], np.rot90(pixels[10:50, 20:40])
    assert (ImagePyramid(pixels).warp(poses, (40, 20)) == expected).all()
