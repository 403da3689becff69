"""Detections to score a run by, at little cost: what a sweep's earlier point has found is not sought again."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..base.cache import MemoryCache
from ..base.digest import digest
from ..base.parallel import thread_map
from ..base.progress import Progress, quiet
from ..data.dataset import Photo
from ..data.detections import Detections
from ..detection.detector import Detector
from ..pipeline.detect import detect_photos
from ..pipeline.model import Model
from ..pipeline.order import settings_behind

_answers = MemoryCache(100 << 20)


def find_for_scoring(
    model: Model, trained_on: str, photos: Sequence[Photo], progress: Progress = quiet
) -> tuple[list[Detections], float]:
    """The detections of `keep_weak`, and the processor seconds that a photo usually takes.

    `trained_on` is a digest of the training data.
    """
    # The first detection of a process loads compiled code, which is no cost of these settings.
    _answers.fetch("warm", list, lambda: detect_photos(model, photos[:1], keep_weak=True))
    keys = [_keys(model, detector, trained_on) for detector in model.classes]
    results = thread_map(lambda photo: _find(model, keys, photo), photos, progress, "Scoring")
    return [found for found, _ in results], sum(seconds for _, seconds in results) / len(photos)


class _Keys(NamedTuple):
    """What the answers of one class's slow steps depend on, apart from the photo."""

    proposer: str
    verifier: str
    outliners: list[str]


def _keys(model: Model, detector: Detector, trained_on: str) -> _Keys:
    def behind(stage: str) -> str:
        return digest(trained_on, model.seed, detector.label, stage, settings_behind(stage, model.settings))

    # By content, since many settings give the same outliner: a little more variance seldom keeps another mode.
    return _Keys(behind("mining"), behind("verification"), list(map(digest, detector.outliners)))


def _find(model: Model, keys: list[_Keys], photo: Photo) -> tuple[Detections, float]:
    costs: list[float] = []
    model = _remembering(model, keys, photo, costs)
    # The time to report is that of a plain search. The search for weak detections then repeats none of its work.
    detect_photos(model, [photo])
    seconds = sum(costs)
    return detect_photos(model, [photo], keep_weak=True)[0], seconds


def _remembering(model: Model, keys: list[_Keys], photo: Photo, costs: list[float]) -> Model:
    """The model for one photo, with its three slow steps remembered. Each adds to `costs` what it first cost."""

    def step(part: Any, method: str, behind: str, by_arguments: bool = False) -> Any:
        def answer(scene: object, *arguments: object) -> object:
            key = digest(behind, photo.content_digest, arguments if by_arguments else ())
            result, seconds = _answers.fetch(key, tuple, lambda: _timed(getattr(part, method), scene, *arguments))
            costs.append(seconds)
            return result

        return None if part is None else _Overriding(part, **{method: answer})

    detectors = tuple(
        replace(
            one,
            proposer=step(one.proposer, "propose", own.proposer),
            verifier=step(one.verifier, "margins", own.verifier),
            outliners=tuple(
                step(outliner, "fit", key, by_arguments=True)
                for outliner, key in zip(one.outliners, own.outliners, strict=True)
            ),
        )
        for one, own in zip(model.classes, keys, strict=True)
    )
    return replace(model, classes=detectors)


def _timed(work: Callable[..., object], *arguments: object) -> tuple[object, float]:
    """By the thread's own clock, which other work on the machine hardly disturbs."""
    started = time.thread_time()
    return work(*arguments), time.thread_time() - started


class _Overriding:
    """`part`, but for the given methods."""

    def __init__(self, part: object, **methods: object) -> None:
        vars(self).update(methods, _part=part)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._part, name)
