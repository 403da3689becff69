import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path

from core.crowds.correspondence import learn_numbering
from core.crowds.fitting import fit_rings
from core.crowds.heads import head_first, learn_head
from core.crowds.prior import learn_prior
from core.crowds.rings import filled, mask_ious, meeting, signed_areas
from core.crowds.selection import select
from core.crowds.tiles import tiles
from core.crowds.watershed import region_rings
from core.deformation.settings import ModeSettings
from core.geometry.boxes import areas, intersections
from core.segmentation.pixel_classifier import PixelEvidence
from tests.crowds.drawing import disc, painted, spaced_worms, worm

SHAPE = 120, 140


def mask_of(ring):
    y, x = np.indices(SHAPE)
    return Path(np.c_[ring.real, ring.imag]).contains_points(np.c_[x.ravel(), y.ravel()]).reshape(SHAPE)


@given(st.integers(0, 1000))
def test_filled_rings_hold_the_pixels_that_matplotlib_finds_inside(seed):
    rng = np.random.default_rng(seed)
    rings = np.array([worm(complex(*rng.uniform(0, 130, 2)), *rng.uniform(-4, 4, 2), width=14) for _ in range(2)])
    masks, runs = list(map(mask_of, rings)), filled(rings, SHAPE)
    assert [runs.pixels(k).tolist() for k in range(2)] == [np.flatnonzero(mask).tolist() for mask in masks]
    assert runs.shared(runs, np.array([[0, 1]])) == (masks[0] & masks[1]).sum()


def test_the_boxes_that_meet_are_those_that_share_area():
    rng = np.random.default_rng(0)
    first, second = (np.hstack([at := rng.uniform(0, 200, (n, 2)), at + rng.uniform(1, 40, (n, 2))]) for n in (60, 80))
    assert sorted(meeting(first, second).tolist()) == np.argwhere(intersections(first, second) > 0).tolist()


def test_the_watershed_offers_touching_discs_both_apart_and_together():
    discs = np.array([disc(45 + 60j, 20), disc(80 + 60j, 18)])
    foreground = (mask_of(discs[0]) | mask_of(discs[1])).astype(np.float32)
    rings, whole = region_rings(PixelEvidence(foreground, 0 * foreground, 0 * foreground), 100, 20, 1e5)
    assert sorted(whole) == [False, False, True]
    assert signed_areas(rings[whole]) == pytest.approx(foreground.sum(), rel=0.01)
    assert np.sort(mask_ious(discs, rings[~whole], SHAPE)[1])[-2] > 0.92


def test_a_point_keeps_its_number_however_the_object_turns_bends_and_starts():
    rng = np.random.default_rng(0)
    true = np.array(spaced_worms(0, 4, 5))
    numbering = learn_numbering(np.array([np.roll(ring, rng.integers(100)) for ring in true]), mirror=True)
    numbered = numbering.number(np.array([np.roll(ring, rng.integers(100)) for ring in true]))[0]
    pixels = painted(true, (425, 530))
    numbered = head_first(numbered, pixels, learn_head([(numbered, pixels)], rng))
    # The drawn rings all start at one tip, and point 0 must be that tip on every worm, or the other on every worm.
    places = abs(true - numbered[:, :1]).argmin(axis=1)
    assert min(abs((places - tip + 50) % 100 - 50).max() for tip in (0, 50)) <= 4


@pytest.mark.parametrize("constraint", ["pca", "kpca"])
def test_the_model_completes_a_hidden_part(constraint):
    prior = learn_prior(np.array(spaced_worms(1, 6, 6)), ModeSettings(), True, np.random.default_rng(0))
    true = worm(70 + 60j, 0.3, 2.2)
    hidden = mask_of(disc(true[[22, 78]].mean(), 17))
    interior = (mask_of(true) | hidden).astype(np.float32)
    rings = start = prior.numbering.number(worm(70 + 63j, 0.36, 1.3)[None])[0]
    for reach in (0.9, 0.7, 0.5):
        rings = fit_rings(rings, interior, prior, constraint, reach, 4)
    before, after = (mask_ious(own, true[None], SHAPE)[1].item() for own in (start, rings))
    assert before < 0.55 and after > 0.8


def test_crossing_objects_are_both_chosen_but_not_a_double_or_a_mixture():
    crossing = [worm(70 + 60j, 0.5, 0), worm(70 + 60j, -0.5, 0)]
    rivals = [worm(71 + 60.5j, 0.5, 0.1), worm(70 + 65j, 0, 2)]
    kept = select(np.array(crossing + rivals), np.array([0.5, 0.5, 0.45, 0.3]), SHAPE)[0]
    assert kept.tolist() == [True, True, False, False]


def test_two_good_halves_beat_a_slightly_better_ranked_whole():
    halves = [disc(40 + 60j, 20), disc(82 + 60j, 20)]
    kept = select(np.array([disc(61 + 60j, 25), *halves]), np.array([0.55, 0.5, 0.5]), SHAPE)[0]
    assert kept.tolist() == [False, True, True]


@pytest.mark.parametrize(("height", "width"), [(4, 5), (700, 1000), (3333, 7001), (4, 7001)])
def test_tiles_cover_an_image_once_and_keep_their_margin(height, width):
    cores, windows = np.array(list(tiles((height, width), 640, 100))).transpose(1, 0, 2)
    assert areas(cores).sum() == height * width == intersections(cores, cores).sum()
    assert (windows[:, :2] <= (cores[:, :2] - 100).clip(0)).all()
    assert (windows[:, 2:] >= np.minimum(cores[:, 2:] + 100, [width, height])).all()
