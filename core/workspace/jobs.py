"""The queue of background jobs. It consists only of files and processes, so jobs outlive pages and servers alike.

There is no daemon: whoever submits a job, ends one or sees one die starts the next.
"""

import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil

from ..base.errors import ShapewrightError
from ..base.parallel import CORES
from . import records
from .project import Project, checked_id, holding
from .requests import Plan, Preview

MAX_RUNNING = min(max(3, CORES // 2), 8)
MAX_WAITING = 16
MAX_KEPT = 40  # finished jobs

# These are Windows' CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW and BELOW_NORMAL_PRIORITY_CLASS.
_WINDOWS_FLAGS = 0x200 | 0x8000000 | 0x4000


@dataclass(frozen=True, kw_only=True)
class Job:
    id: str
    title: str
    owner: str  # tells people apart, to share the places fairly
    project: str = ""  # empty for a preview
    state: str = "queued"  # then "running", and one of "done", "failed", "cancelled" and "killed"
    submitted: float = 0
    started: float = 0
    ended: float = 0
    process: int = 0
    step: str = ""
    done: float = 0
    seconds_left: float | None = None
    problem: str = ""

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")


class Jobs:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = root / "jobs"

    def folder(self, id: str) -> Path:
        return self._folder / checked_id(id)

    def model_path(self, id: str) -> Path:
        """Return the path at which a preview leaves its model."""
        return self.folder(id) / "preview.model"

    def get(self, id: str) -> Job | None:
        try:
            job = records.read(Job, self.folder(id) / "job.zip")
            if job.state != "running" or _process_of(job):
                return job
            # The job may have finished between reading its record and looking for its process.
            job = records.read(Job, self.folder(id) / "job.zip")
        except ShapewrightError:
            return None
        return replace(job, state="killed") if job.state == "running" and not _process_of(job) else job

    def all(self) -> list[Job]:
        """Return every job, oldest first."""
        jobs = (self.get(path.parent.name) for path in self._folder.glob("*/job.zip"))
        return sorted(filter(None, jobs), key=lambda job: job.submitted)

    def submit(self, id: str, request: Plan | Preview, title: str, owner: str = "") -> None:
        """Queue the request, unless the same one is waiting or running."""
        with self._turn():
            if (job := self.get(id)) and job.active:
                return
            if isinstance(request, Plan):
                Project(self._root / "projects" / checked_id(request.project)).require_open()
            job = Job(id=id, title=title, owner=owner, project=request.project if isinstance(request, Plan) else "")
            self._make_room(job)
            records.write(request, self.folder(id) / "request.zip")
            self._write(replace(job, submitted=time.time()))
        self.dispatch()

    def request(self, job: Job) -> Plan | Preview:
        path = self.folder(job.id) / "request.zip"
        return records.load(Plan, path) if job.project else records.load(Preview, path)

    def works_on(self, job: Job, project: Project) -> bool:
        """Tell whether the job adds runs to the project, or trains a preview on the project's photos."""
        with suppress(ShapewrightError):
            if not job.project and isinstance(request := self.request(job), Preview):
                return any(Path(source).is_relative_to(project.folder) for source in request.sources.values())
        return job.project == project.id

    def rerun(self, job: Job) -> None:
        self.submit(job.id, self.request(job), job.title, job.owner)

    def cancel(self, *ids: str) -> None:
        """Stop these jobs at once. That is safe at any moment, because every file is put in place by one rename."""
        with self._turn():
            for job in filter(None, map(self.get, ids)):
                if job.active:
                    _kill(job)
                    self._write(replace(job, state="cancelled", ended=time.time()))
        self.dispatch()

    def report(self, id: str, **changes: Any) -> None:
        """Record a job's progress. Only the job's own process calls this."""
        with self._turn():
            self._write(replace(records.read(Job, self.folder(id) / "job.zip"), **changes))

    def dispatch(self) -> None:
        """Start as many waiting jobs as there are places. Nobody who has a job running takes the last place."""
        with suppress(ShapewrightError), self._turn():
            while True:
                jobs = self.all()
                owners = [job.owner for job in jobs if job.state == "running"]
                free = MAX_RUNNING - len(owners)
                ready = [job for job in jobs if job.state == "queued" and free > (job.owner in owners)]
                if not ready:
                    return
                self._start(min(ready, key=lambda job: owners.count(job.owner)))

    def _start(self, job: Job) -> None:
        # This does not use multiprocessing, because its children can run Streamlit's script again.
        package = str(__package__)
        try:
            with (self.folder(job.id) / "log.txt").open("wb") as log:
                process = subprocess.Popen(
                    [sys.executable, "-m", f"{package}.worker", str(self._root), job.id],
                    cwd=Path(__file__).resolve().parents[package.count(".") + 1],
                    stdin=subprocess.DEVNULL, stdout=log, stderr=log, **_detached(),
                )  # fmt: skip
        except OSError as error:
            self._write(replace(job, state="failed", problem=f"It could not start: {error.strerror}."))
            return
        threading.Thread(target=self._follow, args=(process,), daemon=True).start()
        try:
            self._write(replace(job, state="running", started=time.time(), process=process.pid, step="Starting"))
        except ShapewrightError:
            process.kill()
            raise

    def _follow(self, process: subprocess.Popen[bytes]) -> None:
        if process.wait():
            time.sleep(1)  # On a full disk each start fails at once.
            self.dispatch()

    def _make_room(self, job: Job) -> None:
        jobs = self.all()
        waiting = [other for other in jobs if other.state == "queued"]
        # Viewers can ask only for previews, and so can never fill the queue against editors.
        if len(waiting) >= (MAX_WAITING if job.project else MAX_WAITING // 2):
            raise ShapewrightError(f"{len(waiting)} jobs are waiting already. Try again when some have finished.")
        for kept in (True, False):
            for old in [other for other in jobs if not other.active and bool(other.project) == kept][:-MAX_KEPT]:
                shutil.rmtree(self.folder(old.id), ignore_errors=True)

    def _write(self, job: Job) -> None:
        records.write(job, self.folder(job.id) / "job.zip")

    def _turn(self) -> Any:
        return holding(self._root / ".jobs.lock")


def _detached() -> dict[str, Any]:
    """Return the arguments of `Popen` that keep Ctrl-C in the server's terminal from reaching a job.

    On Windows they also lower its priority. Elsewhere the job does that itself.
    """
    return {"creationflags": _WINDOWS_FLAGS} if psutil.WINDOWS else {"process_group": 0}


def _kill(job: Job) -> None:
    if job.state == "running" and (process := _process_of(job)):
        members = [process]
        with suppress(psutil.NoSuchProcess):
            members += process.children(recursive=True)
        for member in members:
            with suppress(psutil.NoSuchProcess):
                member.kill()


def _process_of(job: Job) -> psutil.Process | None:
    """Return None if the process has died. After a restart of the machine, another program may have its number."""
    with suppress(psutil.Error):
        process = psutil.Process(job.process)
        # A process has no command line for its first moment.
        ours = job.id in process.cmdline() or 0 <= time.time() - job.started < 1
        if ours and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None
