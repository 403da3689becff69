import csv
import json
from xml.etree import ElementTree

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.linalg import orthogonal_procrustes
from sklearn.decomposition import PCA
from threadpoolctl import threadpool_info, threadpool_limits

from core.base.errors import ShapewrightError
from core.data.dataset import Photo
from core.data.detections import Detections
from core.deformation.scoreboard import compare
from core.deformation.settings import ModeSettings
from core.formats.results import results_json
from core.formats.samples import SAMPLE_DATA
from core.formats.shapes.load import load_shapes
from core.formats.shapes.table import table_text
from core.geometry.polylines import closed_up
from core.pipeline.mode_files import FILES
from tests.modes.making import blob, long_csv, modes, tps, wings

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
    assert {path.name for path in tmp_path.glob("[!.]*")} == set(FILES)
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


def test_the_same_specimens_in_two_formats_count_once(tmp_path):
    (tmp_path / "a.csv").write_text(long_csv(wings()))
    alone = modes(tmp_path)
    (tmp_path / "b.tps").write_text(tps((wings() / 37).round(4), names=range(20)))
    both = modes(tmp_path)
    assert both["shapes"] == 20 and both["pca"]["variance_share"] == alone["pca"]["variance_share"]
    assert [flag["kind"] for flag in both["flags"]] == ["duplicate"] * 20


def test_a_finding_is_reported_and_can_be_taken_back(tmp_path):
    given = wings()
    given[4, :, 0] = 1000 - given[4, :, 0]
    (tmp_path / "clean.tps").write_text(tps(wings()))
    (path := tmp_path / "s.tps").write_text(tps(given))
    clean, mended, kept = modes(tmp_path / "clean.tps"), modes(path), modes(path, "--keep", "s4")
    assert mended["pca"]["variance_share"] == pytest.approx(clean["pca"]["variance_share"])
    assert mended["flags"] == [{"specimen": "s4", "kind": "mirrored", "action": "mended"}]
    assert mended["problems"][0]["file"] == "s4"
    assert kept["pca"]["variance_share"] == modes(path, "--set", "check=false")["pca"]["variance_share"]
    with pytest.raises(ShapewrightError, match="No specimen is named 's44'"):
        modes(path, "--keep", "s44")


@pytest.mark.parametrize("out", ["results", "."])
def test_it_neither_rereads_its_output_nor_overwrites_its_input(tmp_path, out):
    (tmp_path / "s.tps").write_text(tps(wings()))
    assert [modes(tmp_path, "--out", tmp_path / out)["shapes"] for _ in range(2)] == [20, 20]
    with pytest.raises(ShapewrightError, match="overwrite an input"):
        modes(tmp_path / out / "aligned-shapes.csv", "--out", tmp_path / out)


def test_ktch_reads_every_export_as_it_was_modelled(tmp_path):
    from ktch.io import read_tps

    report = modes(SAMPLE_DATA / "shapes" / "koi.tps", "--out", tmp_path)
    for subject in "aligned-shapes", "mode-shapes":
        frame, table = read_tps(tmp_path / f"{subject}.tps", as_frame=True), pd.read_csv(tmp_path / f"{subject}.csv")
        assert frame.index.get_level_values(0).tolist() == table["specimen"].tolist()
        assert frame.to_numpy().min() > 0  # geomorph takes a negative coordinate for a missing one.
        assert np.ptp(frame.to_numpy() * (1, -1) - table[["x", "y"]].to_numpy(), axis=0).max() < 1e-8
    rows = read_tps(tmp_path / "aligned-shapes.tps", as_frame=True).to_numpy().reshape(120, -1)
    peer = PCA(3).fit(rows)
    assert peer.explained_variance_ratio_ == pytest.approx(report["pca"]["variance_share"], abs=1e-6)
    scores = pd.read_csv(tmp_path / "scores.csv")["pca_1"].to_numpy()
    np.testing.assert_allclose(np.abs(peer.transform(rows)[:, 0]), np.abs(scores), atol=1e-6)
    assert len(ElementTree.parse(tmp_path / "mode-shapes.svg").getroot()) == 2 * 3 * 7


def test_it_reads_what_detect_writes(tmp_path):
    rng = np.random.default_rng(0)
    outlines = tuple((closed_up(30 * blob(rng, 60) + 50),) for _ in range(9))
    boxes, scores = np.tile([10.0, 10, 90, 90], (9, 1)), np.array([0.9] * 8 + [0.2])
    found = Detections(("cell",) * 9, boxes, scores, outlines, ((),) * 9)
    (tmp_path / "found.json").write_text(results_json([Photo("a.jpg", tmp_path / "a.jpg", 100, 100)], [found]))
    for source in tmp_path, tmp_path / "found.json":
        report = modes(source)
        assert (report["shapes"], report["read_as"]) == (8, "outlines") and report["pca"]["variance_share"][0] > 0.99
    assert "1 detection scored under 0.5" in modes(tmp_path)["problems"][0]["message"]


def test_it_traces_photos_on_a_plain_background(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(6):
        mask = cv2.fillPoly(np.zeros((200, 240), np.uint8), [(70 * blob(rng) + 110).astype(np.int32)], 1)
        # A specimen as bright as its background, which only its colour tells apart.
        photo = np.where(mask[..., None], (200, 100, 60), (60, 150, 170)) + rng.normal(0, 3, (200, 240, 3))
        Image.fromarray(photo.astype(np.uint8)).save(tmp_path / f"{number}.png")
    report = modes(tmp_path)
    assert report["shapes"] == 6 and report["pca"]["heldout_error"][0] < 0.02


def test_fitting_holds_blas_to_one_thread_and_gives_the_others_back():
    def threads():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    seen = []
    with threadpool_limits(2):
        compare(wings(), ModeSettings(kernel="linear"), progress=lambda *_: seen.append(threads()))
        assert seen[0] == {1} and threads() == {2}
