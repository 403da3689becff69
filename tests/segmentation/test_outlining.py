"""Outlines of drawn figures, whose true masks are known. The boxes are given, so no detector is trained."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import core
from core.data.dataset import Annotation
from core.data.images import photo_from
from core.deformation.modes import fit_modes
from core.detection.context import open_image
from core.detection.holding import Hold
from core.geometry.boxes import bounding
from core.geometry.polylines import fill_rings, rings_of, signed_area
from core.geometry.poses import Poses
from core.pipeline.stages import Stages

SIDE = 160
SETTINGS = {"examples.mirror": False, "windows.size": 64, "refinement.rounds": 1, "refinement.points": 50}


def ellipse(x, y, across, down, count=80):
    turn = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([x + across * np.cos(turn), y + down * np.sin(turn)])


BODY, SPOT, DOT = ellipse(0, 10, 42, 36), ellipse(0, 10, 16, 14), ellipse(0, -44, 11, 10)
LEFT = np.vstack([BODY[20:61], [[10, -26], [10, 46]]])


def figure(seed, rings, painted=None, given=False, scale=1):
    """A photo of one object, and its true rings. `painted` are the rings that show, if they are others."""
    rng, side = np.random.default_rng(seed), SIDE * scale
    stretch, centre = rng.uniform(0.9, 1.1, 2) * scale, side / 2 + rng.uniform(-8, 8, 2)
    true, shown = ([ring * stretch + centre for ring in group] for group in (rings, painted or rings))
    fine = fill_rings([2 * ring for ring in shown], 2 * side, 2 * side).astype(np.float32)
    cover = cv2.resize(fine, (side, side), interpolation=cv2.INTER_AREA)[..., None]
    ground = cv2.resize(rng.uniform(60, 120, (6, 6, 3)), (side, side))
    pixels = cover * rng.uniform([190, 130, 20], [240, 190, 60]) + (1 - cover) * ground
    item = Annotation("thing", tuple(bounding(np.vstack(true)).tolist()), tuple(true) if given else ())
    return replace(photo_from(pixels.round().astype(np.uint8)), objects=(item,)), true


def stages_of(photos, changes={}):  # noqa: B006
    return Stages(core.Dataset(tuple(photos)), "thing", core.Settings().updated(SETTINGS | changes))


def outlined(outliner, photo, side=1000):
    return rings_of(outliner.fit(open_image(photo, side), Poses.of(photo.boxes("thing")[0])).outline)


def overlap(first, second):
    one, two = (fill_rings(rings, SIDE, SIDE) for rings in (first, second))
    return (one & two).sum() / (one | two).sum()


@pytest.fixture(scope="module")
def plain():
    return stages_of(figure(seed, [BODY])[0] for seed in range(6)).outliner()


@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize("rings", [[BODY, SPOT], [BODY, DOT]], ids=["hole", "piece"])
def test_holes_and_pieces_of_the_class_are_kept(rings, given):
    outliner = stages_of(figure(seed, rings, given=given)[0] for seed in range(6)).outliner()
    photo, true = figure(9, rings)
    found = outlined(outliner, photo)
    assert [abs(signed_area(ring)) for ring in found] == pytest.approx(list(map(signed_area, true)), rel=0.03)
    assert overlap(found, true) > 0.97


def test_a_spot_is_no_hole_where_the_class_has_none(plain):
    photo, true = figure(9, [BODY], painted=[BODY, SPOT])
    found = outlined(plain, photo)
    assert len(found) == 1 and overlap(found, true) > 0.97


def test_a_few_given_outlines_overrule_the_holes_that_boxes_suggest():
    stages = stages_of(figure(seed, [BODY], painted=[BODY, SPOT], given=seed < 2)[0] for seed in range(6))
    assert len(outlined(stages.outliner(), figure(9, [BODY], painted=[BODY, SPOT])[0])) == 1


def test_given_outlines_replace_the_guesses_and_are_chosen_first():
    photos = [figure(seed, [LEFT], painted=[BODY], given=seed in (1, 2))[0] for seed in range(7)]
    stages = stages_of(photos, {"windows.count": 3})
    windows, regions = stages.windows(), stages.regions()
    assert [bool(rings) for rings in windows.outlines] == [False, True, True]
    share = signed_area(LEFT) / np.ptp(LEFT, axis=0).prod()
    assert regions.masks[1:, windows.frame.outward < 1].mean(axis=1) == pytest.approx([share] * 2, abs=0.03)


def test_a_polygon_that_repeats_its_box_is_no_outline():
    photo = figure(0, [BODY])[0]
    corners = np.array(photo.objects[0].box)[[[0, 1], [2, 1], [2, 3], [0, 3]]]
    boxed = replace(photo, objects=(replace(photo.objects[0], polygons=(corners,)),))
    assert stages_of([boxed]).windows().outlines == ((),)


def test_a_reduced_photo_is_outlined_on_its_own_pixels(plain):
    photo, (true,) = figure(9, [ellipse(0, 10, 42, 36, 1000)], scale=6)
    (ring,) = outlined(plain, photo, side=120)
    gaps = [cv2.pointPolygonTest(true.astype(np.float32), tuple(point), True) for point in ring]
    assert len(ring) == 4 * 50 and np.abs(gaps).mean() < 0.2


def test_a_stray_stretch_is_refused_unless_it_follows_an_edge():
    shapes = [ellipse(0, 0, across, 1, 50) for across in np.linspace(1.2, 1.6, 8)]
    true, model = ellipse(0, 0, 1.4, 1, 200), fit_modes(np.array(shapes)).kpca
    spur = np.exp(-(((np.arange(200) - 50) / 10) ** 2))
    leaked = true * (1 + 0.8 * spur[:, None])
    assert abs(Hold().plausible(leaked, np.where(spur > 0.05, 0.1, 1), model) - true).max() < 0.1
    assert Hold().plausible(leaked, np.ones(200), model) == pytest.approx(leaked)


def test_exemplars_of_another_size_are_refused(plain):
    exemplars = replace(plain.appearance.exemplars, masks=plain.appearance.exemplars.masks[:, 2:])
    with pytest.raises(ValueError, match="fit together"):
        replace(plain, appearance=replace(plain.appearance, exemplars=exemplars))
