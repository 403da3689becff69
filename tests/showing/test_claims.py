from dataclasses import replace

import numpy as np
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


def test_a_gain_with_one_mode_alone_is_not_called_no_difference():
    shapes = make_sample(load_shape_sample("leaves.csv")).points
    board = compare(shapes)[1]
    errors = board.pca.heldout_error * np.r_[0.67, 1.2, 1.2, np.ones(len(board.pca.heldout_error) - 3)]
    structure = claims.shape_findings(shapes, replace(board, kpca=replace(board.kpca, heldout_error=errors)))[0]
    assert (
        structure.verdict == claims.PARTLY and "33% below" in structure.measured and "20% above" in structure.measured
    )


def test_on_finds_that_need_three_kernels_one_is_not_enough():
    study = Study(kinds_sample())
    near, *_, late = claims.grouping_findings(study)
    assert near.verdict == late.verdict == claims.kernel_findings(study)[0].verdict == claims.HOLDS
