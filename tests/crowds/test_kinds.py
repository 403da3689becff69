"""Objects with holes, with a head, and of rival classes."""

import numpy as np
import pytest

import core
from core.crowds.rings import signed_areas
from core.crowds.rivals import contested
from core.geometry.polylines import closed_up, signed_area
from tests.crowds.drawing import annotation, disc, found_rings, painted

SHAPE = 240, 320


def centres(seed):
    jitter = np.random.default_rng(seed).uniform(-6, 6, (12, 2)) @ [1, 1j]
    return (40 + 40j + 80 * (np.arange(4) + 1j * np.arange(3)[:, None])).ravel() + jitter


def learnt(rings, pixels):
    return core.train(core.Dataset((core.photo_from(pixels, [annotation(ring, "part") for ring in rings]),)))


@pytest.mark.parametrize("colour, holes", [((200, 200, 200), 1), ((200, 40, 40), 0)])
def test_a_washer_keeps_its_hole_and_a_spot_of_another_colour_is_none(colour, holes):
    def washers(seed):
        outer, inner = ([disc(centre, radius) for centre in centres(seed)] for radius in (24, 10))
        return outer, painted(inner, SHAPE, colour=colour, ground=painted(outer, SHAPE, seed))

    found = core.detect(learnt(*washers(0)), washers(1)[1])
    assert [len(outline) for outline in found.outlines] == [1 + holes] * 12
    assert found.masks.sum(axis=(1, 2)) == pytest.approx(np.pi * (24**2 - holes * 10**2), rel=0.08)
    for hole in (curve for outline in found.outlines for curve in outline[1:]):
        assert abs(signed_area(hole)) == pytest.approx(np.pi * 10**2, rel=0.1)


def test_colour_tells_head_from_tail_where_the_outline_cannot():
    def grains(seed):
        turns = np.exp(2j * np.pi * np.random.default_rng(seed).random(12))
        ellipse = 28 * disc(0, 1).real + 11j * disc(0, 1).imag
        rings, eyes = centres(seed)[:, None] + turns[:, None] * ellipse, centres(seed) + 15 * turns
        ground = painted(rings, SHAPE, seed)
        return rings, painted([disc(eye, 7) for eye in eyes], SHAPE, colour=(130, 60, 20), ground=ground), eyes

    _, pixels, eyes = grains(1)
    found = found_rings(core.detect(learnt(*grains(0)[:2]), pixels))
    assert len(found) == 12 and (signed_areas(found) > 0).all()
    assert len(set(abs(found[:, :1] - eyes).min(axis=1) < 20)) == 1


def claims(*rows):
    labels, rings, odds = zip(*rows, strict=True)
    outlines = tuple((closed_up(np.c_[ring.real, ring.imag]),) for ring in rings)
    boxes = np.array([[*outline[0].min(axis=0), *outline[0].max(axis=0)] for outline in outlines])
    odds = np.array(odds, float)
    return core.Detections(labels, boxes, 1 / (1 + np.exp(-odds)), outlines, terms={"verifier": odds}, size=(200, 200))


def test_of_two_classes_on_one_object_the_likelier_is_kept():
    rivals = {"live": ["dead"], "dead": ["live"]}
    found = claims(("live", disc(50 + 50j, 20), 3), ("dead", disc(51 + 50j, 20), 2), ("dead", disc(88 + 50j, 20), 1))
    kept = contested(found, rivals)
    assert kept.labels == ("live", "dead", "dead") and np.array_equal(kept.scores[:2], found.scores[[0, 2]])
    assert kept.scores[2] == pytest.approx(np.exp(2) / (1 + np.exp(2) + np.exp(3)))
    assert not len(contested(found[:0], rivals))


def test_a_class_that_lies_within_another_is_no_rival():
    found = claims(("cell", disc(50 + 50j, 30), 3), ("nucleus", disc(50 + 50j, 20), 2))
    assert np.array_equal(contested(found, {"cell": ["nucleus"], "nucleus": []}).scores, found.scores)
