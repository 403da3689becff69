"""The product as its users get it: installed from a wheel or a git URL, and run far from the checkout."""

import json
import os
import shutil
import site
import socket
import subprocess
import sys
import sysconfig
import time
import venv
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PATIENCE = 600  # seconds; a new installation compiles its loops first

# Streamlit runs the script only for a browser, so a server that answers has not yet shown that the app runs.
FIRST_PAGE = """
import sys
from streamlit.testing.v1 import AppTest

app = AppTest.from_file(sys.argv[1], default_timeout=600).run()
assert not app.exception and not app.error, [item.value for item in (*app.exception, *app.error)]
assert app.title
print(sys.modules["core"].__file__)
"""


def run(*command, cwd):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8", timeout=PATIENCE)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@dataclass
class Installation:
    home: Path

    def path(self, kind):
        return Path(sysconfig.get_path(kind, "venv", {"base": self.home / "venv", "platbase": self.home / "venv"}))

    @property
    def package(self):
        return self.path("purelib") / "shapewright"

    def run(self, program, *args):
        return run(self.path("scripts") / program, *args, cwd=self.home)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as it stands, committed to a repository of its own."""
    folder = tmp_path_factory.mktemp("source") / "repository"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", "*venv", "*_cache", "__pycache__"))
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "--message", "Snapshot"]):
        run(*git, *command, cwd=folder)
    return folder


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, repository, tmp_path_factory):
    """A new environment that borrows this one's libraries, so that nothing is downloaded."""
    home = tmp_path_factory.mktemp(request.param)
    source = f"git+{repository.as_uri()}"
    if request.param == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", home, cwd=repository)
        (source,) = home.glob("*.whl")
    installation = Installation(home)
    venv.create(home / "venv", symlinks=os.name != "nt")
    (installation.path("purelib") / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    installation.run("python", "-m", "pip", "install", *offline, source)
    return installation


def test_it_installs_one_package_that_names_its_dependencies(installed):
    (info,) = installed.path("purelib").glob("*.dist-info")
    assert {path.name for path in installed.path("purelib").iterdir()} == {"borrowed.pth", "shapewright", info.name}
    contents = {path.name for path in installed.package.iterdir()} - {"__pycache__"}
    assert contents == {".streamlit", "app.py", "core", "pages", "sample_data"}
    metadata = (info / "METADATA").read_text(encoding="utf-8")
    assert "Requires-Dist: streamlit" in metadata


def test_the_app_serves(installed):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = installed.home / "app.log"
    command = [installed.path("scripts") / "shapewright", "app", "--port", str(port), "--no-browser"]
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=installed.home, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + PATIENCE
        while not answers(port):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
    finally:
        server.terminate()
        server.wait()


def answers(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    try:
        connection.request("GET", "/_stcore/health")
        return connection.getresponse().status == 200
    except ConnectionError:
        return False
    finally:
        connection.close()


def test_the_first_page_draws_and_the_commands_work_after_it(installed):
    """The app imports `core` and the command `shapewright.core`: what one has compiled must not trip the other."""
    imported = installed.run("python", "-c", FIRST_PAGE, installed.package / "app.py")
    assert Path(imported.splitlines()[-1]).is_relative_to(installed.package)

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
