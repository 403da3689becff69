"""Training and detection as an estimator: arrays in, `Detections` out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from ..base.errors import ShapewrightError
from ..data.dataset import Annotation, Dataset, Photo
from ..data.detections import Detections
from ..data.images import ImageLike, photo_from
from ..evaluation.scores import evaluate
from ..geometry.boxes import clipped, sizes
from .detect import detect, detect_photos
from .model import Model
from .settings import Settings
from .train import train

Labels = str | Sequence[str | Sequence[str]]


class ShapeDetector(BaseEstimator):
    """Learns a shape from a few boxes, and then finds and outlines it in other images.

    Args:
        settings: A `Settings`, or changes to the defaults such as `{"edges.blur": 2}`.
        seed: Of every random choice.

    Attributes:
        model_: The fitted `Model`, which `save_model` can write.
        classes_: Its labels.
    """

    def __init__(self, settings: Settings | Mapping[str, object] | None = None, seed: int = 0) -> None:
        self.settings, self.seed = settings, seed

    def fit(self, images: Sequence[ImageLike], boxes: Sequence[ArrayLike], labels: Labels = "object") -> Self:
        """Learn from boxed images.

        Args:
            images: Paths, PIL images, or grey, RGB or RGBA arrays of any depth.
            boxes: For each image, (n, 4) rows of x0, y0, x1, y1 in pixels. An image with none is a background.
            labels: The class of all the boxes; or for each image, the class of its boxes or a list with one a box.
        """
        settings = self.settings if isinstance(self.settings, Settings) else Settings().updated(self.settings or {})
        self.model_ = train(Dataset(_photos(images, boxes, labels)), settings, seed=self.seed)
        self.classes_ = self.model_.labels
        return self

    def predict(self, image: ImageLike, *, keep_weak: bool = False, outlines: bool = True) -> Detections:
        """The objects in one `image`. `keep_weak` and `outlines` are as for `detect`."""
        return detect(self._fitted(), image, keep_weak=keep_weak, outlines=outlines)

    def score(self, images: Sequence[ImageLike], boxes: Sequence[ArrayLike], labels: Labels = "object") -> float:
        """The mean average precision at an IoU of 0.5. The arguments are as for `fit`."""
        model, photos = self._fitted(), _photos(images, boxes, labels)
        return evaluate(photos, detect_photos(model, photos, keep_weak=True), model.labels).summary()["mean"]["ap"]

    def _fitted(self) -> Model:
        if not hasattr(self, "model_"):
            raise ShapewrightError("This ShapeDetector has not been fitted. Call fit(images, boxes) first.")
        return self.model_


def _photos(images: Sequence[ImageLike], boxes: Sequence[ArrayLike], labels: Labels) -> tuple[Photo, ...]:
    labels = [labels] * len(boxes) if isinstance(labels, str) else labels
    if not hasattr(images, "__len__") or not len(images) == len(boxes) == len(labels):
        raise ShapewrightError("Give a list of images, and lists of boxes and labels with one entry for each image.")
    return tuple(_photo(f"image {n}", *row) for n, row in enumerate(zip(images, boxes, labels, strict=True)))


def _photo(name: str, image: ImageLike, given: ArrayLike, labels: str | Sequence[str]) -> Photo:
    photo = photo_from(image, name=name)
    try:
        boxes = np.array(given, float, ndmin=2)
    except TypeError, ValueError:
        boxes = np.full((1, 4), np.nan)
    if boxes.size and (boxes.shape[1:] != (4,) or not np.isfinite(boxes).all()):
        raise ShapewrightError(f"The boxes of {name} must be rows of four numbers: x0, y0, x1, y1.")
    boxes = clipped(boxes.reshape(-1, 4), photo.width, photo.height)
    if (sizes(boxes) <= 0).any():
        raise ShapewrightError(
            f"A box of {name} is empty or lies outside its {photo.width} x {photo.height} pixels. "
            "Give corners, x0, y0, x1, y1, and not a width and height."
        )
    names = np.full(len(boxes), labels) if np.ndim(labels) == 0 else labels
    if len(names) != len(boxes):
        raise ShapewrightError(f"There are {len(boxes)} boxes in {name}, but {len(names)} labels.")
    objects = (Annotation(str(label), tuple(box)) for label, box in zip(names, boxes.tolist(), strict=True))
    return replace(photo, objects=tuple(objects), labelled=True)
