"""Training: every stage, for every class."""

from collections.abc import Sequence

from ..base.cache import Cache
from ..base.errors import ShapewrightError
from ..base.progress import Progress, quiet, within
from ..data.dataset import Dataset
from ..detection.context import ImageCache
from ..neural.weights import NETWORKS
from .model import Model
from .settings import Settings
from .stages import Stages


def train(
    dataset: Dataset,
    settings: Settings | None = None,
    *,
    labels: Sequence[str] | None = None,
    seed: int = 0,
    progress: Progress = quiet,
    cache: Cache | None = None,
) -> Model:
    """Learn to find and outline the boxed objects. The same data, settings and seed give the same model.

    Args:
        dataset: Photos with boxes. All of them train, even those marked as test.
        settings: By default, `Settings()`.
        labels: The classes to learn; by default, all.
        seed: Of every random choice.
        progress: Called with the step's name and the share done.
        cache: Keeps the stages' results, so that a second training redoes only what a change reaches.
    """
    if not dataset.photos:
        raise ShapewrightError("There are no photos to learn from. Add some, with a box round each object.")
    if not dataset.labels:
        raise ShapewrightError("None of the photos has a box. Add an annotation file, or draw boxes on the Data page.")
    settings, images = settings or Settings(), ImageCache()
    # All are gathered first, so that a wrong label fails at once. Each is let go when learnt, with all its stages.
    waiting = [
        Stages(dataset, label, settings, seed, cache, images) for label in dict.fromkeys(labels or dataset.labels)
    ]
    for weights in NETWORKS if settings.neural else ():
        weights.folder(within(progress, 0, 0))
    count, detectors, notes = len(waiting), [], list[str]()
    landmarks = {}
    for done in range(count):
        stages = waiting.pop(0)
        images.make_room(stages.training.photos)
        detectors.append(stages.learn(within(progress, done / count, (done + 1) / count)))
        if stages.landmarks().placer:
            landmarks[stages.label] = stages.landmarks()
        notes += stages.notes()
    progress("Done", 1)
    return Model(tuple(detectors), settings, seed, tuple(notes), landmarks)
