import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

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
from core.workspace.turns import Turns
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
        until(lambda: workspace.jobs.get(plan.id).step != "Starting")
        children = [child for child in psutil.Process().children() if child.status() != "zombie"]
        assert [child.pid for child in children if plan.id in child.cmdline()] == [job.process]
        if psutil.POSIX:
            assert psutil.Process(job.process).nice() > os.nice(0) and os.getpgid(job.process) != os.getpgrp()
        psutil.Process(job.process).kill()
        assert ended(workspace, plan.id, until).state == "killed"
    workspace.jobs.rerun(job)
    assert ended(workspace, plan.id, until).state == "done"
    (run,) = project.entries(Run)
    assert (run.scored_on, run.settings, run.seed) == ("test", Settings().values(), 0)
    assert run.score("ap") > 0.5 and run.versions["shapewright"]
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


def test_deleting_a_project_cancels_its_jobs_and_no_others(workspace, project, entry, plan, swans, monkeypatch, until):
    monkeypatch.setattr(jobs, "MAX_RUNNING", 1)
    workspace.jobs.submit(plan.id, plan, "Running")
    process = workspace.jobs.get(plan.id).process
    monkeypatch.setattr(jobs, "MAX_RUNNING", 0)
    for id, data in (("a" * 16, project.dataset(entry)), ("b" * 16, swans)):
        workspace.jobs.submit(id, Preview(listings.to_listing(data), listings.sources(data), {}, 0), "")
    workspace.jobs.submit("c" * 16, replace(plan, project=workspace.create("Other").id), "")
    workspace.move_to_bin(project)
    assert [job.state for job in workspace.jobs.all()] == ["cancelled", "cancelled", "queued", "queued"]
    until(lambda: not psutil.pid_exists(process))
    with pytest.raises(ShapewrightError, match="in the bin"):
        workspace.jobs.rerun(workspace.jobs.get(plan.id))


def refusing(monkeypatch, owner, name, times):
    """Makes a function fail as it does on Windows while another process has the file open."""
    real, left = getattr(owner, name), list(range(times))

    def refuse(*arguments):
        if left and str(arguments[-1]).endswith("job.zip"):
            left.pop()
            raise PermissionError(13, "Access is denied")
        return real(*arguments)

    monkeypatch.setattr(owner, name, refuse)
    return left


def test_a_job_ends_well_on_windows_though_a_page_reads_its_record(workspace, plan, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_RUNNING", 0)
    workspace.jobs.submit(plan.id, plan, "")
    writes = refusing(monkeypatch, os, "replace", 3)
    workspace.jobs.report(plan.id, state="done")
    reads = refusing(monkeypatch, Path, "read_bytes", 2)
    assert workspace.jobs.get(plan.id).state == "done"
    assert not writes and not reads


def test_on_windows_a_job_has_its_own_group_and_console_and_low_priority(workspace, plan, monkeypatch):
    asked = {}

    def start(command, **how):
        asked.update(how)
        raise OSError(2, "Only simulated")

    monkeypatch.setattr(psutil, "WINDOWS", True)
    monkeypatch.setattr(subprocess, "Popen", start)
    workspace.jobs.submit(plan.id, plan, "")
    # The values are those of Microsoft's process creation flags.
    for flag in (0x00000200, 0x08000000, 0x00004000):
        assert asked["creationflags"] & flag
    assert "process_group" not in asked


def test_those_who_wait_are_told_their_place_and_served_in_order(until):
    turns, told, served, leaving = Turns(1), {}, [], threading.Event()

    def train(name):
        def progress(step, done):
            told[name] = step
            if name == "leaves" and leaving.is_set():
                raise InterruptedError

        with turns.taken(progress):
            served.append(name)

    with ThreadPoolExecutor(3) as pool, turns.taken(print):
        for name in ("first", "leaves", "last"):
            pool.submit(train, name)
            until(lambda name=name: name in told)
        places = dict(told)
        leaving.set()
        until(lambda: "number 2" in told["last"])
        assert not served
    assert "next" in places["first"] and "number 3" in places["last"]
    assert served == ["first", "last"]


def test_time_left_forgets_a_slow_start():
    assert seconds_left([0, 1], [0, 0]) is None
    assert seconds_left([0, 5], [0, 0.5]) == 5
    assert seconds_left([0, 60, 61, 62, 63], [0, 0.1, 0.2, 0.3, 0.4]) == pytest.approx(6)
