import json
import shutil

import pytest

import core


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


def test_evaluate_scores_the_test_photos(run_cli, model_file, sample_folder):
    report = json.loads(run_cli("evaluate", model_file, sample_folder, "--json").stdout)
    assert report["photos"] == 16 and report["classes"]["swan"] == report["mean"] and report["mean"]["ap"] > 0.9


def test_bad_input_gets_one_line_and_loses_nothing(run_cli, model_file, sample_folder, sample, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    (bare := tmp_path / "bare").mkdir()
    shutil.copy(sample.photos[0].source, bare)
    (damaged := tmp_path / "damaged.model").write_bytes(model_file.read_bytes()[:5000])
    (out := tmp_path / "out").write_text("earlier work")
    for arguments, message in [
        (("train", empty), "photo"),
        (("train", bare), "None of the photos has a box"),
        (("train", tmp_path / "missing"), "does not exist"),
        (("train", sample_folder, "--label", "dodo"), "gecko, swan, teapot"),
        (("train", sample_folder, "--set", "edges.blur"), "KEY=VALUE"),
        (("detect", model_file, out), "out"),
        (("detect", damaged, bare), "damaged.model is damaged"),
    ]:
        lines = run_cli(*arguments, "--out", out, status=2).stderr.strip().splitlines()
        assert len(lines) == 1 and message in lines[0]
    assert out.read_text() == "earlier work"
