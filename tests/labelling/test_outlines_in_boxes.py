from dataclasses import replace

import numpy as np
import pytest

from core.data.dataset import Annotation, Dataset
from core.data.edits import Edit, apply_edits, drawn_box
from core.data.found import Found
from core.data.images import photo_from
from core.data.packing import packed, unpacked
from core.geometry.boxes import bounding
from core.labelling.outlining import Question, answer
from core.neural.weights import SAM
from tests.labelling.making import DISC, DOT, HOLE, TAB, agreement, badge, circle, mask

PHOTO = photo_from(badge())
BOX = np.array([48.0, 48, 232, 192])


def clicked(rings, x, y, box=BOX, **how):
    return answer(Question(PHOTO, "badge", box, rings, [np.array([x, y], float)]), **how)


def points(*rings):
    return {tuple(point) for ring in rings for point in ring}


@pytest.mark.parametrize("scale", [0.25, 1, 5])
def test_a_box_is_outlined_at_any_size(scale):
    rings = answer(Question(photo_from(badge(scale)), "badge", np.array([47.0, 47, 192, 193]) * scale))
    assert agreement([ring / scale for ring in rings], mask(DISC)) > 0.93


@pytest.mark.parametrize("box", [(0, 0, 320, 240), (0, 0, 1, 1), (300, 0, 301, 240), (250, 180, 320, 240)])
def test_a_box_that_fills_the_photo_or_holds_nothing_is_still_answered_within_the_photo(box):
    box = np.array(box, float)
    rings = clicked(answer(Question(PHOTO, "badge", box)), *(box[:2] + box[2:]) / 2, box)
    assert (bounding(np.vstack(rings)) >= 0).all() and (np.vstack(rings) <= (320, 240)).all()


def test_a_click_adds_a_part_and_another_takes_it_away_and_the_rest_stays_exactly():
    added = clicked((DISC, HOLE, DOT), 210, 120)
    assert agreement(added, mask(DISC, HOLE, DOT) | mask(TAB)) > 0.985
    removed = clicked(added, 210, 120)
    assert agreement(removed, mask(DISC, HOLE, DOT)) > 0.985
    for rings in (added, removed):
        assert len(rings) == 3 and points(DISC[DISC[:, 0] < 170], HOLE, DOT) <= points(*rings)


def test_clicks_open_and_fill_a_hole_and_add_and_remove_a_piece():
    assert agreement(clicked((DISC,), 95, 120), mask(DISC, HOLE)) > 0.99
    assert points(*clicked((DISC, HOLE), 95, 120)) == points(DISC)
    assert agreement(clicked((DISC,), 215, 65), mask(DISC, DOT)) > 0.99
    assert points(*clicked((DISC, DOT), 215, 65)) == points(DISC)


def test_a_click_beyond_the_box_reaches_there_and_a_crossed_outline_can_be_mended():
    assert mask(*clicked((DISC,), 210, 120, bounding(DISC)))[110:130, 195:225].all()
    bow = np.array([[50, 50], [190, 190], [190, 50], [50, 190]], float)
    assert (mask(*clicked((bow,), 210, 120)) >= mask(bow)).all()


def test_the_models_detection_outlines_a_box_that_it_fills():
    found = [Found("badge", (0, 0, 1, 1), guess=(ring,)) for ring in (DOT, circle(120, 120, 68))]
    assert answer(Question(PHOTO, "badge", bounding(DISC)), None, found) == found[1].guess
    assert answer(Question(PHOTO, "other", bounding(DISC)), None, found)[0] is not found[1].guess[0]


@pytest.mark.skipif(not SAM.at_hand(), reason="SAM is not installed")
def test_sam_answers_the_box_and_the_clicks():
    rings = answer(Question(PHOTO, "badge", bounding(DISC)), neural=True)
    assert max(agreement(rings, mask(DISC, HOLE)), agreement(rings, mask(DISC))) > 0.96
    added = clicked((DISC, HOLE), 210, 120, neural=True)
    assert agreement(added, mask(DISC, HOLE) | mask(TAB)) > 0.97 and points(HOLE) <= points(*added)


def test_of_two_changes_to_one_outline_the_second_is_refused_and_other_changes_leave_it_exact():
    item = Annotation("badge", tuple(BOX), (DISC + 1 / 3,))
    seen = drawn_box("badge", BOX, packed(item.polygons), False)
    np.testing.assert_allclose(unpacked(packed([DISC, HOLE]))[1], HOLE)
    dataset = Dataset((replace(PHOTO, objects=(item,)),))
    guess, first, second = (
        Edit("image", seen, replace(seen, **fields))
        for fields in ({"guess": (DOT,)}, {"polygons": (DISC, HOLE)}, {"polygons": (HOLE,)})
    )
    assert apply_edits(dataset, [guess])[0].photos[0].objects[0].polygons is item.polygons
    dataset, refused = apply_edits(dataset, [first, first, second, guess])
    assert refused == [second] and dataset.photos[0].objects[0].polygons is first.after.polygons
