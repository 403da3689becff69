"""An installed copy works away from the checkout. tests/browser/test_installed.py looks at its pages."""

import json
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement

from core.base.digest import digest
from tests.installation import ROOT, fetch, install

FLOORS = {item.name: item.specifier for item in map(Requirement, (ROOT / "requirements.txt").read_text().split())}


def test_the_floors_admit_what_is_tested_and_no_release_known_to_fail():
    assert all(version(name) in floor for name, floor in FLOORS.items())
    assert "4.12" not in FLOORS["opencv-python-headless"] and "3.7" not in FLOORS["threadpoolctl"]


def test_every_requirement_has_its_licence_listed():
    page = (ROOT / "docs" / "licences.md").read_text("utf-8")
    assert not [name for name in FLOORS if f"| {name} |" not in page]


def test_it_installs_one_package_that_names_its_dependencies(installed):
    (info,) = installed.path("purelib").glob("*.dist-info")
    assert {path.name for path in installed.path("purelib").iterdir()} == {"borrowed.pth", "shapewright", info.name}
    contents = {path.name for path in installed.package.iterdir()} - {"__pycache__"}
    assert contents == {".streamlit", "app.py", "core", "pages", "sample_data"}
    metadata = (info / "METADATA").read_text(encoding="utf-8")
    assert "Requires-Dist: streamlit" in metadata


def test_a_git_url_installs_what_the_wheel_does(installed, repository, tmp_path):
    def files(installation):
        home = installation.path("purelib")
        paths = [*installation.package.rglob("*"), *home.glob("*/METADATA"), *home.glob("*/entry_points.txt")]
        kept = [path for path in paths if path.is_file() and "__pycache__" not in path.parts]
        return {path.relative_to(home): digest(path.read_bytes()) for path in kept}

    from_git = install(f"git+{repository.as_uri()}", tmp_path)
    assert files(from_git) == files(installed)
    assert from_git.run("shapewright", "--version") == installed.run("shapewright", "--version")


def test_the_app_serves(installed):
    with installed.app() as app:
        assert b"<html" in fetch(app.port, "/")


def test_train_and_detect_find_a_teapot(installed):
    scenes = installed.package / "sample_data" / "scenes"
    installed.run("shapewright", "train", scenes / "train.json", "--label", "teapot", "--out", "teapot.model")
    installed.run("shapewright", "detect", "teapot.model", scenes / "test.json", "--out", "found.json")
    best = max(json.loads((installed.home / "found.json").read_text()), key=lambda row: row["score"])

    truth = json.loads((scenes / "test.json").read_text())
    photo = next(image["id"] for image in truth["images"] if image["file_name"] == best["file_name"])
    teapot = next(row["id"] for row in truth["categories"] if row["name"] == "teapot")
    boxes = [row["bbox"] for row in truth["annotations"] if (row["image_id"], row["category_id"]) == (photo, teapot)]
    assert any(best["bbox"] == pytest.approx(box, abs=0.2 * box[2]) for box in boxes)
    assert best["outline"]
