"""Detection of objects that are cut off or tilted, on altered copies of photos with true outlines."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import mean

import cv2
import numpy as np

from core.base.arrays import Array
from core.base.parallel import thread_map
from core.data.dataset import Photo
from core.data.detections import Detections
from core.data.images import load_photo
from core.evaluation.scores import evaluate
from core.formats.load import load_dataset
from core.geometry.boxes import bounding, sizes
from core.pipeline.detect import detect
from core.pipeline.model import Model
from core.pipeline.train import train

from .report import Cell, Table

Warp = tuple[Array, Array]  # an affine map, and the size of the new photo
Change = Callable[[Photo, int], Warp]
_PHOTOS = 20


def run(data: Path) -> list[Table]:
    changes = {"As they are": _tilted(0)}
    changes |= {f"{share:.0%} cut off": _cut_off(share) for share in (0.15, 0.3, 0.45)}
    changes |= {f"Tilted by {degrees}°": _tilted(degrees) for degrees in (15, 30, 45)}
    figures: dict[str, list[dict[str, float]]] = {name: [] for name in changes}
    for training in sorted((data / "outlines").glob("*.train.json")):
        model = train(load_dataset(training))
        photos = load_dataset(training.with_name(training.name.replace(".train.", ".test."))).photos[1::2][:_PHOTOS]
        for name, change in changes.items():
            figures[name].append(_measure(model, photos, change))
    rows: list[list[Cell]] = [
        [name, *(mean(row[key] for row in classes) for key in ("ap", "passed", "outline_f"))]
        for name, classes in figures.items()
    ]
    method = (
        f"Means over the classes of `outlines`, on up to {_PHOTOS} of each class's test photos. "
        "A photo is cropped through its object from the left, the right or below, or turned either way. The "
        "true box is that of what is left of the true outline. The pack has no background photos, so AP flatters; the "
        "middle column is the share of objects found at the default threshold."
    )
    return [Table("Cut-off and tilted objects", method, ["Objects", "AP", "Found", "Outline F"], rows)]


def _measure(model: Model, photos: tuple[Photo, ...], change: Change) -> dict[str, float]:
    def search(number: int) -> tuple[Photo, Detections]:
        photo = photos[number]
        warp, size = change(photo, number)
        pixels = cv2.warpAffine(load_photo(photo), warp, size.tolist(), borderMode=cv2.BORDER_REPLICATE)
        objects = []
        for item in photo.objects:
            rings = tuple((ring @ warp[:, :2].T + warp[:, 2]).clip(0, size) for ring in item.polygons)
            objects.append(replace(item, box=tuple(bounding(np.concatenate(rings))), polygons=rings))
        return replace(photo, objects=tuple(objects)), detect(model, pixels, keep_weak=True)

    changed, found = zip(*thread_map(search, range(len(photos))), strict=True)
    (result,) = evaluate(changed, found, model.labels).classes.values()
    return result.figures() | {"passed": 1 - len(result.misses(0.5)) / len(result.object_boxes)}


def _cut_off(share: float) -> Change:
    def change(photo: Photo, number: int) -> Warp:
        box, side = np.array(photo.objects[0].box), (0, 2, 3)[number % 3]
        window = np.array([0, 0, photo.width, photo.height])
        window[side] = box[side] + share * (box[side - 2] - box[side])
        return np.column_stack([np.eye(2), -window[:2]]), sizes(window)

    return change


def _tilted(degrees: int) -> Change:
    def change(photo: Photo, number: int) -> Warp:
        size = np.array([photo.width, photo.height])
        warp = cv2.getRotationMatrix2D(size / 2, degrees * (-1) ** number, 1)
        whole = abs(warp[:, :2]) @ size
        warp[:, 2] += (whole - size) / 2
        return warp, whole.round().astype(int)

    return change
