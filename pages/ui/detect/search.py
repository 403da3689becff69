"""The model on the page and what it finds, each photo searched once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from core.base.digest import digest
from core.base.parallel import thread_map
from core.data.dataset import Photo
from core.data.detections import Detections
from core.data.images import BadPhoto
from core.evaluation.classes import THRESHOLD as USUAL
from core.evaluation.counting import passing as passing
from core.figures.detections import photo_sketch
from core.figures.sketch import Sketch
from core.pipeline.detect import detect_photos
from core.pipeline.model import Model
from core.workspace import ready

from .. import link, page, state
from ..live import dials

THRESHOLD = dials.steps("detect.threshold", 0.01, 0.99, 0.01)


@dataclass(frozen=True)
class Summary:
    labels: tuple[str, ...]
    notes: tuple[str, ...]


class Search:
    """Where the results come with the app, as the first sample's do, the model is not trained until it is needed."""

    def __init__(self, load: Callable[[], Model], key: str, file_name: str = "") -> None:
        """`key` changes whenever the model does. `file_name` is that of a model that was opened, not trained here."""
        self._load, self.key, self.file_name = load, key, file_name
        self.summary = ready.fetch(f"summary {key}", Summary, lambda: Summary(self.model.labels, self.model.notes))

    @classmethod
    def of_current_data(cls) -> Search:
        run = state.run()
        return cls(state.model, digest(state.dataset_key(), state.settings(), state.seed(), run.id if run else ""))

    @cached_property
    def model(self) -> Model:
        """Ask for it first in the page's own thread, since training draws its progress."""
        return self._load()

    def cached[T](self, what: object, photos: Sequence[Photo], compute: Callable[[], T]) -> T:
        """Kept until the model, the photos or their labels change."""
        truth = [(p.content_digest, p.file_name, p.labelled, p.partial, p.objects) for p in photos]
        kind: Any = object
        return state.memory().fetch(digest(what, self.key, truth), kind, compute)

    def find(self, photos: Sequence[Photo]) -> list[Detections]:
        """Weak detections too, so that no threshold needs another search. A damaged photo has none."""
        cache = state.cache()

        def key(photo: Photo) -> str:
            return f"found {self.key} {photo.content_digest}"

        def search(photo: Photo) -> Detections:
            try:
                return cache.fetch_unsaved(
                    key(photo), Detections, lambda: detect_photos(self.model, [photo], keep_weak=True)[0]
                )
            except BadPhoto:
                return Detections()

        if not all(ready.has(key(photo)) for photo in photos):
            _ = self.model
        with page.progress() as progress:
            return thread_map(search, photos, progress, "Searching the photos")


def threshold_now() -> float:
    """The threshold on screen. It moves without a rerun, so a callback must ask here and not use what was drawn."""
    return float(link.get(THRESHOLD.key, str(USUAL)))


def backdrop(photo: Photo, side: int) -> Sketch:
    return state.memory().fetch(f"backdrop {photo.content_digest} {side}", Sketch, lambda: photo_sketch(photo, side))
