"""CVAT XML, for images and for the frames of a video."""

import re
from typing import TYPE_CHECKING

from ..documents import line_of
from ..splits import split_of
from .masks import from_mask, grouped, mask_from_runs
from .records import (
    UNNAMED,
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

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def read(reading: Reading, root: Element) -> None:
    declared = dict.fromkeys(text(name.text) for name in root.iterfind("meta//labels/label/name"))
    reading.classes = {name: index for index, name in enumerate(declared)}
    for element in root.findall("image"):
        size = declared_size(element.get("width"), element.get("height"))
        image = reading.add_image(
            element.get("name"), size=size, split=split_of([element.get("subset", "")]), line=line_of(element)
        )
        annotations = []
        for shape in element:
            if shape.tag != "tag":
                with reading.attempt(f"A {shape.tag} on {image.title}", image, line_of(shape)):
                    # People also group separate objects, so only outlines are joined.
                    group = shape.get("group_id", "") if shape.tag in ("polygon", "mask") else ""
                    annotations.append((group.strip().lstrip("0"), _annotation(shape, shape.get("label"))))
        image.annotations = grouped(annotations)
        image.labelled = says_empty(reading, image, [text(tag.get("label")) for tag in element.findall("tag")])

    size = declared_size(root.findtext("meta//original_size/width"), root.findtext("meta//original_size/height"))
    frames: dict[str, RawImage] = {}
    for track in root.findall("track"):
        for shape in track:
            if not flag(shape.get("outside")):
                name = f"frame_{shape.get('frame', '').zfill(6)}"
                frames[name] = image = frames.get(name) or reading.add_image(name, size=size, line=line_of(shape))
                with reading.attempt(f"A {shape.tag} on {name}", image, line_of(shape)):
                    image.annotations.append(_annotation(shape, track.get("label")))


def _annotation(shape: Element, label: str | None) -> RawAnnotation:
    def values(*names: str) -> list[float]:
        return [number(shape.attrib[name]) for name in names]

    label, line, degrees = (label or "").strip() or UNNAMED, line_of(shape), number(shape.get("rotation", 0))
    ignore = any(flag(item.text) for item in shape.findall("attribute") if item.get("name") in ("difficult", "iscrowd"))
    match shape.tag:
        case "box":
            x0, y0, x1, y1 = box = values("xtl", "ytl", "xbr", "ybr")
            return from_rectangle(label, box, degrees, ((x0 + x1) / 2, (y0 + y1) / 2), ignore=ignore, line=line)
        case "polygon" | "polyline":
            corners = points(re.split("[;,]", shape.attrib["points"].strip("; ")))
            return from_shape(label, corners, closed=shape.tag == "polygon", ignore=ignore, line=line)
        case "ellipse":
            return from_shape(
                label, ellipse(*values("cx", "cy", "rx", "ry"), degrees=degrees), ignore=ignore, line=line
            )
        case "mask":
            left, top, width, height = values("left", "top", "width", "height")
            mask = mask_from_runs([int(run) for run in shape.attrib["rle"].split(",")], int(height), int(width))
            return from_mask(label, mask, left, top, ignore=ignore, line=line)
    raise not_an_area(shape.tag)
