"""A model run on photos."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from ..base.parallel import thread_map
from ..base.progress import Progress, quiet
from ..data.dataset import Photo
from ..data.detections import Detections, combine
from ..data.images import shrink
from ..detection.scene import Scene
from .material import open_scene, working_side
from .model import Model


def detect(model: Model, pixels: Array, *, keep_weak: bool = False, outlines: bool = True) -> Detections:
    """The objects in upright (height, width, 3) 8-bit RGB pixels. `keep_weak` also gives those scored under 0.5."""
    if pixels.ndim != 3 or pixels.shape[2] != 3 or pixels.dtype != np.uint8 or not pixels.size:
        raise ShapewrightError(f"Pixels must be (height, width, 3) uint8, not {pixels.shape} {pixels.dtype}.")
    scene = Scene(np.ascontiguousarray(shrink(pixels, _side(model))), (pixels.shape[1], pixels.shape[0]))
    return _search(model, scene, keep_weak, outlines)


def detect_photos(
    model: Model, photos: Sequence[Photo], *, keep_weak: bool = False, outlines: bool = True, progress: Progress = quiet
) -> list[Detections]:
    """`detect` on each photo, using every core."""
    side = _side(model)
    return thread_map(
        lambda photo: _search(model, open_scene(photo, side), keep_weak, outlines), photos, progress, "Detecting"
    )


def _side(model: Model) -> int:
    return working_side(min(detector.proposer.smallest for detector in model.classes))


def _search(model: Model, scene: Scene, keep_weak: bool, outlines: bool) -> Detections:
    return combine(thread_map(lambda item: item.find(scene, keep_weak=keep_weak, outlines=outlines), model.classes))
