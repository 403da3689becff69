import numpy as np
import pytest

from core.classification.study import Study, kinds_sample
from core.features.describer import DescriptorSettings
from core.figures import clusters, kernels
from core.grouping.neighbours import search_quality
from core.mkl.evidence import kernel_matrices
from core.mkl.settings import MklSettings

QUICK = DescriptorSettings(gradients=False, sift=False, texture=False, pas=False)


@pytest.mark.parametrize("rows", [[0], [0, 0], [0, 70, 140]])
def test_a_handful_of_photos_is_one_group_and_still_draws(rows):
    study = Study(kinds_sample().take(rows), QUICK)
    settings = study.suggested(searching=True)
    groups, index = study.groups(settings), study.index(settings)
    quality = search_quality(index)
    figure = clusters.map_figure(study.placed().points, groups.labels, ["<b>"], ["x"] * len(rows), study.thumbnail)
    assert groups.count == 1 and np.isfinite(figure.data[0].x).all() and figure.data[0].name == "&lt;b&gt;"
    assert sum(clusters.bucket_sizes_figure(index.table(0), groups.labels).data[0].y) == len(rows)
    assert clusters.collision_figure(index, quality, groups.median_distance).data[0].y[0] == pytest.approx(1)
    assert len(clusters.recall_figure(quality).data[0].y) == settings.tables
    assert clusters.groupings_figure(study.grouping_scores(settings)).data[0].y[0] == 1


def test_two_photos_of_two_classes_give_symmetric_kernel_pictures():
    study = Study(kinds_sample().take([0, 70]), QUICK)
    matrices = kernel_matrices(study.model(MklSettings()).classifier, study.features, study.classes)
    assert matrices.combined == pytest.approx(matrices.combined.T, abs=1e-3)
    assert len(kernels.matrix_pictures(matrices)) == len(study.titles) + 1
