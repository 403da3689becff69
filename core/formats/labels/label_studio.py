"""Label Studio's JSON and JSON-MIN exports. Coordinates are percentages of the photo's size."""

import re
from collections import Counter
from typing import Any

import numpy as np

from ..documents import Unreadable
from .records import (
    RawAnnotation,
    RawImage,
    Reading,
    declared_size,
    ellipse,
    flag,
    from_rectangle,
    from_shape,
    not_an_area,
    number,
    points,
    says_empty,
    text,
)

_UPLOAD_PREFIX = re.compile(r"(^|/)[0-9a-f]{8}-(?=[^/]+$)")


def tasks_in(document: Any) -> list[Any]:
    """The tasks of a Label Studio document, or nothing for any other."""
    tasks = document if isinstance(document, list) else [document]
    return tasks if any(isinstance(task, dict) and _is_task(task) for task in tasks) else []


def read(reading: Reading, tasks: list[Any]) -> None:
    reading.upright = True  # It runs in a browser.
    # JSON-MIN repeats a task for each time that it was labelled.
    repeats: dict[object, list[Any]] = {}
    for count, task in enumerate(tasks, 1):
        with reading.attempt(f"Task {count}"):
            repeats.setdefault(count if "data" in task else (text(task.get("id")), *_names(task)), []).append(task)
    for count, entries in enumerate(repeats.values(), 1):
        with reading.attempt(f"Task {count}"):
            _read_task(reading, entries)


def _read_task(reading: Reading, entries: list[Any]) -> None:
    task = entries[0]
    image = reading.add_image(*_names(task), labelled=False)
    if "data" in task:
        passes = task.get("annotations") or task.get("completions") or []
    else:
        passes = [entry for entry in entries if "annotation_id" in entry]
    if not (chosen := _chosen_pass(reading, passes, image)):
        return
    results = list(chosen["result"] or ()) if "data" in task else _short_results(chosen)
    # A region and its class may be two results with one id.
    classes = {item.get("id"): item["value"]["labels"] for item in results if item.get("type") == "labels"}
    for index, item in enumerate(results, 1):
        if "value" in item and item.get("type") not in ("labels", "choices", "textarea", "rating", "taxonomy"):
            with reading.attempt(f"Region {index} of {image.title}", image):
                image.annotations.append(_annotation(item, image, classes.get(item.get("id"))))
    tags = [text(tag) for item in results if item.get("type") == "choices" for tag in item["value"]["choices"]]
    tags += [text(chosen[key]) for key in ("choice", "choices") if isinstance(chosen.get(key), str)]
    image.labelled = says_empty(reading, image, tags)


def _is_task(task: dict[str, Any]) -> bool:
    return ("data" in task and ("annotations" in task or "completions" in task)) or "annotation_id" in task


def _names(task: dict[str, Any]) -> list[str]:
    data = task.get("data", task)
    address = data.get("image") or next(value for value in [*data.values(), ""] if isinstance(value, str))
    names = [text(address).rpartition("?d=")[2], text(task.get("file_upload"))]
    return names + [_UPLOAD_PREFIX.sub(r"\1", name) for name in names]


def _chosen_pass(reading: Reading, passes: list[Any], image: RawImage) -> Any:
    """Several people may have labelled one photo; taking them all would give each object twice."""
    passes = [item for item in passes if not flag(item.get("was_cancelled"))]
    if not passes:
        return None
    chosen = max(passes, key=lambda item: (flag(item.get("ground_truth")), text(item.get("updated_at"))))
    if len(passes) > 1:
        which = "ground truth" if flag(chosen.get("ground_truth")) else "latest"
        reading.report(f"{image.title} was labelled {len(passes)} times. Only the {which} is used.")
    return chosen


def _short_results(task: dict[str, Any]) -> list[Any]:
    """JSON-MIN has no ids. It lists a region again under each control that describes it, such as its class."""
    regions: dict[object, dict[str, Any]] = {}
    for control in task.values():
        seen = Counter[str]()
        for item in control if isinstance(control, list) else ():
            if isinstance(item, dict) and "original_width" in item:
                place = repr([item.get(key) for key in ("x", "y", "width", "height", "radiusX", "points")])
                seen[place] += 1
                regions[place, seen[place]] = item | regions.get((place, seen[place]), {})
    return [region | {"value": region} for region in regions.values()]


def _annotation(item: dict[str, Any], image: RawImage, classes: list[Any] | None) -> RawAnnotation:
    value = item["value"]
    classes = next((names for key, names in sorted(value.items()) if key.endswith("labels")), classes) or [""]
    label = text(classes[0] if isinstance(classes, list) else classes)
    size = declared_size(item.get("original_width"), item.get("original_height"))
    if not image.annotations:
        image.size, image.relative = size, size is None
    scale = np.array(image.size or (1, 1)) / 100
    degrees = number(value.get("rotation") or 0)
    if degrees and image.relative:
        raise Unreadable("It is rotated, but the file does not give the photo's size.")

    def pair(x: str, y: str) -> list[float]:
        return (np.array([number(value[x]), number(value[y])]) * scale).tolist()

    if "points" in value:
        return from_shape(label, points(value["points"]) * scale)
    if "radiusX" in value:
        return from_shape(label, ellipse(*pair("x", "y") + pair("radiusX", "radiusY"), degrees=degrees))
    if "height" in value:
        (x, y), (width, height) = pair("x", "y"), pair("width", "height")
        return from_rectangle(label, (x, y, x + width, y + height), degrees, (x, y))
    raise not_an_area(item.get("type", "unknown"))
