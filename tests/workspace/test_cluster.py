"""A real scheduler and two workers, each a process of its own on loopback."""

import subprocess
import sys
from dataclasses import replace

import pytest

from benchmarks.faults import late_setting
from benchmarks.processes import ROOT
from benchmarks.serving import free_port
from core.base.digest import digest
from core.base.errors import ShapewrightError
from core.pipeline.detect import detect_photos
from core.pipeline.model import load_model
from core.pipeline.settings import Settings
from core.workspace import cluster as on_cluster
from core.workspace.axes import parse_axis, points
from core.workspace.requests import Plan
from core.workspace.store import Workspace
from core.workspace.sweep import carry_out

distributed = pytest.importorskip("distributed", reason="The cluster extra is not installed.")
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def cluster(tmp_path):
    port, processes = free_port(), {}
    address = f"tcp://127.0.0.1:{port}"
    commands = {"scheduler": ["scheduler", "--port", str(port)]} | {
        name: ["worker", address, "--name", name, "--nthreads", "1", "--no-nanny", "--local-directory", str(tmp_path)]
        for name in ("one", "two")
    }
    try:
        for name, command in commands.items():
            processes[name] = subprocess.Popen([sys.executable, "-m", "dask", *command, *LOOPBACK], cwd=ROOT)
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield address, client, processes
    finally:
        for process in processes.values():
            process.kill()
            process.wait()


def test_results_equal_local_ones_though_a_worker_is_killed(
    cluster, workspace, project, entry, sample, tmp_path, until
):
    address, client, processes = cluster
    plan = Plan(project.id, entry, Settings().values(), points([parse_axis(late_setting(4), Settings())], Settings()))
    local = carry_out(workspace, plan)

    model = load_model(project.model_file(local[0]))
    photos = sample.photos[-10:]
    found = on_cluster.detect_on_cluster(model, photos, address, keep_weak=True)
    assert sum(map(len, found)) and digest(found) == digest(detect_photos(model, photos, keep_weak=True))

    def training():
        names = {where: about["name"] for where, about in client.scheduler_info()["workers"].items()}
        return [names[where] for where, keys in client.processing().items() if any("train" in key for key in keys)]

    other = Workspace(tmp_path / "other").create("Elsewhere")
    data = other.add_dataset(project.dataset(entry), "Swans")

    def kill_a_busy_worker(step, done):
        if not done:
            processes[until(training)[0]].kill()
            # The photos have been sent, so no worker can be reading them from here.
            (other.folder / "photos").rename(other.folder / "hidden")

    plan = replace(plan, project=other.id, data=data, cluster=address)
    remote = carry_out(Workspace(tmp_path / "other"), plan, kill_a_busy_worker)
    assert len(client.nthreads()) == 1
    # A worker is another process, and in use another machine, so its rounding may differ.
    for here, there in zip(local, remote, strict=True):
        assert there.metrics["mean"] == pytest.approx(here.metrics["mean"], abs=0.005)
        ours, theirs = load_model(project.model_file(here)), load_model(other.model_file(there))
        assert theirs.settings == ours.settings
        for one, another in zip(detect_photos(ours, photos), detect_photos(theirs, photos), strict=True):
            assert another.boxes == pytest.approx(one.boxes, abs=1)
            assert another.scores == pytest.approx(one.scores, abs=0.01)


def test_no_scheduler_gives_a_message(workspace, project, entry, monkeypatch):
    monkeypatch.setattr(on_cluster, "PATIENCE", 1)
    plan = Plan(project.id, entry, Settings().values(), cluster=f"tcp://127.0.0.1:{free_port()}")
    with pytest.raises(ShapewrightError, match="No Dask scheduler answers"):
        carry_out(workspace, plan)
