import json
import subprocess
import sys

import pytest

from core.base.errors import ShapewrightError
from core.formats.fetch import fetch_ethz
from core.formats.load import load_dataset
from tests.conftest import ROOT
from tests.inputs.making import BOX, PHOTO, boxes, coco, voc, write
from tests.inputs.mirror import mirror


def test_inspect(run_cli, tmp_path):
    write(tmp_path, {"a.jpg": PHOTO, "a.xml": voc(BOX, (1, 1, 1, 1)), "b\x1b[2J.jpg": b""})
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
