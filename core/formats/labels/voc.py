"""Pascal VOC XML, with the polygons that Roboflow and the first LabelMe add to it. Its pixels count from 1."""

import re
from html import escape
from typing import TYPE_CHECKING

from ...data.dataset import Photo
from ...data.found import Found
from ..documents import Unreadable, line_of
from .masks import unbridged
from .records import UNNAMED, RawAnnotation, Reading, bounds, declared_size, flag, number, points

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read(reading: Reading, root: "Element") -> None:
    size = declared_size(root.findtext("size/width"), root.findtext("size/height"))
    size = size or declared_size(root.findtext("imagesize/ncols"), root.findtext("imagesize/nrows"))
    image = reading.add_image(root.findtext("filename"), root.findtext("path"), stem=reading.file.stem, size=size)
    for count, item in enumerate(root.findall("object"), 1):  # a person's `part` boxes are no objects
        if not flag(item.findtext("deleted")):
            with reading.attempt(f"Object {count}", image, line_of(item)):
                image.annotations.append(_annotation(item))


def _annotation(item: "Element") -> RawAnnotation:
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


def write(photo: Photo) -> str:
    size = _tag("width", photo.width) + _tag("height", photo.height) + _tag("depth", 3)
    lines = [_tag("filename", xml_text(photo.file_name)), _tag("size", size)]
    for item in photo.objects:
        box = "".join(_tag(name, _figure(value)) for name, value in zip(_CORNERS, item.box, strict=True))
        parts = [_tag("name", xml_text(item.label)), _tag("pose", "Unspecified"), _tag("truncated", 0)]
        parts += [_tag("difficult", int(item.ignore)), _tag("bndbox", box)]
        parts += [_tag("score", item.score)] if isinstance(item, Found) else []
        for polygon in item.polygons:
            corners = (_tag(f"x{n}", _figure(x)) + _tag(f"y{n}", _figure(y)) for n, (x, y) in enumerate(polygon, 1))
            parts.append(_tag("polygon", "".join(corners)))
        lines += ["<object>", *(f"  {part}" for part in parts), "</object>"]
    return "<annotation>\n" + "".join(f"  {line}\n" for line in lines) + "</annotation>\n"


def xml_text(text: str) -> str:
    """Escaped, and without the control characters that XML cannot hold."""
    return escape(re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", text))


def _tag(name: str, content: object) -> str:
    return f"<{name}>{content}</{name}>"


def _figure(value: float) -> str:
    """Whole numbers stay whole, since many VOC readers take nothing else."""
    return f"{value:.2f}".rstrip("0").rstrip(".")
