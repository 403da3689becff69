"""The model on the page and what it finds, each photo searched once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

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

from .. import link, page, state
from ..live import dials

T = TypeVar("T")
THRESHOLD = dials.steps("detect.threshold", 0.01, 0.99, 0.01)


@dataclass(frozen=True)
class Search:
    model: Model
    key: str  # changes whenever the model does
    file_name: str = ""  # of a model that was opened, not trained here

    @classmethod
    def of_current_data(cls) -> "Search":
        run = state.run()
        return cls(state.model(), digest(state.dataset_key(), state.settings(), state.seed(), run.id if run else ""))

    def cached(self, what: object, photos: Sequence[Photo], compute: Callable[[], T]) -> T:
        """Kept until the model, the photos or their labels change."""
        truth = [(p.content_digest, p.file_name, p.labelled, p.partial, p.objects) for p in photos]
        kind: Any = object
        return state.memory().fetch(digest(what, self.key, truth), kind, compute)

    def find(self, photos: Sequence[Photo]) -> list[Detections]:
        """Weak detections too, so that no threshold needs another search. A damaged photo has none."""
        memory = state.memory()

        def search(photo: Photo) -> Detections:
            try:
                return memory.fetch(
                    f"found {self.key} {photo.content_digest}",
                    Detections,
                    lambda: detect_photos(self.model, [photo], keep_weak=True)[0],
                )
            except BadPhoto:
                return Detections()

        with page.progress() as progress:
            return thread_map(search, photos, progress, "Searching the photos")


def threshold_now() -> float:
    """The threshold on screen. It moves without a rerun, so a callback must ask here and not use what was drawn."""
    return float(link.get(THRESHOLD.key, str(USUAL)))


def backdrop(photo: Photo, side: int) -> Sketch:
    return state.memory().fetch(f"backdrop {photo.content_digest} {side}", Sketch, lambda: photo_sketch(photo, side))
