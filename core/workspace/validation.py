"""Detections to score a run by, at little cost: what a sweep's earlier point has found is not sought again."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from ..base.cache import MemoryCache
from ..base.digest import digest
from ..base.parallel import thread_map
from ..base.progress import Progress, quiet
from ..data.dataset import Photo
from ..data.detections import Detections
from ..detection.context import ImageContext
from ..pipeline.detect import detect_photos, opened, search
from ..pipeline.model import Model

_answers = MemoryCache(100 << 20)


def find_for_scoring(
    model: Model, trained_on: str, photos: Sequence[Photo], progress: Progress = quiet
) -> tuple[list[Detections], float]:
    """The detections of `keep_weak`, and the processor seconds that a photo usually takes.

    `trained_on` is a digest of the training data.
    """
    # The first detection of a process loads compiled code, which is no cost of these settings.
    _answers.fetch("warm", list, lambda: detect_photos(model, photos[:1], keep_weak=True))
    # By content, since many settings give the same part: a little more variance seldom keeps another mode.
    parts = [part for one in model.classes for part in one.parts]
    keys = {id(part): digest(trained_on, part) for part in parts}
    results = thread_map(lambda photo: _find(model, keys, photo), photos, progress, "Scoring")
    return [found for found, _ in results], sum(seconds for _, seconds in results) / len(photos)


def _find(model: Model, keys: dict[int, str], photo: Photo) -> tuple[Detections, float]:
    image, costs = opened(photo, model), []

    def remembered(method: Any, image: ImageContext, *arguments: object) -> object:
        key = digest(keys[id(method.__self__)], photo.content_digest, image.pixels.shape, arguments)
        result, seconds = _answers.fetch(key, tuple, lambda: _timed(method, image, *arguments))
        costs.append(seconds)
        return result

    # The time to report is that of a plain search. The search for weak detections then repeats none of its work.
    search(model, image, call=remembered)
    seconds = sum(costs)
    return search(model, image, keep_weak=True, call=remembered), seconds


def _timed(work: Callable[..., object], *arguments: object) -> tuple[object, float]:
    """By the thread's own clock, which other work on the machine hardly disturbs."""
    started = time.thread_time()
    return work(*arguments), time.thread_time() - started
