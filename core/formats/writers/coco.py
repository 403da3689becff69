"""COCO JSON, as pycocotools reads it."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from ...data.dataset import ANY_CLASS, Annotation, Dataset, Photo
from ...data.found import Found, class_numbers, has_coco_ids
from ...geometry.polylines import signed_area
from ..results import xywh
from .regions import Region, filled


def write(dataset: Dataset) -> str:
    """A COCO source keeps its ids of images and categories, so that detections can be scored against it."""
    photos, ids = [photo for photo in dataset.photos if photo.labelled], class_numbers(dataset)
    if 0 in ids.values() and not has_coco_ids(dataset):  # Many trainers keep 0 for the background.
        ids = {name: number + 1 for name, number in ids.items()}
    keypoints = _keypoint_names(dataset)
    images, annotations = [], list[dict[str, Any]]()
    for photo, image_id in zip(photos, _image_ids(photos), strict=True):
        image = {"id": image_id, "file_name": photo.file_name, "width": photo.width, "height": photo.height}
        images.append(image | ({"split": photo.split} if photo.split else {}))
        for item in _by_class(photo, ids):
            row = {"id": len(annotations) + 1, "image_id": image_id, "category_id": ids[item.label]}
            annotations.append(
                row
                | {"bbox": xywh(item.box), "iscrowd": int(item.ignore)}
                | _segmentation(item, photo)
                | (_keypoints(item, len(keypoints[item.label])) if item.label in keypoints else {})
                | ({"score": item.score} if isinstance(item, Found) else {})
            )
    categories = [
        {"id": number, "name": name} | ({"keypoints": keypoints[name], "skeleton": []} if name in keypoints else {})
        for name, number in ids.items()
    ]
    return json.dumps({"info": {}, "images": images, "annotations": annotations, "categories": categories})


def _by_class(photo: Photo, classes: Collection[str]) -> Iterator[Annotation]:
    """COCO ignores class by class, so a region that is ignored for all is written once for each."""
    for item in photo.objects:
        yield from (replace(item, label=name) for name in classes) if item.label == ANY_CLASS else [item]


def _image_ids(photos: Sequence[Photo]) -> list[int]:
    """Photos from several files may share an id; all but the first of them get a free one."""
    left = Counter({photo.image_id for photo in photos} - {None})
    free = count(max((number or 0 for number in left), default=0) + 1)
    return [photo.image_id or 0 if left.pop(photo.image_id, 0) else next(free) for photo in photos]


def _segmentation(item: Annotation, photo: Photo) -> dict[str, Any]:
    """COCO's polygons are united, which would fill a hole, so an object whose rings overlap is written as runs."""
    rings = item.polygons
    if not rings:
        x0, y0, x1, y1 = item.box
        return {"area": round((x1 - x0) * (y1 - y0), 2), "segmentation": []}
    if item.ignore or len(rings) > 1:
        region = filled(rings, photo)
        area = int(region[1].sum())
        # Readers expect a crowd as runs.
        if item.ignore or area != sum(filled([ring], photo)[1].sum() for ring in rings):
            return {"area": area, "segmentation": {"size": [photo.height, photo.width], "counts": _runs(region, photo)}}
    polygons = [ring.round(2).ravel().tolist() for ring in rings]
    return {"area": round(sum(abs(signed_area(ring)) for ring in rings), 2), "segmentation": polygons}


def _runs(region: Region, photo: Photo) -> list[int]:
    """Lengths down the photo's columns, of background and object in turn."""
    (rows, columns), mask = region
    x, y = np.nonzero(np.diff(mask.T, prepend=False, append=False))
    changes, times = np.unique((x + columns.start) * photo.height + y + rows.start, return_counts=True)
    # A run that leaves the foot of one column and enters the head of the next does not change there.
    return np.diff(changes[times == 1], prepend=0, append=photo.width * photo.height).tolist()


def _keypoint_names(dataset: Dataset) -> dict[str, list[str]]:
    counts = Counter[str]()
    for item in (item for photo in dataset.photos for item in photo.objects):
        if item.landmarks is not None:
            counts[item.label] = max(counts[item.label], len(item.landmarks))
    names = {label: dataset.landmark_names.get(label, ()) for label in counts}
    return {label: [*known, *map(str, range(len(known) + 1, counts[label] + 1))] for label, known in names.items()}


def _keypoints(item: Annotation, length: int) -> dict[str, Any]:
    """Each is x, y and 2 for visible; a missing one is three zeros."""
    points = [] if item.landmarks is None else item.landmarks.round(2).tolist()
    triples = [[0, 0, 0] if np.isnan(x + y) else [x, y, 2] for x, y in points] + [[0, 0, 0]] * (length - len(points))
    return {"keypoints": sum(triples, []), "num_keypoints": sum(bool(triple[2]) for triple in triples)}
