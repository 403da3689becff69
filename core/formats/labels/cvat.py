"""CVAT XML, for images and for the frames of a video."""

import re
from typing import TYPE_CHECKING

from ..documents import line_of
from ..splits import split_of
from .masks import mask_from_runs, mask_mark
from .records import (
    UNNAMED,
    Mark,
    Reading,
    Sheet,
    declared_size,
    ellipse,
    flag,
    grouped,
    not_an_area,
    number,
    points,
    rectangle_mark,
    shape_mark,
)

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def read(reading: Reading, root: "Element") -> None:
    for image in root.findall("image"):
        size = declared_size(image.get("width"), image.get("height"))
        sheet = reading.sheet(
            image.get("name"), size=size, split=split_of([image.get("subset", "")]), line=line_of(image)
        )
        marks = []
        for shape in image:
            if shape.tag != "tag":
                with reading.attempt(f"A {shape.tag} on {sheet.title}", sheet, line_of(shape)):
                    # People also group separate objects, so only outlines are joined.
                    group = shape.get("group_id", "") if shape.tag in ("polygon", "mask") else ""
                    marks.append((group.strip().lstrip("0"), _mark(shape, shape.get("label"))))
        sheet.marks = grouped(marks)

    frames: dict[str, Sheet] = {}
    for track in root.findall("track"):
        for shape in track:
            if not flag(shape.get("outside")):
                name = f"frame_{shape.get('frame', '').zfill(6)}"
                frames[name] = sheet = frames.get(name) or reading.sheet(name, line=line_of(shape))
                with reading.attempt(f"A {shape.tag} on {name}", sheet, line_of(shape)):
                    sheet.marks.append(_mark(shape, track.get("label")))


def _mark(shape: "Element", label: str | None) -> Mark:
    def values(*names: str) -> list[float]:
        return [number(shape.attrib[name]) for name in names]

    label, line, degrees = (label or "").strip() or UNNAMED, line_of(shape), number(shape.get("rotation", 0))
    ignore = any(flag(item.text) for item in shape.findall("attribute") if item.get("name") in ("difficult", "iscrowd"))
    match shape.tag:
        case "box":
            x0, y0, x1, y1 = box = values("xtl", "ytl", "xbr", "ybr")
            return rectangle_mark(label, box, degrees, ((x0 + x1) / 2, (y0 + y1) / 2), ignore=ignore, line=line)
        case "polygon" | "polyline":
            corners = points(re.split("[;,]", shape.attrib["points"].strip("; ")))
            return shape_mark(label, corners, closed=shape.tag == "polygon", ignore=ignore, line=line)
        case "ellipse":
            return shape_mark(
                label, ellipse(*values("cx", "cy", "rx", "ry"), degrees=degrees), ignore=ignore, line=line
            )
        case "mask":
            left, top, width, height = values("left", "top", "width", "height")
            mask = mask_from_runs([int(run) for run in shape.attrib["rle"].split(",")], int(height), int(width))
            return mask_mark(label, mask, left, top, ignore=ignore, line=line)
    raise not_an_area(shape.tag)
