import json
import shutil
import subprocess
import sys

import pytest

from core.base.errors import ShapewrightError
from core.cli.main import shapewright
from core.formats.fetch import fetch_ethz
from core.formats.load import load_dataset
from tests.conftest import ROOT
from tests.inputs.making import BOX, PHOTO, YOLO_ROW, boxes, coco, one_based, voc, write
from tests.inputs.mirror import mirror


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs a line in this process, from `tmp_path`."""
    monkeypatch.chdir(tmp_path)
    return lambda line: shapewright.main(line.split(), standalone_mode=False)


def test_inspect(run_cli, tmp_path):
    write(tmp_path, {"a.jpg": PHOTO, "a.xml": voc(one_based(BOX), (500, 500, 600, 600)), "b\x1b[2J.jpg": b""})
    report = json.loads(run_cli("inspect", tmp_path, "--json").stdout)
    (image,) = report["images"]
    assert (image["file_name"], image["width"], image["height"]) == ("a.jpg", 120, 80)
    assert [(item["label"], item["bbox"]) for item in image["objects"]] == [("swan", [10, 20, 30, 30])]
    assert [(item["file"], item["line"]) for item in report["problems"]] == [("a.xml", 3), ("b\x1b[2J.jpg", None)]
    text = run_cli("inspect", tmp_path, "--odd").stdout
    assert "a.xml, line 3:" in text and "0 odd crops" in text and "\x1b" not in text


def test_inspect_names_what_is_missing(run_cli, tmp_path):
    assert len(run_cli("inspect", tmp_path, status=2).stderr.splitlines()) == 1
    assert "a.jpg is missing" in run_cli("inspect", write(tmp_path, {"c.json": coco()})).stdout


def test_export_converts_labels_and_detections(run_cli, tmp_path):
    data = write(tmp_path / "data", {"a.jpg": PHOTO, "a.xml": voc()})
    run_cli("export", data, "--format", "yolo", "--out", tmp_path / "yolo")
    assert boxes(load_dataset(tmp_path / "yolo")) == {"images/a.jpg": [("swan", *BOX)]}
    rows = [{"file_name": "a.jpg", "label": "duck", "bbox": [1, 2, 3, 4], "score": score} for score in (0.2, 0.7)]
    write(tmp_path, {"found.json": rows})
    command = "export", data, "--format", "csv", "--out", tmp_path / "t.csv", "--detections", tmp_path / "found.json"
    run_cli(*command, "--min-score", 0.5)
    assert "exists already" in run_cli(*command, status=2).stderr
    assert (tmp_path / "t.csv").read_text().splitlines()[1:] == ["a.jpg,120,80,duck,1.0,2.0,4.0,6.0,0,,0.7,"]


def test_inspect_writes_any_name_to_a_file_under_a_windows_code_page(run_cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    write(tmp_path, {"a.jpg": PHOTO, "a.txt": YOLO_ROW, "classes.txt": "łabędź"})
    assert "łabędź" in run_cli("inspect", tmp_path).stdout


@pytest.mark.parametrize(
    "line",
    [
        "train d --out d/l.json",
        "train d/l.json --out d/a.jpg",
        "detect model d --out d/a.jpg",
        "detect model d --out model",
        "export d --format coco --out d/l.json --force",
        "export d --format coco --detections found.json --out found.json --force",
        "sweep d --vary score.template --best d/l.json",
        "classify train d --out d/a.jpg",
        "classify predict model d --out d/l.json",
    ],
)
def test_no_command_overwrites_an_input(command, tmp_path, line):
    write(tmp_path, {"d/a.jpg": PHOTO, "d/l.json": coco(), "model": "x", "found.json": []})
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.raises(ShapewrightError, match="would overwrite an input"):
        command(line)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sweep d --vary score.template --out x --best x", "Two outputs"),
        ("train d --out d/empty/x.model", "Cannot write"),
        ("export d --format voc --out d", "in use"),
        ("export d --format voc --out x.csv", "does not go in"),
    ],
)
def test_a_bad_output_is_refused_before_the_data_is_read(command, tmp_path, line, cause):
    write(tmp_path, {"d/empty": ""})
    with pytest.raises(ShapewrightError, match=cause):
        command(line)


@pytest.mark.parametrize("out", ["csv found.csv", "coco found.json", "yolo set", "voc set.zip", "png overlays"])
@pytest.mark.parametrize("rows", [[], [{"file_name": "b.jpg", "label": "duck", "bbox": [1, 2, 30, 40], "score": 1}]])
def test_exported_detections_do_not_become_labels(command, tmp_path, out, rows):
    write(tmp_path, {"d/a.jpg": PHOTO, "d/a.xml": voc(), "d/b.jpg": PHOTO, "found.json": rows})
    kind, name = out.split()
    command(f"export d --detections found.json --format {kind} --out d/{name}")
    for source in (tmp_path / "d", shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "d")):
        dataset = load_dataset(source)
        assert boxes(dataset) == {"a.jpg": [("swan", *BOX)], "b.jpg": []} and not dataset.photos[1].labelled
        assert [problem.file.rstrip("/") for problem in dataset.problems] == [name]
    named = load_dataset(tmp_path / "d" / name)
    assert len(named.photos) == 2 and named.labels == ("duck",) * (bool(rows) and kind != "png")


def test_a_converted_set_is_data_except_beside_its_source(command, tmp_path):
    write(tmp_path, {"d/a.jpg": PHOTO, "d/a.xml": voc()})
    for out in ("d/yolo", "sets/yolo"):
        command(f"export d --format yolo --out {out}")
    assert [len(load_dataset(tmp_path / folder).photos) for folder in ("d", "sets", "d/yolo")] == [1, 1, 1]


def test_class_numbers_do_not_depend_on_what_passes_the_threshold(command, tmp_path):
    row = {"file_name": "a.jpg", "bbox": [1, 2, 30, 40]}
    rows = [row | {"label": "ant", "class_id": 0, "score": 0.2}, row | {"label": "swan", "class_id": 2, "score": 0.9}]
    write(tmp_path, {"d/a.jpg": PHOTO, "found.json": rows})
    command("export d --detections found.json --min-score 0.5 --format yolo --out set")
    assert (tmp_path / "set/labels/a.txt").read_text().startswith("2 ")


def test_train_partial_marks_every_photo(command, tmp_path, monkeypatch):
    def stop(dataset, *_, **__):
        raise ShapewrightError(f"partial: {[photo.partial for photo in dataset.photos]}")

    monkeypatch.setattr("core.cli.train.train", stop)
    write(tmp_path, {"d/a.jpg": PHOTO, "d/a.xml": voc(), "d/b.jpg": PHOTO})
    for flag, marked in (("--partial", True), ("", False)):
        with pytest.raises(ShapewrightError, match=f"{marked}, {marked}"):
            command(f"train d --out m {flag}")


def test_fetch_downloads_verifies_and_imports(run_cli, tmp_path, monkeypatch):
    with mirror(monkeypatch) as requests:
        run_cli("fetch", "ethz", "--out", tmp_path / "ethz")
        assert "in use" in run_cli("fetch", "ethz", "--out", tmp_path / "ethz", status=2).stderr
    assert boxes(load_dataset(tmp_path / "ethz")) == {"images/a.jpg": [("Swans", *BOX)]}
    assert requests == ["/ethz.tgz"]


@pytest.mark.parametrize(
    ("fault", "cause"), [("gone", "Not Found"), ("altered", "checksum"), ("cut", "broke off"), ("huge", "far larger")]
)
def test_a_failed_fetch_says_how_to_load_by_hand_and_leaves_nothing(tmp_path, monkeypatch, fault, cause):
    with mirror(monkeypatch, fault), pytest.raises(ShapewrightError, match=f"{cause}.*with a browser, then upload"):
        fetch_ethz(tmp_path)
    assert not list(tmp_path.iterdir())


def test_loading_coco_imports_nothing_heavy(sample_folder):
    script = "import sys; from core.formats.load import load_dataset; load_dataset(sys.argv[1]); print(*sys.modules)"
    found = subprocess.check_output([sys.executable, "-c", script, sample_folder / "train.json"], cwd=ROOT, text=True)
    assert not {"scipy", "pandas", "sklearn", "plotly", "numba", "yaml", "pi_heif"} & set(found.split())


def test_a_sweep_does_not_load_its_own_workspace(command, tmp_path, monkeypatch):
    def stop(*_):
        raise ShapewrightError("copied")

    monkeypatch.setattr("core.cli.sweep.for_sweep", lambda _: None)
    monkeypatch.setattr("core.cli.sweep.carry_out", stop)
    write(tmp_path, {"d/a.jpg": PHOTO, "d/a.xml": voc()})
    with pytest.raises(ShapewrightError, match="copied"):
        command("sweep d --vary score.template --workspace d/kept")
    assert list((tmp_path / "d/kept").rglob("*.jpg")) and len(load_dataset(tmp_path / "d").photos) == 1
