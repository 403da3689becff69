import json
import shutil

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import core
from core.base import storage
from core.cli.main import shapewright


@pytest.fixture(scope="module")
def model_file(run_cli, sample_folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("commands") / "swan.model"
    result = run_cli("train", sample_folder, "--out", path, "--label", "swan", "--seed", 3, "--set", "parts.count=50")
    assert not result.stdout and "100%" in result.stderr and "leaving out 16" in result.stderr
    return path


def test_train_takes_its_options(model_file):
    model = core.load_model(model_file)
    assert (model.labels, model.seed, model.settings.changed()) == (("swan",), 3, {"parts.count": 50})


def test_detect_writes_the_public_fields(run_cli, model_file, sample_folder, tmp_path):
    def rows(*options):
        run_cli("detect", model_file, sample_folder / "test.json", "--out", tmp_path / "found.json", *options)
        return json.loads((tmp_path / "found.json").read_text())

    strong, everything = rows(), rows("--all", "--no-outlines")
    truth = json.loads((sample_folder / "test.json").read_text())
    assert {row["file_name"] for row in strong} <= {image["file_name"] for image in truth["images"]}
    fields = {"file_name", "label", "bbox", "score", "angle", "group", "class_id", "outline"}
    assert all(row.keys() == fields for row in strong)
    assert all(row["score"] >= 0.5 and row["outline"][0][0] == row["outline"][0][-1] for row in strong)
    assert len(everything) > len(strong) > 0 and not any(row["outline"] for row in everything)


def test_detect_writes_csv_that_the_next_load_leaves_out(model_file, sample_test, tmp_path):
    shutil.copy(next(photo for photo in sample_test.photos if len(photo.boxes("swan"))).source, tmp_path)
    for _ in range(2):
        shapewright.main(
            ["detect", *map(str, (model_file, tmp_path, "--out", tmp_path / "f.csv"))], standalone_mode=False
        )
    assert core.load_dataset(tmp_path / "f.csv").labels == ("swan",)
    assert not core.load_dataset(tmp_path).photos[0].labelled


def test_detecting_leaves_the_hosts_blas_as_it_was(model_file, sample_test):
    model, pixels = core.load_model(model_file), core.load_photo(sample_test.photos[0])
    core.detect(model, pixels)  # It may import another BLAS.
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        core.detect(model, pixels)
        assert threadpool_info() == before


def test_commands_start_where_numba_can_write_no_cache(run_cli, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("NUMBA_CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    assert "--partial" in run_cli("train", "--help").stdout


def test_evaluate_scores_the_test_photos(run_cli, model_file, sample_folder):
    report = json.loads(run_cli("evaluate", model_file, sample_folder, "--json").stdout)
    assert report["photos"] == 16 and report["classes"]["swan"] == report["mean"] and report["mean"]["ap"] > 0.9


def test_bad_input_gets_one_line_and_loses_nothing(run_cli, model_file, sample_folder, sample, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    (bare := tmp_path / "bare").mkdir()
    shutil.copy(sample.photos[0].source, bare)
    (damaged := tmp_path / "damaged.model").write_bytes(model_file.read_bytes()[:5000])
    storage.save(
        {"classes": [], "settings": {}, "seed": 0}, tmp_path / "empty.model", kind="detection model", version=1
    )
    (out := tmp_path / "out").write_text("earlier work")
    for arguments, message in [
        (("train", empty), "photo"),
        (("train", bare), "None of the photos has a box"),
        (("train", tmp_path / "missing"), "does not exist"),
        (("train", sample_folder, "--label", "dodo"), "gecko, swan, teapot"),
        (("train", sample_folder, "--set", "edges.blur"), "KEY=VALUE"),
        (("detect", model_file, out), "out"),
        (("detect", damaged, bare), "damaged.model is damaged"),
        (("detect", tmp_path / "empty.model", bare), "empty.model"),
    ]:
        lines = run_cli(*arguments, "--out", out, status=2).stderr.strip().splitlines()
        assert len(lines) == 1 and message in lines[0]
    assert out.read_text() == "earlier work"
