"""COCO JSON: boxes, polygons, run-length masks, keypoints and crowds."""

import re
from dataclasses import replace
from typing import Any

from ..documents import Unreadable
from ..splits import split_of
from .masks import mask_from_runs, trace, unbridged, union, unpack_runs
from .records import (
    UNNAMED,
    RawAnnotation,
    RawImage,
    Reading,
    bounds,
    declared_size,
    flag,
    from_landmarks,
    keypoints,
    number,
    points,
    text,
)

_ID = re.compile(r"[0-9]{1,18}")


def read(reading: Reading, document: dict[str, Any]) -> None:
    names: dict[str, str] = {}
    landmark_names = {}
    for count, category in enumerate(document.get("categories") or (), 1):
        with reading.attempt(f"Category {count}"):
            names[text(category["id"])] = name = text(category["name"])
            if parts := category.get("keypoints"):
                landmark_names[name] = tuple(map(text, parts))
    reading.classes = {name: int(key) for key, name in names.items() if _ID.fullmatch(key)}
    reading.landmark_names = landmark_names
    info = document.get("info")
    reading.upright = isinstance(info, dict) and info.get("contributor") == "Label Studio"

    images: dict[str, RawImage] = {}
    shared_ids = set()
    for count, entry in enumerate(document["images"], 1):
        with reading.attempt(f"Image {count}"):
            key, name = text(entry["id"]), text(entry.get("file_name") or entry.get("coco_url") or entry["file_name"])
            if key in images and images[key].title == name:
                continue
            size = declared_size(entry.get("width"), entry.get("height"))
            split = split_of([text(entry.get("split"))])
            image = reading.add_image(name, size=size, split=split, labelled="annotations" in document)
            image.id = int(key) if _ID.fullmatch(key) else None
            if images.setdefault(key, image) is not image:
                shared_ids.add(key)
                image.damaged = True

    for count, row in enumerate(document.get("annotations") or (), 1):
        owner = None
        with reading.attempt(f"Annotation {count}"):
            if (key := text(row["image_id"])) not in images:
                raise Unreadable(f"No image has the id {key}.")
            owner = images[key]
        if owner:
            with reading.attempt(f"Annotation {count}, on {owner.title},", owner):
                if key in shared_ids:
                    raise Unreadable(f"Several images have the id {key}.")
                owner.annotations.append(_annotation(reading, row, names, count))


def _annotation(reading: Reading, row: dict[str, Any], names: dict[str, str], count: int) -> RawAnnotation:
    category = text(row.get("category_id"))
    if names and category not in names:
        raise Unreadable(f"No category has the id {category!r}.")
    ignore = _is_crowd(reading, row) or flag(row.get("ignore"))
    raw = RawAnnotation(
        names.get(category) or category or UNNAMED,
        (),
        ignore=ignore,
        unnamed=not names,
        scored=row.get("score") is not None,
    )
    if segmentation := row.get("segmentation"):
        with reading.attempt(f"The outline of annotation {count}"):
            raw = _outlined(raw, segmentation)
    if values := row.get("keypoints"):
        with reading.attempt(f"The list of keypoints of annotation {count}"):
            raw = replace(raw, landmarks=keypoints(values))
    if box := row.get("bbox"):
        if not isinstance(box, list) or len(box) != 4:
            raise Unreadable("Its bbox is not four numbers.")
        x, y, width, height = map(number, box)
        return replace(raw, box=(x, y, x + width, y + height))
    if not raw.box and raw.landmarks is not None:
        return from_landmarks(raw.label, raw.landmarks, ignore=ignore, scored=raw.scored)
    if not raw.box:
        raise Unreadable("It has neither a bbox nor an outline.")
    return raw


def _is_crowd(reading: Reading, row: dict[str, Any]) -> bool:
    """CVAT, which is known by its `occluded` attribute, sets `iscrowd` on every mask that was painted with a brush."""
    if not flag(row.get("iscrowd")):
        return False
    attributes = row.get("attributes")
    if not (isinstance(row.get("segmentation"), dict) and isinstance(attributes, dict) and "occluded" in attributes):
        return True
    if any(flag(attributes.get(name)) for name in ("iscrowd", "is_crowd", "crowd")):
        return True
    reading.guess("CVAT marks every brush mask as a crowd. They are read as ordinary objects.")
    return False


def _outlined(raw: RawAnnotation, segmentation: Any) -> RawAnnotation:
    if isinstance(segmentation, dict):
        runs, (height, width) = segmentation["counts"], segmentation["size"]
        mask = mask_from_runs(unpack_runs(runs) if isinstance(runs, str) else runs, int(width), int(height)).T
        rings = trace(mask)
    else:
        lists = segmentation if isinstance(segmentation[0], list) else [segmentation]
        rings = union([unbridged(points(values)) for values in lists if values])
    return replace(raw, box=bounds(*rings), polygons=rings) if rings else raw
