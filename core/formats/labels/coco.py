"""COCO JSON: boxes, polygons, run-length masks and crowds."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...data.dataset import Photo
from ...data.found import Found, class_names
from ...geometry.polylines import signed_area
from ..documents import Unreadable
from ..results import xywh
from ..splits import split_of
from .masks import mask_from_runs, mask_mark, unpack_runs
from .records import UNNAMED, Mark, Reading, Sheet, bounds, declared_size, flag, number, points, ring, text


def read(reading: Reading, document: dict[str, Any]) -> None:
    names: dict[str, str] = {}
    for count, category in enumerate(document.get("categories") or (), 1):
        with reading.attempt(f"Category {count}"):
            names[text(category["id"])] = text(category["name"])

    sheets: dict[str, Sheet] = {}
    shared_ids = set()
    for count, image in enumerate(document["images"], 1):
        with reading.attempt(f"Image {count}"):
            key, name = text(image["id"]), text(image.get("file_name") or image.get("coco_url") or image["file_name"])
            if key in sheets and sheets[key].title == name:
                continue
            size = declared_size(image.get("width"), image.get("height"))
            split = split_of([text(image.get("split"))])
            sheet = reading.sheet(name, size=size, split=split, labelled="annotations" in document)
            if sheets.setdefault(key, sheet) is not sheet:
                shared_ids.add(key)
                sheet.damaged = True

    for count, row in enumerate(document.get("annotations") or (), 1):
        owner = None
        with reading.attempt(f"Annotation {count}"):
            if (key := text(row["image_id"])) not in sheets:
                raise Unreadable(f"No image has the id {key}.")
            owner = sheets[key]
        if owner:
            with reading.attempt(f"Annotation {count}, on {owner.title},", owner):
                if key in shared_ids:
                    raise Unreadable(f"Several images have the id {key}.")
                owner.marks.append(_mark(reading, row, names, count))


def _mark(reading: Reading, row: dict[str, Any], names: dict[str, str], count: int) -> Mark:
    category = text(row.get("category_id"))
    if names and category not in names:
        raise Unreadable(f"No category has the id {category!r}.")
    ignore = flag(row.get("iscrowd")) or flag(row.get("ignore"))
    mark = Mark(names.get(category) or category or UNNAMED, (), ignore=ignore, numbered=not names)
    if segmentation := row.get("segmentation"):
        with reading.attempt(f"The outline of annotation {count}"):
            mark = _outlined(mark, segmentation)
    if box := row.get("bbox"):
        if not isinstance(box, list) or len(box) != 4:
            raise Unreadable("Its bbox is not four numbers.")
        x, y, width, height = map(number, box)
        return replace(mark, box=(x, y, x + width, y + height))
    if not mark.box:
        raise Unreadable("It has neither a bbox nor an outline.")
    return mark


def _outlined(mark: Mark, segmentation: Any) -> Mark:
    if isinstance(segmentation, dict):
        runs, (height, width) = segmentation["counts"], segmentation["size"]
        mask = mask_from_runs(unpack_runs(runs) if isinstance(runs, str) else runs, int(width), int(height)).T
        return mask_mark(mark.label, mask, ignore=mark.ignore, numbered=mark.numbered)
    lists = segmentation if isinstance(segmentation[0], list) else [segmentation]
    rings = tuple(found for values in lists if values for found in ring(points(values)))
    return replace(mark, box=bounds(*rings), polygons=rings) if rings else mark


def write(photos: Sequence[Photo]) -> str:
    categories = {name: index for index, name in enumerate(class_names(photos), 1)}
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for photo in photos:
        image = {"id": len(images) + 1, "file_name": photo.file_name, "width": photo.width, "height": photo.height}
        images.append(image | ({"split": photo.split} if photo.split else {}))
        for item in photo.objects:
            box = xywh(item.box)
            area = max((abs(signed_area(polygon)) for polygon in item.polygons), default=box[2] * box[3])
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": len(images),
                    "category_id": categories[item.label],
                    "bbox": box,
                    "area": round(area, 2),
                    "iscrowd": int(item.ignore),
                    "segmentation": [polygon.round(2).ravel().tolist() for polygon in item.polygons],
                }
                | ({"score": item.score} if isinstance(item, Found) else {})
            )
    listed = [{"id": index, "name": name} for name, index in categories.items()]
    return json.dumps({"info": {}, "images": images, "annotations": annotations, "categories": listed})
