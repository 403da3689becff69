from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial import KDTree

from core.figures import contours, learning
from core.figures.detections import crop_sketch, detections_figure, overlaid
from core.figures.detector import template_sketch
from core.figures.sketch import Sketch, Stroke, Tag, graded, svg, wheel
from core.figures.sketch_plot import sketch_figure
from core.figures.story import SHOWN, stored_stories
from core.figures.storyboard import stage_sketches
from core.geometry.polylines import resample
from core.pipeline.settings import Settings
from core.pipeline.stages import Stages
from sample_data.generate.story import live_story
from tests.frames import frame_points

SVG = "{http://www.w3.org/2000/svg}"


def points_of(sketch):
    return np.concatenate([resample(c, 12 + len(c), closed=False) for s in sketch.strokes for c in s.curves])


def gap(a, b):
    return (KDTree(a).query(b)[0].mean() + KDTree(b).query(a)[0].mean()) / 2


def test_both_drawings_put_a_line_in_the_same_place_and_keep_a_name_as_text():
    name, line = '<a href="x">&\x01', np.array([[-1.0, 0], [0, 0.5]])
    sketch = Sketch((-1, 0, 1, 1), strokes=(Stroke((line,), "#ffffff"),), tags=(Tag(name, 0, 0),))
    root, figure = ElementTree.fromstring(svg(sketch)), sketch_figure(sketch)
    assert (root.get("viewBox"), root.find(f"{SVG}path").get("d")) == ("0 0 1000 500", "M0 0 500 250")
    assert root.find(f"{SVG}text").text == name.replace("\x01", "?")
    assert np.array_equal(np.column_stack([figure.data[0].x, figure.data[0].y])[:2], line)
    assert "<a" not in figure.layout.annotations[0].text


def test_grading_keeps_every_weighted_curve_once_and_the_heaviest_boldest():
    curves = np.arange(16.0).reshape(4, 2, 2)
    strokes = graded(curves, np.array([0, 0.1, 0.7, 0.3]), "#ffffff", 2)
    assert [stroke.curves[0][0, 0] for stroke in strokes] == [4, 12, 8]
    assert (strokes[-1].width, strokes[-1].opacity) == (2, 1)
    assert len(set(wheel(100))) == 100


def test_the_assembly_is_shown_whole_and_each_window_with_its_own_share(swans):
    evidence, built = contours.Evidence(swans, sharp=False), swans.assembly()
    assert sum(len(stroke.curves) for stroke in learning.assembly_sketch(evidence).strokes) == len(built.curves)
    for window, colour in learning.source_colours(built).items():
        (own,) = learning.assembly_sketch(evidence, window).strokes
        assert (own.colour, len(own.curves)) == (colour, (built.sources == window).sum())


def test_the_parts_are_drawn_along_the_learnt_shape(swans):
    parts = points_of(learning.parts_sketch(contours.Evidence(swans)))
    assert gap(parts, swans.refinement().shape.points) < 0.05


def test_the_film_runs_from_the_first_step_to_the_match(swans):
    frames, refined = learning.annealing_figure(contours.Evidence(swans), 2).frames, swans.refinement()
    for frame, points in ((frames[0], refined.annealings[2].steps[0]), (frames[-1], refined.fits[-1, 2])):
        assert np.allclose(frame_points(frame.data[-1])[: len(points)], points, atol=1e-5)


def test_a_template_s_lines_run_along_the_swan_s_level_waterline(swans):
    template = swans.templates()[0].template()
    lines = np.concatenate([stroke.curves for stroke in template_sketch(template).strokes[-4:]])
    low = lines[lines[:, :, 1].mean(axis=1) > 0.7 * len(template.weights)]
    across, down = abs(low[:, 1] - low[:, 0]).mean(axis=0)
    assert across > down


@pytest.mark.parametrize(
    "changes", [{"regions.enabled": False}, {"windows.count": 1}, {"edges.threshold": 0.8, "segments.shortest": 30}]
)
def test_unusual_settings_still_draw(sample_train, cache, changes):
    evidence = contours.Evidence(Stages(sample_train, "swan", Settings().updated(changes), cache=cache))
    for sketch in (*stage_sketches(evidence).values(), contours.segment_sketch(evidence, 0)):
        assert "nan" not in svg(Sketch(sketch.box, strokes=sketch.strokes))
        assert sketch_figure(sketch).layout.xaxis.range == sketch.box[::2]


def test_the_hover_gives_terms_that_add_up_to_the_score(sample_test, found):
    photo, best = sample_test.photos[0], found[0].take(np.array([0]))
    crop = crop_sketch(photo, best.boxes[0])
    assert np.all(crop.box[:2] <= best.boxes[0, :2]) and np.all(crop.box[2:] >= best.boxes[0, 2:])
    _, *terms, _ = detections_figure(overlaid(crop, photo, best), best).data[-1].text.split("<br>")
    odds = sum(float(term.split()[-1]) for term in terms)
    assert 1 / (1 + np.exp(-odds)) == pytest.approx(best.scores[0], abs=0.01)


@pytest.mark.parametrize("sample", SHOWN)
def test_the_stored_first_screen_is_what_the_pipeline_gives(sample):
    remake = "Run `python -m sample_data.generate.story`."
    stored, live = stored_stories()[sample], live_story(sample)
    assert live.boxes_only and live.unseen, "The first screen says both."
    assert (stored.label, stored.numbers, list(stored.steps)) == (live.label, live.numbers, list(live.steps)), remake
    for old, new in zip(
        [*stored.examples, *stored.steps.values()], [*live.examples, *live.steps.values()], strict=True
    ):
        assert sorted(tag.text[:-5] for tag in old.tags) == sorted(tag.text[:-5] for tag in new.tags), remake
        if old.strokes:
            assert gap(points_of(old), points_of(new)) < 0.02 * (new.box[2] - new.box[0]), remake
