from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from core.base.errors import ShapewrightError
from core.data.dataset import Dataset
from core.pipeline.model import load_model
from core.pipeline.settings import Settings
from core.workspace import jobs, listings
from core.workspace.records import Run
from core.workspace.requests import Plan, Preview
from core.workspace.store import Workspace
from core.workspace.worker import seconds_left


@pytest.fixture
def plan(project, entry):
    return Plan(project.id, entry, Settings().values())


@pytest.fixture
def held(workspace):
    """While this lasts no run can be stored, so jobs stay running for as long as a test needs."""
    with workspace.named("Birds").adding():
        yield


def ended(workspace, id, until):
    until(lambda: not workspace.jobs.get(id).active)
    return workspace.jobs.get(id)


def test_a_killed_job_is_shown_as_such_and_can_be_rerun(workspace, project, plan, until):
    with project.adding():
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda owner: workspace.jobs.submit(plan.id, plan, "Training", owner), "abcd"))
        (job,) = Workspace(workspace.root).jobs.all()  # identical requests share one job
        assert (
            sum(plan.id in child.cmdline() for child in psutil.Process().children() if child.status() != "zombie") <= 1
        )
        psutil.Process(job.process).kill()
        assert ended(workspace, plan.id, until).state == "killed"
    workspace.jobs.rerun(job)
    assert ended(workspace, plan.id, until).state == "done"
    (run,) = project.entries(Run)
    assert (run.scored_on, run.settings, run.seed) == ("test", Settings().values(), 0)
    assert 0 <= run.score("ap") <= 1 and run.versions["shapewright"]
    assert load_model(project.model_file(run)).labels == ("swan",)


def test_places_are_shared_fairly_and_cancelling_frees_one(workspace, plan, held, monkeypatch, until):
    monkeypatch.setattr(jobs, "MAX_RUNNING", 2)
    plans = [replace(plan, seed=seed) for seed in range(3)]
    for each, owner in zip(plans, ("busy", "busy", "other"), strict=True):
        workspace.jobs.submit(each.id, each, "Training", owner)
    assert [job.state for job in workspace.jobs.all()] == ["running", "queued", "running"]
    process = workspace.jobs.get(plans[0].id).process
    workspace.jobs.cancel(plans[0].id)
    assert [job.state for job in workspace.jobs.all()] == ["cancelled", "running", "running"]
    until(lambda: not psutil.pid_exists(process))


def test_the_queue_is_bounded_and_previews_cannot_fill_it(workspace, plan, swans, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_RUNNING", 0)
    monkeypatch.setattr(jobs, "MAX_WAITING", 4)
    preview = Preview(listings.to_listing(swans), listings.sources(swans), {}, 0)
    for request, ids in ((preview, "012"), (plan, "345")):
        for id in ids[:2]:
            workspace.jobs.submit(id * 16, request, "")
        with pytest.raises(ShapewrightError, match="waiting already"):
            workspace.jobs.submit(ids[2] * 16, request, "")


def test_a_preview_changes_no_project_and_a_failure_gives_its_cause(workspace, swans, until):
    unboxed = Dataset(tuple(replace(photo, objects=()) for photo in swans.photos))
    for id, data in (("a" * 16, swans), ("b" * 16, unboxed)):
        workspace.jobs.submit(id, Preview(listings.to_listing(data), listings.sources(data), {}, 0), "")
    assert ended(workspace, "a" * 16, until).state == "done"
    assert load_model(workspace.jobs.model_path("a" * 16)).labels == ("swan",)
    failed = ended(workspace, "b" * 16, until)
    assert failed.state == "failed" and "box" in failed.problem
    assert not workspace.projects()


def test_a_stranger_with_a_dead_jobs_process_number_is_not_the_job(workspace, plan, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_RUNNING", 0)
    workspace.jobs.submit(plan.id, plan, "")
    workspace.jobs.report(plan.id, state="running", process=psutil.Process().pid, started=1)
    assert workspace.jobs.get(plan.id).state == "killed"


def test_time_left_forgets_a_slow_start():
    assert seconds_left([0, 1], [0, 0]) is None
    assert seconds_left([0, 5], [0, 0.5]) == 5
    assert seconds_left([0, 60, 61, 62, 63], [0, 0.1, 0.2, 0.3, 0.4]) == pytest.approx(6)
