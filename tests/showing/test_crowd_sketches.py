from dataclasses import replace

import numpy as np
import pytest

from core.data.images import load_photo, photo_from
from core.figures import crowd_learning, crowd_tangles
from core.figures.crowd_canvas import Canvas
from core.figures.notebook import as_html
from core.figures.sketch import svg
from core.formats.samples import load_sample
from core.geometry.boxes import bounding, iou
from core.pipeline.detect import detect_photos
from core.pipeline.learnt_shapes import learnt_sample
from core.pipeline.model import Model
from core.pipeline.stages import Stages
from core.workspace.splits import training


@pytest.fixture(scope="module")
def worms(cache):
    return Stages(training(load_sample("worms")), "worm", cache=cache)


@pytest.fixture(scope="module")
def model(worms):
    return Model((worms.crowd_detector(),), worms.settings, 0)


@pytest.fixture(scope="module")
def well():
    return next(photo for photo in load_sample("worms").photos if photo.split == "test")


def boxes_of(strokes):
    return np.array([bounding(curve) for stroke in strokes for curve in stroke.curves])


def test_a_shape_is_shown_without_training_a_detector(worms, cache):
    steps = set()
    sample = learnt_sample(Stages(training(load_sample("worms")), "worm", cache=cache), 0, lambda s, _: steps.add(s))
    assert Stages.judge.title not in steps
    assert len(sample.without({0}).points) == len(sample.numbers) - 1 == len(worms.shape_prior().matches) - 1


def test_the_outlines_are_drawn_in_their_boxes(worms):
    panels = crowd_learning.evidence_panels(worms, 0)
    boxes, outlines = (boxes_of(panels[name].sketch.strokes) for name in ("boxes", "outlines"))
    assert np.median(iou(outlines, boxes).max(axis=1)) > 0.8
    assert len({panel.sketch.box for panel in panels.values()}) == 1


def test_a_pose_s_arrow_runs_along_the_worm_to_point_0(worms):
    posed = crowd_learning.posed_examples(worms)
    for number in range(0, len(posed.shapes), 7):
        arrow, ring, _ = (stroke.curves[0] for stroke in crowd_learning.pose_sketch(posed, number).strokes)
        heading, body = arrow[1] - arrow[0], ring[0] - ring[50]
        assert heading @ body > 0.8 * np.linalg.norm(heading) * np.linalg.norm(body)


def test_a_tangle_ends_in_what_the_detector_finds(model, well):
    (detector,) = model.classes
    tangle = crowd_tangles.find_tangles(crowd_tangles.scenes_of(detector, [well]))[0]
    panels = crowd_tangles.tangle_panels(tangle, crowd_tangles.explain(detector, tangle.scene))
    chosen = boxes_of(panels["chosen"].sketch.strokes) * well.width / tangle.scene.pixels.shape[1]
    assert len(chosen) > 1 and iou(chosen, detect_photos(model, [well])[0].boxes).max(axis=1).min() > 0.9
    assert not any("nan" in svg(replace(panel.sketch, picture="")) for panel in panels.values())
    count = len(tangle.truth)
    assert tangle.verdict(tangle.truth) == f"{count} found, {count} right, IoU 1.00"
    assert tangle.verdict(tangle.truth[:0]) == "0 found, 0 right, IoU 0.00"


def test_unlabelled_photos_get_no_score_and_blank_ones_no_tangle(model, well):
    pixels = load_photo(well)
    seen, blank = crowd_tangles.scenes_of(model.classes[0], [photo_from(pixels), photo_from(0 * pixels)])
    tangle = crowd_tangles.find_tangles([seen])[0]
    assert tangle.verdict(tangle.truth) == "0 found"
    assert not crowd_tangles.find_tangles([blank])


@pytest.mark.parametrize("box", [(0, 0, 3, 3), (90, 10, 100, 40), (0, 0, 100, 41)])
def test_a_canvas_holds_its_box_and_stays_in_the_image(box):
    canvas = Canvas.about(np.array(box, float), np.zeros((41, 100, 3), np.uint8))
    assert np.all((canvas.box >= (0, 0, *box[2:])) & (canvas.box <= (*box[:2], 100, 41)))


def test_a_notebook_shows_the_shape(model):
    assert as_html(model).count("<img") == 1
