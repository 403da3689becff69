"""The VGG Image Annotator: the JSON and CSV exports and the project file of versions 1 and 2."""

import json
import math
from collections.abc import Sequence
from typing import Any

from ..tables import Row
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
    text,
)

# Attributes are named by the user. These usually hold the class; failing them, any that is filled in does.
_CLASS_KEYS = ("class", "label", "labels", "category", "name", "type", "object")


def photos_in(document: Any) -> list[Any]:
    """The entries of a VIA document, or nothing for any other."""
    if isinstance(document, dict):
        entries = document.get("_via_img_metadata", document)
        document = list(entries.values()) if isinstance(entries, dict) else None
    if isinstance(document, list) and any(isinstance(entry, dict) and "regions" in entry for entry in document):
        return [entry for entry in document if isinstance(entry, dict)]
    return []


def read(reading: Reading, entries: list[Any]) -> None:
    for count, entry in enumerate(entries, 1):
        with reading.attempt(f"Entry {count}"):
            regions = entry["regions"] or []
            # VIA lists every photo of a project, whether or not anyone has looked at it.
            facts = entry.get("file_attributes")
            size = declared_size(facts.get("width"), facts.get("height")) if isinstance(facts, dict) else None
            image = reading.add_image(entry["filename"], size=size, labelled=bool(regions))
            for index, region in enumerate(regions.values() if isinstance(regions, dict) else regions, 1):
                with reading.attempt(f"Region {index} of {image.title}", image):
                    image.annotations.append(
                        _annotation(reading, region["shape_attributes"], region.get("region_attributes"))
                    )


def read_table(reading: Reading, columns: dict[str, int], rows: Sequence[Row]) -> None:
    images: dict[str, RawImage] = {}
    for row in rows:
        name = row[columns.get("filename")]
        images[name] = image = images.get(name) or reading.add_image(name, labelled=False, line=row.line)
        with reading.attempt("The row", image, row.line):
            if shape := json.loads(row[columns["regionshapeattributes"]]):
                image.annotations.append(
                    _annotation(reading, shape, json.loads(row[columns.get("regionattributes")] or "{}"), row.line)
                )
                image.labelled = True


def _label(reading: Reading, attributes: dict[str, Any]) -> str:
    values = {}
    for key, value in attributes.items():
        ticked = [option for option, chosen in value.items() if flag(chosen)] if isinstance(value, dict) else [value]
        if ticked and text(ticked[0]):
            values[key.strip().lower()] = text(ticked[0])
    chosen_key = next((key for key in (*_CLASS_KEYS, *sorted(values)) if key in values), "")
    if len(values) > 1 and chosen_key not in _CLASS_KEYS:
        reading.guess(f"No attribute is named `class`, so {chosen_key!r} is taken as the class.")
    return values.get(chosen_key, "")


def _annotation(
    reading: Reading, shape: dict[str, Any], attributes: dict[str, Any] | None, line: int | None = None
) -> RawAnnotation:
    def values(*names: str) -> list[float]:
        return [number(shape[name]) for name in names]

    label = _label(reading, attributes or {})
    match kind := text(shape["name"]).lower():
        case "rect":
            x, y, width, height = values("x", "y", "width", "height")
            return from_rectangle(label, (x, y, x + width, y + height), 0, (x, y), line=line)
        case "polygon" | "polyline":
            corners = points(list(zip(shape["all_points_x"], shape["all_points_y"], strict=True)))
            return from_shape(label, corners, closed=kind == "polygon", line=line)
        case "circle":
            return from_shape(label, ellipse(*values("cx", "cy", "r", "r")), line=line)
        case "ellipse":
            degrees = math.degrees(number(shape.get("theta", 0)))
            return from_shape(label, ellipse(*values("cx", "cy", "rx", "ry"), degrees=degrees), line=line)
    raise not_an_area(kind)
