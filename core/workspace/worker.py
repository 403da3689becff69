"""The process of one job: `python -m core.workspace.worker WORKSPACE JOB`."""

import os
import sys
import time
import traceback
from bisect import bisect
from contextlib import suppress

from ..base.errors import ShapewrightError
from ..base.progress import Progress
from .cache import LayeredCache
from .listings import from_listing
from .requests import Plan
from .store import Workspace

_REPORT_EVERY = 0.4  # seconds


def work(workspace: Workspace, id: str) -> None:
    jobs = workspace.jobs
    try:
        jobs.report(id, step="Loading")
        _do(workspace, id)
        ending = {"state": "done", "done": 1.0}
    except ShapewrightError as error:
        ending = {"state": "failed", "problem": str(error)}
    except Exception as error:
        traceback.print_exc()
        ending = {"state": "failed", "problem": f"{type(error).__name__}: see jobs/{id}/log.txt in the workspace."}
    jobs.report(id, ended=time.time(), **ending)
    jobs.dispatch()


def _do(workspace: Workspace, id: str) -> None:
    # These are imported here, so that a failure to load is reported like any other.
    from ..pipeline.model import save_model
    from ..pipeline.settings import Settings
    from ..pipeline.train import train
    from .results import current_values
    from .sweep import carry_out

    job = workspace.jobs.get(id)
    assert job is not None
    request, progress = workspace.jobs.request(job), _reporter(workspace, id)
    if isinstance(request, Plan):
        carry_out(workspace, request, progress)
    else:
        dataset = from_listing(request.listing, request.sources)
        settings = Settings().updated(current_values(request.settings))
        model = train(dataset, settings, seed=request.seed, progress=progress, cache=LayeredCache(workspace.cache))
        save_model(model, workspace.jobs.model_path(id))


def _reporter(workspace: Workspace, id: str) -> Progress:
    times, shares = [time.monotonic()], [0.0]

    def report(step: str, done: float) -> None:
        if time.monotonic() - times[-1] >= _REPORT_EVERY:
            times.append(time.monotonic())
            shares.append(max(done, shares[-1]))
            with suppress(ShapewrightError):
                workspace.jobs.report(id, step=step, done=shares[-1], seconds_left=seconds_left(times, shares))

    return report


def seconds_left(times: list[float], shares: list[float]) -> float | None:
    """Extrapolate from the latter half of the work so far, because a sweep's first point costs far more."""
    middle = bisect(shares, shares[-1] / 2) - 1
    gained = shares[-1] - shares[middle]
    return (1 - shares[-1]) * (times[-1] - times[middle]) / gained if gained > 0 else None


if __name__ == "__main__":
    # Pages come first. On Windows, which has no `nice`, the process was started at low priority.
    if hasattr(os, "nice"):
        os.nice(10)
    work(Workspace(sys.argv[1]), sys.argv[2])
