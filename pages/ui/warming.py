"""The samples learnt ahead of time, in the order in which a visitor is likely to want them."""

from core.classification.study import Study, kinds_sample
from core.deformation.settings import ModeSettings
from core.formats.samples import load_sample
from core.formats.shapes.samples import SHAPE_SAMPLES
from core.mkl.settings import MklSettings
from core.pipeline.detect import detect_photos
from core.pipeline.settings import Settings
from core.teaching import claims
from core.workspace import splits

from . import server, training
from .modes.source import bundled
from .modes.study import SIGMAS, scoreboard_of


def learn_samples() -> None:
    sample = load_sample()
    model = training.quick(splits.training(sample), Settings(), 0)
    detect_photos(model, sample.photos[-1:])  # loads the detector's compiled code

    study = Study(kinds_sample(), cache=server.cache(), memory=server.cache().memory)
    study.suggested(searching=False)  # Clusters
    study.model(MklSettings())  # Kernels
    claims.kernel_findings(study)  # the methods compared, on Kernels and at the end of the Tour
    claims.grouping_findings(study)

    shapes = bundled(next(iter(SHAPE_SAMPLES)))
    for sigma in SIGMAS:  # the verdict on Modes at each stop of the slider
        scoreboard_of(shapes, ModeSettings(sigma=sigma), 0)

    training.quick(splits.training(load_sample("worms")), Settings(), 0)  # Home and the Tour lead to them.
