import pytest

from core.classification.study import Study, kinds_sample
from core.deformation.sample import make_sample
from core.deformation.scoreboard import compare
from core.formats.shapes.samples import load_shape_sample
from core.teaching import claims


@pytest.mark.parametrize(("name", "curved"), [("koi.tps", True), ("leaves.csv", False)])
def test_kernel_pca_wins_only_on_the_sample_that_was_drawn_curved(name, curved):
    shapes = make_sample(load_shape_sample(name)).points
    structure, _, nine, width, *_ = claims.shape_findings(shapes, compare(shapes)[1])
    assert (structure.verdict == claims.HOLDS) == curved
    assert nine.verdict == claims.FAILS and "6 shapes give only 5 modes" in nine.measured
    assert width.verdict == claims.TIE


def test_on_finds_that_need_three_kernels_one_is_not_enough():
    study = Study(kinds_sample())
    near, *_, late = claims.grouping_findings(study)
    assert near.verdict == late.verdict == claims.kernel_findings(study)[0].verdict == claims.HOLDS
