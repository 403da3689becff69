import cv2
import numpy as np
import pytest

from core.geometry.polylines import fill_rings, signed_area
from core.segmentation.boundary import refine_rings

TURN = np.linspace(0, 2 * np.pi, 400, endpoint=False)


def ring(radii, centre):
    return centre + np.reshape(radii, (-1, 1)) * np.column_stack([np.cos(TURN), np.sin(TURN)])


def drawn(rings, side, noise=3):
    """Each pixel's colour follows the share of it that the rings cover."""
    fine = fill_rings([4 * one for one in rings], 4 * side, 4 * side).astype(np.float32)
    cover = cv2.resize(fine, (side, side), interpolation=cv2.INTER_AREA)[..., None]
    colours = cover * [200, 90, 60] + (1 - cover) * [70, 130, 110]
    return (colours + np.random.default_rng(0).normal(0, noise, colours.shape)).round().astype(np.uint8)


@pytest.mark.parametrize(("radius", "off", "reach"), [(15.3, 1.2, 2), (60.4, -2, 3), (200.7, 7, 12)])
@pytest.mark.parametrize("way", [1, -1])
def test_a_disc_is_found_to_a_fraction_of_a_pixel(radius, off, reach, way):
    centre = radius + np.array([20.3, 19.6])
    pixels = drawn([ring(radius, centre)], int(2 * radius) + 40)
    (refined,) = refine_rings([ring(radius + off, centre)[::way]], pixels, reach)
    errors = np.linalg.norm(refined - centre, axis=1) - radius
    assert abs(errors.mean()) < 0.08 and abs(errors).max() < 0.3
    assert np.linalg.norm(refined - ring(radius, centre)[::way], axis=1).max() < 0.5


def test_teeth_and_a_hole_are_followed():
    radii = 200 + 5 * np.sin(30 * TURN)
    pixels = drawn([ring(radii, 220), ring(50, 220)], 440)[..., 0]
    outer, hole = refine_rings([ring(200, 220), ring(54, 220)], pixels, 12)
    assert abs(np.linalg.norm(outer - 220, axis=1) - radii).mean() < 0.8
    assert signed_area(hole) == pytest.approx(np.pi * 50**2, rel=0.01)


def test_a_ring_with_no_edge_near_it_stays():
    start = ring(30, 50)
    assert refine_rings([start], drawn([], 100, noise=0), 8)[0] == pytest.approx(start)
    assert abs(refine_rings([start], drawn([], 100), 8)[0] - start).mean() < 0.3


@pytest.mark.parametrize("start", [np.zeros((5, 2)), np.zeros((1, 2)), ring(90, 2)])
def test_degenerate_rings_and_photos_give_points_in_the_photo(start):
    (refined,) = refine_rings([start], np.zeros((1, 3), np.uint8), 5)
    assert refined.shape == start.shape and (refined >= 0).all() and (refined <= [3, 1]).all()
