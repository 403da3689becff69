"""A shared server: many viewers, kills and a full disk, the cost of a sweep, and links without the key."""

import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from core.data.dataset import Dataset
from core.features.describer import DescriptorSettings
from core.formats.load import load_dataset
from core.formats.samples import load_sample
from core.mkl.settings import MklSettings
from core.pipeline.settings import Settings
from core.pipeline.train import train
from core.workspace import splits
from core.workspace.axes import parse_axis, points
from core.workspace.project import Project
from core.workspace.records import DataEntry
from core.workspace.requests import Plan
from core.workspace.roles import read_keys
from core.workspace.store import Workspace
from core.workspace.sweep import carry_out
from pages.ui.navigation import names

from . import faults, viewers
from .report import Cell, Table
from .serving import App, running_app

PARTS = ("viewers", "relearning", "faults", "sweep")
VIEWERS, ONLOOKERS, PAUSE = 30, 11, 5
_TRAINING = [f":{key}" for key in (*Settings().specs(), "seed")]
_RELEARNING = [
    *_TRAINING,
    *(f":mkl.{key}" for key in MklSettings().specs()),
    *(f":descriptors.{key}" for key in DescriptorSettings().specs()),
]
_RETRAINED = ("stages?stages.stage=edges", "stages?stages.stage=assembly", "detect", "kernels")


def run(data: Path, part: str) -> list[Table]:
    parts = {"viewers": _viewers, "relearning": _relearning, "faults": _faults, "sweep": _sweep}
    with tempfile.TemporaryDirectory() as folder:
        return parts[part](Path(folder), data)


def _viewers(folder: Path, data: Path) -> list[Table]:
    pages, moves = [name.lower() for name in names()], 8
    with _busy_server(folder, data) as (app, query, leaks):
        peak, busy = app.watch_memory(), sum(app.process.cpu_times()[:2])
        drawings = viewers.crowd(app.url, pages, query, VIEWERS, moves, PAUSE, _TRAINING)
        busy = (sum(app.process.cpu_times()[:2]) - busy) / (VIEWERS * (moves + 1))
    rows = [[*_timing(page.capitalize(), own), None, None] for page, own in drawings.items()]
    rows.append([*_timing("All", _joined(drawings)), peak(), busy])
    return [
        Table(
            f"{VIEWERS} viewers while a job trains",
            "Viewers with the viewer's key are spread over the pages of one server on loopback, which has drawn each "
            f"page once. Each opens a page on the bundled sample, then 8 times, about {PAUSE} s apart, moves a random "
            "slider to a random place, or redraws a page that has none. They move every slider that calls the "
            "server but the training settings: photos, modes, hashes and kernel weights. Meanwhile a job trains on the "
            "ETHZ swans without pause. A time runs from request to last message; the viewers speak Streamlit's "
            "protocol on the same machine and do not render.",
            ["Page", *_COLUMNS, "Server's peak, MB", "Its processor, s a redraw"],
            rows,
        ),
        Table(
            "Deep links without the key",
            "A link to each page, naming a project and its data set, sent to a sharing server that has just started. "
            "A leak is any element beyond the sign-in form, or the project's name in any message.",
            ["Links", "Leaks"],
            [[len(names()), leaks]],
        ),
    ]


def _relearning(folder: Path, data: Path) -> list[Table]:
    pages = [name.lower() for name in names()]
    with _busy_server(folder, data) as (app, query, _), ThreadPoolExecutor(1) as pool:
        peak = app.watch_memory()
        retraining = pool.submit(viewers.crowd, app.url, _RETRAINED, query, VIEWERS, 2, PAUSE, only=_RELEARNING)
        looking = viewers.crowd(app.url, pages, query, ONLOOKERS, 1, PAUSE, _RELEARNING, until=retraining.done)
        kinds = {"Display controls": _joined(looking), "Retraining": _joined(retraining.result())}
    rows = [
        [*_timing(kind, own), max(one.seconds for one in own), sum(one.queued for one in own), peak()]
        for kind, own in kinds.items()
    ]
    method = (
        f"{VIEWERS} viewers on Stages, Kernels and Detect each move a training setting twice, to random values, so "
        f"they relearn what few share. Until they are done, {ONLOOKERS} more, one on each page, move display "
        "controls as the viewers above do, and the job trains as above. The target is 2 s for every display control. "
        "Controls that redraw in the browser call no server, and are not counted."
    )
    columns = ["Moves", *_COLUMNS, "Slowest, s", "Shown a place in the queue", "Server's peak, MB"]
    return [Table(f"{VIEWERS} viewers who all retrain", method, columns, rows)]


_COLUMNS = ("Redraws", "Errors", "Median, s", "95th percentile, s", "Within 2 s, %")


@contextmanager
def _busy_server(folder: Path, data: Path) -> Iterator[tuple[App, str, int]]:
    """A server whose job trains throughout, a viewer's query, and how many pages showed anything without the key."""
    workspace, pages = Workspace(folder), [name.lower() for name in names()]
    project = workspace.create("Not for strangers")
    entry = project.add_dataset(load_sample(), "Not for strangers")
    carry_out(workspace, _plan(project, entry, faults.late_setting(3)))
    with running_app(folder, "--share") as app:
        locked = [viewers.look(app.url, page, f"project={project.id}&data={entry.id}") for page in pages]
        query = f"key={read_keys(folder)['viewer']}"
        for page in pages:
            viewers.look(app.url, page, query)
        # Every point changes the first stage, so the job is one whole training after another.
        plan = _plan(project, project.add_dataset(_swans(data), "Swans"), "examples.group_size=20:200:181")
        workspace.jobs.submit(plan.id, plan, "Training")
        try:
            yield app, query, sum(b"strangers" in one.sent or bool(set(one.kinds) - viewers.SIGN_IN) for one in locked)
            job = workspace.jobs.get(plan.id)
            if not job or job.state != "running":
                raise RuntimeError("The job did not last as long as the viewers.")
        finally:
            workspace.jobs.cancel(plan.id)


def _joined(drawings: dict[str, list[viewers.Drawing]]) -> list[viewers.Drawing]:
    return [drawing for own in drawings.values() for drawing in own]


def _plan(project: Project, entry: DataEntry, vary: str) -> Plan:
    return Plan(project.id, entry, Settings().values(), points([parse_axis(vary, Settings())], Settings()))


def _timing(name: str, drawings: list[viewers.Drawing]) -> list[Cell]:
    seconds = np.array([drawing.seconds for drawing in drawings])
    errors = sum(len(drawing.errors) for drawing in drawings)
    return [name, len(seconds), errors, *np.percentile(seconds, [50, 95]), 100 * (seconds <= 2).mean()]


def _faults(folder: Path, data: Path) -> list[Table]:
    (folder / "small").mkdir()
    results = {"Killed": faults.kills(folder / "kills", 25, 25), "Disk full": faults.full_disk(folder / "small")}
    return [
        Table(
            "Kills and a full disk",
            "A process is killed at a random moment, 25 times while it creates, edits, exports and imports projects, "
            "and 25 times while it trains and stores runs. Then that work fills a 48 MB memory file system, with a "
            "different room left each time. After every fault each record and model is opened, each photo's digest is "
            "checked, and everything that had been reported as stored is looked for.",
            ["Fault", "Times", "Things stored", "Times that anything was lost"],
            [[name, *(result.values() if result else [None] * 3)] for name, result in results.items()],
        )
    ]


def _sweep(folder: Path, data: Path) -> list[Table]:
    rows: list[list[Cell]] = []
    settings, vary = Settings(), faults.late_setting(20)
    for name, dataset in (("Bundled sample, three classes", load_sample()), ("ETHZ swans", _swans(data))):
        workspace = Workspace(folder / name)
        project = workspace.create(name)
        entry = project.add_dataset(dataset, name)
        carry_out(workspace, Plan(project.id, entry, settings.values(), seed=1))  # loads compiled code
        training = splits.take(dataset, splits.for_sweep(dataset).train)
        one = np.median([_seconds(train, training) for _ in range(3)], axis=0)
        plan = _plan(project, entry, vary)
        whole = _seconds(carry_out, workspace, plan)
        rows.append([name, len(plan.points), one[0], whole[0], *(whole / (len(plan.points) * one))])
    return [
        Table(
            "A sweep of a late stage",
            f"`--vary {vary}` from an empty cache, with every point scored on validation photos and stored, against "
            "as many bare trainings on the same photos, which score and store nothing (the median of three).",
            ["Data", "Points", "One training, s", "Sweep, s", "Share of as many trainings", "Share, by processor time"],
            rows,
        )
    ]


def _swans(data: Path) -> Dataset:
    return load_dataset(data / "ethz" / "Swans.train.json")


def _seconds(work: Callable[..., object], *arguments: object) -> tuple[float, float]:
    """By the clock, and of the processors."""
    clock, processor = time.perf_counter(), time.process_time()
    work(*arguments)
    return time.perf_counter() - clock, time.process_time() - processor
