from dataclasses import replace

import numpy as np
import pytest

from core.data.shapes import Shape, ShapeSet
from core.deformation.sample import SampleSettings, make_sample
from core.figures.shapes import Pen, flag_figure
from core.geometry.procrustes import align_all, as_points, distance
from tests.modes.making import blob, wings

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
UNCHECKED = SampleSettings(check=False)


def findings(sample):
    return [(flag.name, flag.kind, flag.action) for flag in sample.flags]


def outlines(rings, **fields):
    return ShapeSet(tuple(Shape(str(number), ring, outline=True, **fields) for number, ring in enumerate(rings)))


def put(at, value):
    def spoil(shape):
        shape[at] = value(shape) if callable(value) else value

    return spoil


FAULTS = {
    "9999": (put(1, 9999), "misplaced"),
    "minus one": (put([1, 2, 7], -1), "misplaced"),
    "zero": (put(4, 0), "misplaced"),
    "lost decimal point": (put((5, 0), lambda shape: 100 * shape[5, 0]), "misplaced"),
    "wrong digit": (put((0, 1), lambda shape: shape[0, 1] + 100), "misplaced"),
    "swap": (put([2, 8], lambda shape: shape[[8, 2]]), "swapped"),
    "swap of neighbours": (put([5, 6], lambda shape: shape[[6, 5]]), "swapped"),
    "three out of order": (put([2, 3, 4], lambda shape: shape[[3, 4, 2]]), "swapped"),
    "mirror": (put(..., lambda shape: (1000, 0) + shape * (-1, 1)), "mirrored"),
    "x and y exchanged": (put(..., lambda shape: shape[:, ::-1].copy()), "mirrored"),
}


@pytest.mark.parametrize(("spoil", "kind"), FAULTS.values(), ids=FAULTS)
def test_a_bad_specimen_is_named_and_mended_unless_it_is_kept(spoil, kind):
    clean, given = wings(), wings()
    spoil(given[4])
    sample = make_sample(given)
    assert findings(sample) == [("4", kind, "mended")] and [problem.file for problem in sample.problems] == ["4"]
    assert distance(sample.points, clean).max() < 0.01
    kept = make_sample(given, keep=["4"])
    assert kept.flags[0].overruled
    for untouched in kept, make_sample(given, UNCHECKED):
        np.testing.assert_array_equal(untouched.points, given)
    mean = align_all(sample.points)[1]
    figure = flag_figure(sample.flags[0], Pen.of(mean, sample.paths), mean, sample.points[4])
    assert np.ptp(figure.layout.xaxis.range) < 5 * np.ptp(mean[:, 0])  # A wild point does not shrink the drawing.
    assert list(figure.data[3].text) == [str(number + 1) for number in sample.flags[0].landmarks]


@pytest.mark.parametrize("count", [3, 4, 5])
def test_a_code_for_a_missing_point_is_found_among_few_specimens(count):
    given = wings(count)
    given[1, 3] = 9999
    sample = make_sample(given)
    assert findings(sample) == [("1", "misplaced", "mended")] and distance(sample.points, wings(count)).max() < 0.03


def test_many_faults_at_once_do_not_hide_each_other():
    clean, given = wings(30), wings(30)
    given[1::2, :, 0] = 1000 - given[1::2, :, 0]
    given[:12, 3] = 9999
    given[13, 7] = np.nan
    given[15, [0, 9]] = given[15, [9, 0]]
    assert distance(make_sample(given).points, clean).max() < 0.01


def test_a_specimen_like_no_other_is_left_out():
    given = wings()
    given[7] = np.random.default_rng(0).permutation(given[7])
    sample = make_sample(given)
    assert findings(sample) == [("7", "outlier", "left out")] and 7 not in sample.numbers and len(sample.points) == 19
    assert len(make_sample(given, keep="7").points) == 20


def test_real_but_unusual_specimens_stay_as_they_are():
    broad, group, spined = wings(), wings(), wings()
    broad[3, :, 1] *= 2
    group[:3, 0, 0] += 150
    spined[3, [0, 1, 11], 0] += 110, 70, 70
    for given in broad, group, spined:
        np.testing.assert_array_equal(make_sample(given).points, given)
    assert findings(make_sample(broad)) == [("3", "unusual", "kept")]


def test_a_class_of_one_is_meant_to_differ():
    shapes = [Shape(str(number), points, "fly") for number, points in enumerate(wings())]
    odd = Shape("bee", shapes[0].points + np.outer(np.arange(12) % 2, (0, 200)), "bee")
    assert len(make_sample(ShapeSet((*shapes, odd))).points) == 21
    assert len(make_sample(ShapeSet((*shapes, replace(odd, label="fly")))).points) == 20


def test_sound_sets_have_no_findings(koi, leaves):
    bends = np.exp(1j * np.random.default_rng(0).normal(0.5, 1.5, (30, 1)) * np.linspace(-0.5, 0.5, 9))
    midlines = as_points(np.cumsum(bends, axis=1))
    for sample in koi, leaves, make_sample(midlines), make_sample(outlines(koi.points[:, 2:])):
        assert not sample.problems


def test_a_mirrored_koi_is_told_from_one_that_bends_the_other_way(koi):
    shapes = list(koi.sources[:20])
    shapes[5] = replace(shapes[5], points=shapes[5].points * (-1, 1))
    np.testing.assert_array_equal(make_sample(ShapeSet(tuple(shapes))).points, koi.points[:20])


def test_the_mirror_setting_reflects_landmarks_without_the_check():
    given = wings()
    given[4, :, 0] *= -1
    np.testing.assert_array_equal(make_sample(given, SampleSettings(mirror=True, check=False)).points, wings())


@pytest.mark.parametrize("turned", [[3], range(1, 20, 2)], ids=["one", "half"])
def test_mirrored_outlines_are_reflected(turned):
    rng = np.random.default_rng(0)
    clean = [blob(rng) for _ in range(20)]
    sample = make_sample(outlines([ring * (-1, 1) if at in turned else ring for at, ring in enumerate(clean)]))
    assert findings(sample) == [(str(at), "mirrored", "mended") for at in turned]
    assert distance(sample.points, make_sample(outlines(clean)).points).max() < 1e-6


def test_a_cut_off_outline_is_left_out_and_one_that_touches_the_edge_is_not():
    rng = np.random.default_rng(0)
    rings = [60 * blob(rng) + 150 for _ in range(10)]
    rings[2] = np.maximum(rings[2] - (120, 0), 0)
    rings[5] -= rings[5][:, 0].min(), 0
    assert findings(make_sample(outlines(rings, picture_size=(300, 300)))) == [("2", "cut-off", "left out")]


def test_copies_are_left_out_and_replicates_are_not():
    given = wings()
    again = given[1] + np.random.default_rng(0).normal(0, 0.5, (12, 2))
    sample = make_sample([*given, *[given[0]] * 7, 2 * given[3] + 5, again])
    assert findings(sample) == [(str(number), "duplicate", "left out") for number in range(20, 28)]


def test_test_shapes_are_judged_against_the_training_ones():
    train, test = make_sample(wings()), wings(3, seed=1)
    given = np.concatenate([test * (1, -1), wings()[:1]])
    given[1, 6] = 9999
    sample = make_sample(given, like=train)
    assert distance(sample.points, test).max() < 0.01 and findings(sample)[-1] == ("3", "duplicate", "left out")
    assert "errors are too low" in make_sample(wings()[:5], like=train).problems[0].message
