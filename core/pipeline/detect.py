"""A model run on photos."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base.errors import ShapewrightError
from ..base.parallel import thread_map
from ..base.progress import Progress, quiet, within
from ..crowds.detector import CrowdDetector
from ..crowds.rivals import contested
from ..data.dataset import Photo
from ..data.detections import Detections, combine
from ..data.images import ImageLike, as_rgb, shrink
from ..detection.context import ImageContext, open_image
from ..detection.detector import Call, call_now
from ..landmarks.stage import with_landmarks
from .model import Model


def detect(model: Model, pixels: ImageLike, *, keep_weak: bool = False, outlines: bool = True) -> Detections:
    """The objects in one photo.

    Args:
        model: From `train` or `load_model`.
        pixels: A path, a `Photo`, a PIL image, or a grey, RGB or RGBA array of any depth.
        keep_weak: Also give the detections scored under 0.5.
        outlines: False gives boxes alone, which is faster.
    """
    if isinstance(pixels, list | tuple):
        raise ShapewrightError("Give one image at a time, or pass the list to detect_photos.")
    return search(model, opened(pixels, model), keep_weak=keep_weak, outlines=outlines)


def detect_photos(
    model: Model,
    photos: Sequence[ImageLike],
    *,
    keep_weak: bool = False,
    outlines: bool = True,
    progress: Progress = quiet,
) -> list[Detections]:
    """`detect` on each of `photos`, using every core. `progress` is called with the step's name and the share done."""
    model.fetch_weights(within(progress, 0, 0))
    return thread_map(
        lambda one: detect(model, one, keep_weak=keep_weak, outlines=outlines), photos, progress, "Detecting"
    )


def search(
    model: Model, image: ImageContext, *, keep_weak: bool = False, outlines: bool = True, call: Call = call_now
) -> Detections:
    """Every class in an image that is already decoded."""
    found = combine(
        thread_map(lambda one: one.find(image, keep_weak=keep_weak, outlines=outlines, call=call), model.classes)
    )
    found = contested(found, {one.label: one.rivals for one in model.classes if isinstance(one, CrowdDetector)})
    found = found if keep_weak else found[found.scores >= 0.5]
    return with_landmarks(found, model.landmarks, image) if outlines else replace(found, outlines=(), guesses=())


def opened(image: ImageLike, model: Model) -> ImageContext:
    """The image, decoded as large as the model needs it."""
    if isinstance(image, Photo):
        return open_image(image, model.side_for(image.width, image.height))
    pixels = as_rgb(image)
    height, width = pixels.shape[:2]
    context = ImageContext(np.ascontiguousarray(shrink(pixels, model.side_for(width, height))), (width, height))
    context.original = lambda: pixels
    return context
