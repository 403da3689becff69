"""What a Dask worker does with the bytes that `cluster` sends it."""

import io
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..base.cache import MemoryCache
from ..base.errors import ShapewrightError
from ..data.dataset import Dataset
from ..pipeline.detect import detect_photos
from ..pipeline.model import load_model
from . import listings, records
from .records import Listing
from .trial import TrainingTrial, attempt
from .versions import versions

# This cache outlives a task, so a worker's later points reuse the stages of its earlier ones.
_cache = MemoryCache()


def call(name: str, version: str, *arguments: Any) -> tuple[str, Any]:
    """Run the named task. Return an error message and None, or an empty message and the result."""
    if version != versions()["shapewright"]:
        return f"A worker has Shapewright {versions()['shapewright']}, but this is {version}. Install the same.", None
    try:
        return "", _TASKS[name](*arguments)
    except ShapewrightError as error:
        return str(error), None


def train_and_score(trial: bytes, listing: bytes, *files: dict[str, bytes]) -> tuple[bytes, bytes]:
    with _unpacked(listing, *files) as dataset:
        outcome, model_file = attempt(records.from_bytes(TrainingTrial, trial), dataset, _cache)
    return records.to_bytes(outcome), model_file


def find(model_file: bytes, listing: bytes, files: dict[str, bytes], keep_weak: bool, outlines: bool) -> list[bytes]:
    with _unpacked(listing, files) as dataset:
        model = load_model(io.BytesIO(model_file))
        found = detect_photos(model, dataset.photos, keep_weak=keep_weak, outlines=outlines)
    return [records.to_bytes(detections) for detections in found]


@contextmanager
def _unpacked(listing: bytes, *parcels: dict[str, bytes]) -> Iterator[Dataset]:
    with tempfile.TemporaryDirectory(prefix="shapewright-") as folder:
        for parcel in parcels:
            for name, data in parcel.items():
                Path(folder, name).write_bytes(data)
        yield listings.from_listing(records.from_bytes(Listing, listing), Path(folder))


_TASKS: dict[str, Callable[..., Any]] = {"train_and_score": train_and_score, "find": find}
