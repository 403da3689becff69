"""The annotation files of the samples."""

import json
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from core.base.arrays import Array
from core.data.dataset import Annotation, Photo
from core.formats.writers.regions import one_ring

SAMPLE_DATA = Path(__file__).parents[1]


def trace(label: str, coverage: Array, scale: float = 1) -> Annotation:
    """The box and outline of a mask. The outer ring comes first, then any hole such as a handle's."""
    found = cv2.findContours((coverage > 0.5).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    found = sorted(found, key=cv2.contourArea, reverse=True)
    large = [ring for ring in found if cv2.contourArea(ring) > 0.02 * cv2.contourArea(found[0])]
    rings = tuple((cv2.approxPolyDP(ring, 0.9, True)[:, 0] + 0.5) * scale for ring in large)
    x, y, width, height = np.array(cv2.boundingRect(found[0]), float) * scale
    return Annotation(label, (x, y, x + width, y + height), rings)


def write_coco(path: Path, photos: Sequence[Photo], description: str) -> None:
    labels = sorted({item.label for photo in photos for item in photo.objects})
    images, annotations = [], []
    for number, photo in enumerate(photos, 1):
        images.append({"id": number, "file_name": photo.file_name, "width": photo.width, "height": photo.height})
        for item in photo.objects:
            x0, y0, x1, y1 = item.box
            row = {
                "image_id": number,
                "category_id": labels.index(item.label) + 1,
                "bbox": [x0, y0, x1 - x0, y1 - y0],
                "area": (x1 - x0) * (y1 - y0),
                "iscrowd": 0,
                # COCO unites an object's polygons, which would fill a hole that had its own.
                "segmentation": [one_ring(item.polygons).round(1).ravel().tolist()] if item.polygons else [],
            }
            annotations.append(row)
    coco = {
        "info": {"description": description},
        "categories": [{"id": number, "name": label} for number, label in enumerate(labels, 1)],
        "images": images,
        "annotations": [{"id": number, **row} for number, row in enumerate(annotations, 1)],
    }
    path.write_text(json.dumps(coco, separators=(",", ":")) + "\n", encoding="utf-8")
