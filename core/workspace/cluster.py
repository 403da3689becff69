"""Sweeps and batch detection on a Dask cluster.

Photos, models and results travel as bytes, so workers need no shared disk. They travel inside tasks and are not
scattered, so the scheduler can redo whatever a lost worker held.
"""

import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..base.errors import ShapewrightError
from ..base.progress import Progress, quiet
from ..data.dataset import Dataset, Photo
from ..data.detections import Detections
from ..pipeline.model import Model
from . import listings, records
from .trial import Outcome, TrainingTrial, model_bytes
from .versions import versions

PATIENCE = 30  # seconds to wait for the scheduler, and again for its first worker
_PARCEL_BYTES = 4 << 20
_PARCEL_PHOTOS = 8


def attempt_on_cluster(
    trials: Sequence[TrainingTrial], dataset: Dataset, address: str, progress: Progress = quiet
) -> Iterator[tuple[int, Outcome, bytes]]:
    """Yield each trial's number, outcome and model file as it finishes."""
    used = sorted({*trials[0].split.train, *trials[0].split.score})
    with _connected(address) as client:
        listing = _send(client, records.to_bytes(listings.to_listing(dataset)))
        files = [_send(client, _files(parcel)) for parcel in _parcels([dataset.photos[place] for place in used])]
        tasks = [_submit(client, "train_and_score", records.to_bytes(trial), listing, *files) for trial in trials]
        progress("Sending the photos", 0)
        for count, (number, (outcome, model_file)) in enumerate(_finished(client, tasks, len(tasks)), 1):
            yield number, records.from_bytes(Outcome, outcome), model_file
            progress(f"Point {count} of {len(trials)}", count / len(trials))


def detect_on_cluster(
    model: Model,
    photos: Sequence[Photo],
    address: str,
    *,
    keep_weak: bool = False,
    outlines: bool = True,
    progress: Progress = quiet,
) -> list[Detections]:
    """Return what `detect_photos` would, computed by the cluster's workers."""
    parcels, found = _parcels(photos), {}
    with _connected(address) as client:
        sent = _send(client, model_bytes(model))
        tasks = (
            _submit(client, "find", sent, _listed(parcel), _files(parcel), keep_weak, outlines) for parcel in parcels
        )
        for number, results in _finished(client, tasks, 4 * sum(client.nthreads().values())):
            found[number] = [records.from_bytes(Detections, result) for result in results]
            progress("Detecting on the cluster", len(found) / len(parcels))
    return [detections for number in sorted(found) for detections in found[number]]


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        import dask.config
        from distributed import Client, KilledWorker
        from distributed.client import FutureCancelledError
    except ImportError as error:
        raise ShapewrightError('A cluster needs Dask. Install it with: pip install "distributed"') from error
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ShapewrightError(f"No Dask scheduler answers at {address}.") from error
    # Dask would advise against sending a model inside a task, which is done on purpose.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"}):
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError as error:
            raise ShapewrightError(f"The Dask scheduler at {address} has no workers.") from error
        try:
            yield client
        except KilledWorker as error:
            raise ShapewrightError("Several workers died on one task. They may need more memory.") from error
        except FutureCancelledError as error:
            raise ShapewrightError(f"The Dask scheduler at {address} went away.") from error


def _finished(client: Any, tasks: Iterable[Any], at_once: int) -> Iterator[tuple[int, Any]]:
    """Yield each task's number and result, with no more than `at_once` tasks submitted at a time."""
    from distributed import as_completed

    waiting, running = enumerate(tasks), as_completed(loop=client.loop)
    numbers: dict[str, int] = {}
    while True:
        while len(numbers) < max(at_once, 1) and (following := next(waiting, None)):
            numbers[following[1].key] = following[0]
            running.add(following[1])
        if not numbers:
            return
        task = next(running)
        problem, result = task.result()
        if problem:
            raise ShapewrightError(problem)
        yield numbers.pop(task.key), result


def _send(client: Any, value: object) -> Any:
    return client.submit(lambda given: given, value, key=f"parcel-{uuid.uuid4().hex}")


def _submit(client: Any, name: str, *arguments: object) -> Any:
    return client.submit(_caller(), name, versions()["shapewright"], *arguments, key=f"{name}-{uuid.uuid4().hex}")


def _caller() -> Callable[..., tuple[str, Any]]:
    """Dask sends an inner function by value, so it works whether a worker has an installation or a checkout."""

    def call(name: str, version: str, *arguments: object) -> tuple[str, Any]:
        import contextlib
        import importlib

        for package in ("core", "shapewright.core"):
            with contextlib.suppress(ModuleNotFoundError):
                remote = importlib.import_module(f"{package}.workspace.remote")
                break
        else:
            return "Shapewright is not installed on a worker of the cluster.", None
        return remote.call(name, version, *arguments)

    return call


def _parcels(photos: Sequence[Photo]) -> list[list[Photo]]:
    parcels: list[list[Photo]] = []
    size = 0
    for photo in photos:
        size += photo.source.stat().st_size
        if not parcels or size > _PARCEL_BYTES or len(parcels[-1]) == _PARCEL_PHOTOS:
            parcels.append([])
            size = photo.source.stat().st_size
        parcels[-1].append(photo)
    return parcels


def _listed(photos: Sequence[Photo]) -> bytes:
    return records.to_bytes(listings.to_listing(Dataset(tuple(photos))))


def _files(photos: Sequence[Photo]) -> dict[str, bytes]:
    return {listings.file_of(photo): photo.source.read_bytes() for photo in photos}
