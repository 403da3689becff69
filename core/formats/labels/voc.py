"""Pascal VOC XML, with the polygons that Roboflow and the first LabelMe add to it. Its pixels count from 1."""

import re
from typing import TYPE_CHECKING

from ..documents import Unreadable, line_of
from .masks import unbridged
from .records import UNNAMED, RawAnnotation, Reading, bounds, declared_size, flag, number, points

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read(reading: Reading, root: Element) -> None:
    size = declared_size(root.findtext("size/width"), root.findtext("size/height"))
    size = size or declared_size(root.findtext("imagesize/ncols"), root.findtext("imagesize/nrows"))
    image = reading.add_image(root.findtext("filename"), root.findtext("path"), stem=reading.file.stem, size=size)
    for count, item in enumerate(root.findall("object"), 1):  # a person's `part` boxes are no objects
        if not flag(item.findtext("deleted")):
            with reading.attempt(f"Object {count}", image, line_of(item)):
                image.annotations.append(_annotation(item))


def _annotation(item: Element) -> RawAnnotation:
    outlines = [
        points([part.text for part in polygon.iter() if re.fullmatch(r"[xy]\d*", part.tag)]) - 1
        for polygon in item.findall("polygon")
    ]
    if (box := item.find("bndbox")) is not None:
        values = {part.tag: part.text for part in box}
        xmin, ymin, xmax, ymax = (number(values[name]) for name in _CORNERS)
        if xmin == xmax or ymin == ymax:  # A stray click leaves such a box.
            raise Unreadable("Its box has no area.")
        corners: tuple[float, ...] = (min(xmin, xmax) - 1, min(ymin, ymax) - 1, max(xmin, xmax), max(ymin, ymax))
    elif outlines:
        corners = bounds(*outlines)
    else:
        raise Unreadable("It has no bndbox.")
    rings = tuple(found for outline in outlines for found in unbridged(outline))
    label = (item.findtext("name") or "").strip() or UNNAMED
    return RawAnnotation(
        label, corners, rings, flag(item.findtext("difficult")), line_of(item), scored=item.find("score") is not None
    )
