"""One training and its score: the unit of work that runs here or on a cluster."""

import io
import time
from dataclasses import dataclass, field
from typing import Any

from ..base import storage
from ..base.cache import Cache
from ..base.errors import ShapewrightError
from ..base.progress import Progress, quiet, within
from ..data.dataset import Dataset
from ..evaluation.scores import evaluate
from ..pipeline.model import KIND, VERSION, Model
from ..pipeline.settings import Settings
from ..pipeline.train import train
from .listings import content_key
from .splits import Split, take
from .validation import find_for_scoring


@dataclass(frozen=True)
class TrainingTrial:
    settings: dict[str, Any]
    seed: int
    labels: tuple[str, ...]  # empty for every class
    split: Split


@dataclass(frozen=True)
class Outcome:
    metrics: dict[str, Any] = field(default_factory=dict)
    train_seconds: float = 0
    detect_seconds: float = 0
    problem: str = ""


def attempt(trial: TrainingTrial, dataset: Dataset, cache: Cache, progress: Progress = quiet) -> tuple[Outcome, bytes]:
    """Return the outcome and the model's file. A failure is returned as an outcome, so that a sweep can go on."""
    training, photos = take(dataset, trial.split.train), take(dataset, trial.split.score).photos
    try:
        started = time.perf_counter()
        model = train(
            training, Settings().updated(trial.settings), labels=trial.labels or None, seed=trial.seed,
            progress=within(progress, 0, 0.8), cache=cache,
        )  # fmt: skip
        outcome = Outcome(train_seconds=time.perf_counter() - started)
        if photos:
            found, seconds = find_for_scoring(model, content_key(training), photos, within(progress, 0.8, 1))
            outcome = Outcome(evaluate(photos, found, model.labels).summary(), outcome.train_seconds, seconds)
    except ShapewrightError as error:
        return Outcome(problem=str(error)), b""
    return outcome, model_bytes(model)


def model_bytes(model: Model) -> bytes:
    with io.BytesIO() as file:
        storage.dump(model, file, kind=KIND, version=VERSION)
        return file.getvalue()
