"""dlib's XML, as imglab and ml-morph write it: boxes with named parts."""

from typing import TYPE_CHECKING

import numpy as np

from ..documents import line_of
from .records import UNNAMED, RawAnnotation, Reading, declared_size, flag, natural_order, number, text

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def read(reading: Reading, root: Element) -> None:
    parts: dict[str, set[str]] = {}
    for box in root.iter("box"):
        parts.setdefault(_label(box), set()).update(text(part.get("name")) for part in box.findall("part"))
    names = {label: tuple(sorted(found, key=natural_order)) for label, found in parts.items() if found}
    reading.landmark_names = names
    for element in root.iter("image"):
        size = declared_size(element.get("width"), element.get("height"))
        image = reading.add_image(element.get("file"), size=size, line=line_of(element))
        for box in element.findall("box"):
            with reading.attempt(f"A box on {image.title}", image, line_of(box)):
                image.annotations.append(_annotation(box, names.get(_label(box), ())))


def _label(box: Element) -> str:
    return text(box.findtext("label")) or UNNAMED


def _annotation(box: Element, names: tuple[str, ...]) -> RawAnnotation:
    x, y, width, height = (number(box.attrib[name]) for name in ("left", "top", "width", "height"))
    found = {text(part.get("name")): [number(part.attrib[axis]) for axis in "xy"] for part in box.findall("part")}
    landmarks = np.array([found.get(name, [np.nan] * 2) for name in names]) if found else None
    corners, unnamed = (x, y, x + width, y + height), box.find("label") is None
    return RawAnnotation(_label(box), corners, (), flag(box.get("ignore")), line_of(box), unnamed, landmarks)
