"""A workspace put through kills and a full disk, for the benchmark and the tests alike."""

import hashlib
import io
import itertools
import json
import multiprocessing
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path

from core.base.errors import ShapewrightError
from core.data.dataset import Annotation, Dataset
from core.formats.samples import load_sample
from core.pipeline.model import load_model
from core.pipeline.settings import Settings
from core.workspace import records
from core.workspace.archive import export_project, import_project
from core.workspace.records import DataEntry, ProjectEntry, Run
from core.workspace.requests import Plan
from core.workspace.store import Workspace
from core.workspace.sweep import carry_out

from .processes import ROOT


def few_swans(train: int = 4, test: int = 1) -> Dataset:
    swans = [photo for photo in load_sample().photos if {item.label for item in photo.objects} == {"swan"}]
    return Dataset((*[p for p in swans if p.split == "train"][:train], *[p for p in swans if p.split == "test"][:test]))


def late_setting(steps: int) -> str:
    """For `--vary`."""
    return f"modes.variance=0.6:1:{steps}"


def contents(root: Path) -> set[str]:
    """The ids of all that a workspace holds. Raises unless every record, photo and model opens and is whole."""
    workspace, ids = Workspace(root), set()
    projects = [*workspace.projects(), *workspace.projects(deleted=True)]
    for path in root.glob("projects/[!.]*/project.zip"):
        records.load(ProjectEntry, path)
    for project in projects:
        for path in project.files(with_bin=True):
            if (
                path.parent.name in ("photos", "models")
                and hashlib.sha256(path.read_bytes()).hexdigest()[:32] != path.stem
            ):
                raise ShapewrightError(f"{path} is torn.")
        for run in project.entries(Run):
            load_model(project.model_file(run))
        ids |= {project.id, *(entry.id for entry in [*project.entries(DataEntry), *project.entries(Run)])}
        ids |= {label for entry in project.entries(DataEntry) for label in project.dataset(entry).labels}
    return ids


def saving(root: Path, turn: int) -> Iterator[str]:
    """Every kind of write, without end. Gives the id of each thing once it is stored."""
    workspace = Workspace(root)
    for step in itertools.count():
        project = workspace.create(f"Project {turn}.{step}")
        yield project.id
        entry = project.add_dataset(few_swans(2, 0), "Swans")
        yield entry.id
        oldest = workspace.projects()[0]
        label = f"edit {turn}.{step}"
        oldest.update_dataset(oldest.entries(DataEntry)[-1].id, _with_box(label))
        yield label
        oldest.change(oldest.entry, notes=label)
        export_project(project, file := io.BytesIO())
        yield import_project(workspace, file).id
        project.empty_bin([])


def training(root: Path, turn: int) -> Iterator[str]:
    workspace = Workspace(root)
    project = workspace.projects()[0]
    for step in itertools.count():
        plan = Plan(project.id, project.entries(DataEntry)[0], Settings().values(), seed=1000 * turn + step)
        yield carry_out(workspace, plan)[0].id


def prepare(root: Path) -> float:
    """A project with a run, and a second data set to edit. Gives the seconds that one more run takes."""
    project = Workspace(root).create("Earlier")
    project.add_dataset(few_swans(), "Trained")
    project.add_dataset(few_swans(2, 0), "Edited")
    next(runs := training(root, 0))
    started = time.perf_counter()
    next(runs)
    return time.perf_counter() - started


def kills(root: Path, saves: int, trainings: int) -> dict[str, int]:
    """Kill a process at a random moment of saving or of training, many times, checking everything after each."""
    run_seconds, rng = prepare(root), random.Random(0)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    works = [saving] * saves + [training] * trainings
    rng.shuffle(works)
    promised, losses = contents(root), 0
    for turn, work in enumerate(works, 1):
        reader, writer = context.Pipe(duplex=False)
        victim = context.Process(target=_report, args=(work, root, turn, writer))
        victim.start()
        writer.close()
        reader.recv()
        time.sleep(rng.uniform(0, 0.1 if work is saving else 2 * run_seconds))
        if not victim.is_alive():
            raise ShapewrightError("A process failed on what an earlier kill had left.")
        victim.kill()
        victim.join()
        promised |= set(_received(reader))
        losses += not promised <= contents(root)
    return {"faults": len(works), "stored": len(promised), "losses": losses}


def full_disk(folder: Path) -> dict[str, int] | None:
    """Fill a small memory file system that only our own child process sees. None where Linux gives us none."""
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=48m none "$0" && exec "$@"', str(folder)]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True).returncode:
        return None
    return json.loads(subprocess.check_output([*mounted, sys.executable, "-m", __name__, str(folder)], cwd=ROOT))


def _fill(folder: Path) -> dict[str, int]:
    """Leaves less and less room, so that the disk fills at a different write each time."""
    if shutil.disk_usage(folder).total > 64 << 20:
        raise ShapewrightError("This is not the small file system.")
    root, ballast = folder / "workspace", folder / "ballast"
    prepare(root)
    promised, losses = contents(root), 0
    trials = [(saving, room) for room in range(0, 280_000, 16_384)] + [(training, 0), (training, 20_000)]
    for turn, (work, room) in enumerate(trials, 1):
        ballast.write_bytes(bytes(shutil.disk_usage(folder).free - room))
        try:
            for id in work(root, turn):
                promised.add(id)
        except ShapewrightError as error:
            if "No space left" not in str(error) and "too little room" not in str(error):
                raise
        losses += not promised <= contents(root)
        ballast.unlink()
    promised.add(next(training(root, len(trials) + 1)))  # and with room again, work goes on
    return {"faults": len(trials), "stored": len(promised), "losses": losses + (not promised <= contents(root))}


def _with_box(label: str) -> Callable[[Dataset], Dataset]:
    def change(dataset: Dataset) -> Dataset:
        first, *rest = dataset.photos
        return replace(
            dataset, photos=(replace(first, objects=(*first.objects, Annotation(label, (1, 2, 30, 40)))), *rest)
        )

    return change


def _report(work: Callable[[Path, int], Iterator[str]], root: Path, turn: int, pipe: Connection) -> None:
    load_sample()
    pipe.send("ready")
    for id in work(root, turn):
        pipe.send(id)


def _received(pipe: Connection) -> Iterator[str]:
    try:
        while True:
            yield pipe.recv()
    except EOFError:
        pipe.close()


if __name__ == "__main__":
    print(json.dumps(_fill(Path(sys.argv[1]))))
