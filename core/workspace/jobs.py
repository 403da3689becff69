"""The queue of background jobs. It is only files and processes, so jobs outlive pages and servers alike.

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
from .project import checked_id, holding
from .requests import Plan, Preview

MAX_RUNNING = min(max(3, CORES // 2), 8)
MAX_WAITING = 16
MAX_KEPT = 40  # finished jobs


@dataclass(frozen=True, kw_only=True)
class Job:
    id: str
    title: str
    owner: str  # tells people apart, to share the places fairly
    project: str = ""  # none for a preview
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
        """Where a preview leaves its model."""
        return self.folder(id) / "preview.model"

    def get(self, id: str) -> Job | None:
        try:
            job = records.read(Job, self.folder(id) / "job.zip")
            if job.state != "running" or _process_of(job):
                return job
            # It may have ended well between the reading and the looking.
            job = records.read(Job, self.folder(id) / "job.zip")
        except ShapewrightError:
            return None
        return replace(job, state="killed") if job.state == "running" and not _process_of(job) else job

    def all(self) -> list[Job]:
        """Oldest first."""
        jobs = (self.get(path.parent.name) for path in self._folder.glob("*/job.zip"))
        return sorted(filter(None, jobs), key=lambda job: job.submitted)

    def submit(self, id: str, request: Plan | Preview, title: str, owner: str = "") -> None:
        """Queue the request, unless the same one is waiting or running."""
        with self._turn():
            if (job := self.get(id)) and job.active:
                return
            job = Job(id=id, title=title, owner=owner, project=request.project if isinstance(request, Plan) else "")
            self._make_room(job)
            records.write(request, self.folder(id) / "request.zip")
            self._write(replace(job, submitted=time.time()))
        self.dispatch()

    def request(self, job: Job) -> Plan | Preview:
        path = self.folder(job.id) / "request.zip"
        return records.load(Plan, path) if job.project else records.load(Preview, path)

    def rerun(self, job: Job) -> None:
        self.submit(job.id, self.request(job), job.title, job.owner)

    def cancel(self, id: str) -> None:
        """Stops it at once. That is safe at any moment, because every file is put in place by one rename."""
        with self._turn():
            if (job := self.get(id)) and job.active:
                if job.state == "running" and (process := _process_of(job)):
                    with suppress(psutil.NoSuchProcess):
                        for member in [*process.children(recursive=True), process]:
                            member.kill()
                self._write(replace(job, state="cancelled", ended=time.time()))
        self.dispatch()

    def report(self, id: str, **changes: Any) -> None:
        """For the job's own process."""
        with self._turn():
            self._write(replace(records.load(Job, self.folder(id) / "job.zip"), **changes))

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
        # Not multiprocessing, whose children can run Streamlit's script again. Its own group spares it Ctrl-C.
        package = str(__package__)
        try:
            with (self.folder(job.id) / "log.txt").open("wb") as log:
                process = subprocess.Popen(
                    [sys.executable, "-m", f"{package}.worker", str(self._root), job.id],
                    cwd=Path(__file__).resolve().parents[package.count(".") + 1],
                    stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0,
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
            time.sleep(1)  # on a full disk each start fails at once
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


def _process_of(job: Job) -> psutil.Process | None:
    """None if it has died. After a restart of the machine, its number may belong to a stranger."""
    with suppress(psutil.Error):
        process = psutil.Process(job.process)
        # A process has no command line for its first moment.
        ours = job.id in process.cmdline() or 0 <= time.time() - job.started < 1
        if ours and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None
