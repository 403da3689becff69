"""Training: every stage, for every class."""

from collections.abc import Sequence

from ..base.cache import Cache
from ..base.errors import ShapewrightError
from ..base.progress import Progress, quiet, within
from ..data.dataset import Dataset
from ..detection.detector import Detector
from .material import Scenes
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
    """Learn every class of the data set, or only `labels`. The same data, settings and seed give the same model."""
    if not dataset.photos:
        raise ShapewrightError("There are no photos to learn from. Add some, with a box round each object.")
    if not dataset.labels:
        raise ShapewrightError("None of the photos has a box. Add an annotation file, or draw boxes on the Data page.")
    settings, scenes = settings or Settings(), Scenes()
    # All are gathered first, so that a wrong label fails at once. Each is let go when learnt, with all its stages.
    waiting = [
        Stages(dataset, label, settings, seed, cache, scenes) for label in dict.fromkeys(labels or dataset.labels)
    ]
    count = len(waiting)
    detectors = [_learn(waiting.pop(0), within(progress, done / count, (done + 1) / count)) for done in range(count)]
    return Model(tuple(detectors), settings, seed)


def _learn(stages: Stages, progress: Progress) -> Detector:
    progress("Mirroring and grouping", 0)
    groups = stages.groups
    for group in groups:
        share = within(progress, 0.1 + 0.3 * group / len(groups), 0.1 + 0.3 * (group + 1) / len(groups))
        share("Assembling the shape", 0)
        stages.refinement(group, within(share, 0.6, 1))
    progress("Learning templates", 0.4)
    stages.mining(within(progress, 0.5, 0.75))
    stages.verification(within(progress, 0.75, 0.98))
    detector = stages.detector()
    progress("Done", 1)
    return detector
