"""Label Studio's JSON and JSON-MIN exports. Coordinates are percentages of the photo's size."""

import re
from typing import Any

import numpy as np

from ..documents import Unreadable
from .records import (
    Mark,
    Reading,
    Sheet,
    declared_size,
    ellipse,
    flag,
    not_an_area,
    number,
    points,
    rectangle_mark,
    shape_mark,
    text,
)

_UPLOAD_PREFIX = re.compile(r"(^|/)[0-9a-f]{8}-(?=[^/]+$)")


def tasks_in(document: Any) -> list[Any]:
    """The tasks of a Label Studio document, or nothing for any other."""
    tasks = document if isinstance(document, list) else [document]
    return tasks if any(isinstance(task, dict) and _is_task(task) for task in tasks) else []


def read(reading: Reading, tasks: list[Any]) -> None:
    for count, task in enumerate(tasks, 1):
        with reading.attempt(f"Task {count}"):
            sheet = reading.sheet(*_names(task))
            results = _results(reading, task, sheet) if "data" in task else _short_results(task)
            # A region and its class may be two results with one id.
            classes = {item.get("id"): item["value"]["labels"] for item in results if item.get("type") == "labels"}
            for index, item in enumerate(results, 1):
                if "value" in item and item.get("type") not in ("labels", "choices", "textarea", "rating", "taxonomy"):
                    with reading.attempt(f"Region {index} of {sheet.title}", sheet):
                        sheet.marks.append(_mark(item, sheet, classes.get(item.get("id"))))
            sheet.labelled = sheet.labelled and ("data" in task or "annotation_id" in task)


def _is_task(task: dict[str, Any]) -> bool:
    return ("data" in task and ("annotations" in task or "completions" in task)) or "annotation_id" in task


def _names(task: dict[str, Any]) -> list[str]:
    data = task.get("data", task)
    address = data.get("image") or next(value for value in [*data.values(), ""] if isinstance(value, str))
    names = [text(address).rpartition("?d=")[2], text(task.get("file_upload"))]
    return names + [_UPLOAD_PREFIX.sub(r"\1", name) for name in names]


def _results(reading: Reading, task: dict[str, Any], sheet: Sheet) -> list[Any]:
    """Several people may have labelled one photo; taking them all would give each object twice."""
    passes = [
        item for item in task.get("annotations") or task.get("completions") or () if not flag(item.get("was_cancelled"))
    ]
    if not passes:
        sheet.labelled = False
        return []
    chosen = max(passes, key=lambda item: (flag(item.get("ground_truth")), text(item.get("updated_at"))))
    if len(passes) > 1:
        which = "ground truth" if flag(chosen.get("ground_truth")) else "latest"
        reading.report(f"{sheet.title} was labelled {len(passes)} times. Only the {which} is used.")
    return list(chosen["result"] or ())


def _short_results(task: dict[str, Any]) -> list[Any]:
    regions = [item for value in task.values() if isinstance(value, list) for item in value if isinstance(item, dict)]
    return [region | {"value": region} for region in regions if "original_width" in region]


def _mark(item: dict[str, Any], sheet: Sheet, classes: list[Any] | None) -> Mark:
    value = item["value"]
    classes = next((names for key, names in sorted(value.items()) if key.endswith("labels")), classes) or [""]
    label = text(classes[0] if isinstance(classes, list) else classes)
    size = declared_size(item.get("original_width"), item.get("original_height"))
    if not sheet.marks:
        sheet.size, sheet.relative = size, size is None
    scale = np.array(sheet.size or (1, 1)) / 100
    degrees = number(value.get("rotation") or 0)
    if degrees and sheet.relative:
        raise Unreadable("It is rotated, but the file does not give the photo's size.")

    def pair(x: str, y: str) -> list[float]:
        return (np.array([number(value[x]), number(value[y])]) * scale).tolist()

    if "points" in value:
        return shape_mark(label, points(value["points"]) * scale)
    if "radiusX" in value:
        return shape_mark(label, ellipse(*pair("x", "y") + pair("radiusX", "radiusY"), degrees=degrees))
    if "height" in value:
        (x, y), (width, height) = pair("x", "y"), pair("width", "height")
        return rectangle_mark(label, (x, y, x + width, y + height), degrees, (x, y))
    raise not_an_area(item.get("type", "unknown"))
