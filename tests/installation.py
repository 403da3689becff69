"""The product installed as its users get it, from a wheel and from a git URL, far from the checkout."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import time
import venv
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks.serving import free_port

ROOT = Path(__file__).parents[1]
PATIENCE = 600  # seconds; a new installation compiles its loops first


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

    @contextmanager
    def app(self):
        """`shapewright app`, once it reports good health."""
        port, log = free_port(), self.home / "app.log"
        options = ["--port", str(port), "--workspace", "workspace", "--no-browser"]
        with log.open("w") as output:
            command = [self.path("scripts") / "shapewright", "app", *options]
            server = subprocess.Popen(command, cwd=self.home, stdout=output, stderr=output)
        try:
            deadline = time.monotonic() + PATIENCE
            while not fetch(port, "/_stcore/health"):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield SimpleNamespace(port=port, url=f"http://127.0.0.1:{port}")
        finally:
            server.kill()
            server.wait()


def fetch(port, path):
    """The body of a good answer from the server on this port, or else None."""
    connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    try:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.read() if response.status == 200 else None
    except ConnectionError:
        return None
    finally:
        connection.close()


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The working tree as it stands, committed to a repository of its own."""
    folder = tmp_path_factory.mktemp("source") / "repository"
    shutil.copytree(
        ROOT, folder, ignore=shutil.ignore_patterns(".git", ".hypothesis", "*venv", "*_cache", "__pycache__")
    )
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "--message", "Snapshot"]):
        run(*git, *command, cwd=folder)
    return folder


def install(source, home):
    """A new environment that borrows this one's libraries, so that nothing is downloaded."""
    installation = Installation(home)
    venv.create(home / "venv", symlinks=os.name != "nt")
    (installation.path("purelib") / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    installation.run("python", "-m", "pip", "install", *offline, source)
    return installation


@pytest.fixture(scope="session")
def installed(repository, tmp_path_factory):
    """From the wheel. A git URL gives the very same files, as test_packaging.py checks."""
    home = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", home, cwd=repository)
    (wheel,) = home.glob("*.whl")
    return install(wheel, home)
