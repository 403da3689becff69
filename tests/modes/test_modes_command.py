import csv
import json

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from sklearn.decomposition import PCA

from core.formats.samples import SAMPLE_DATA
from core.formats.shapes.load import load_shapes
from core.formats.shapes.table import table_text
from core.pipeline.mode_files import FILES

LEAVES = SAMPLE_DATA / "shapes" / "leaves.csv"


def turned(shape, onto):
    shape = (shape - shape.mean(axis=0)) / np.linalg.norm(shape - shape.mean(axis=0))
    return shape @ orthogonal_procrustes(shape, onto)[0]


def test_the_report_agrees_with_scipy_and_scikit_learn(run_cli, leaves, tmp_path):
    for name, part in ("train.csv", leaves.sources[:60]), ("test.csv", leaves.sources[60:]):
        (tmp_path / name).write_text(table_text(part))
    report = json.loads(run_cli("modes", tmp_path / "train.csv", "--test", tmp_path / "test.csv", "--json").stdout)
    mean = turned(leaves.points[0], leaves.points[0])
    for _ in range(9):
        rows = np.array([turned(shape, mean).ravel() for shape in leaves.points])
        mean = rows[:60].mean(axis=0).reshape(-1, 2)
    peer = PCA(2).fit(rows[:60])
    pairs = zip(
        peer.inverse_transform(peer.transform(rows[60:])).reshape(20, -1, 2), rows[60:].reshape(20, -1, 2), strict=True
    )
    error = np.mean([np.linalg.norm(turned(rebuilt, truth) - truth) for rebuilt, truth in pairs])
    assert report["pca"]["heldout_error"][1] == pytest.approx(error, rel=1e-4)
    assert report["pca"]["variance_share"][:2] == pytest.approx(peer.explained_variance_ratio_, rel=1e-4)
    assert len(report["kpca"]["variance_share"]) == len(report["kpca"]["heldout_error"]) == 10


def test_it_prints_a_verdict_and_exports(run_cli, tmp_path):
    assert "PCA is enough" in run_cli("modes", LEAVES, "--set", "count=3", "--out", tmp_path).stdout
    assert {path.name for path in tmp_path.iterdir()} == set(FILES)
    scores, eigenvalues = (
        list(csv.DictReader((tmp_path / f"{n}.csv").read_text().splitlines())) for n in ("scores", "eigenvalues")
    )
    for column, row in ("pca_2", 1), ("kpca_1", 3):
        assert np.var([float(shape[column]) for shape in scores]) == pytest.approx(
            float(eigenvalues[row]["eigenvalue"])
        )
    assert len(load_shapes(tmp_path / "mode-shapes.tps").shapes) == 2 * 3 * 7


def test_too_few_shapes_get_one_line(run_cli, leaves, tmp_path):
    (tmp_path / "two.csv").write_text(table_text(leaves.sources[:2]))
    (line,) = run_cli("modes", tmp_path / "two.csv", "--json", status=2).stderr.splitlines()
    assert "only 2 shapes" in line
