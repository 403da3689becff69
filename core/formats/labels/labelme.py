"""LabelMe JSON: one file a photo, which may hold the photo too."""

import base64
import io
import math
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from ...data.limits import MAX_PIXELS
from ..documents import Unreadable
from .masks import mask_mark
from .records import (
    UNNAMED,
    Mark,
    Reading,
    declared_size,
    ellipse,
    flag,
    grouped,
    not_an_area,
    points,
    shape_mark,
    text,
)


def read(reading: Reading, document: dict[str, Any]) -> None:
    size = declared_size(document.get("imageWidth"), document.get("imageHeight"))
    sheet = reading.sheet(document.get("imagePath"), stem=reading.file.stem, size=size)
    sheet.embedded = bool(document.get("imageData"))
    marks = []
    for count, shape in enumerate(document["shapes"] or (), 1):
        with reading.attempt(f"Shape {count}", sheet):
            mark = _mark(shape)
            ignore = mark.label == "__ignore__" or flag(shape.get("difficult"))
            if mark.label != "_background_":
                marks.append((text(shape.get("group_id")), replace(mark, ignore=ignore)))
    sheet.marks = grouped(marks)


def embedded_photo(document: dict[str, Any]) -> bytes:
    return base64.b64decode(document["imageData"])


def _mark(shape: dict[str, Any]) -> Mark:
    label, corners = text(shape.get("label")) or UNNAMED, points(shape["points"])
    match kind := text(shape.get("shape_type")).lower() or "polygon":
        case "polygon" | "rotation" | "oriented_rectangle":
            return shape_mark(label, corners)
        case "rectangle" | "line" | "linestrip":
            return shape_mark(label, corners, closed=False)
        case "circle":
            radius = math.dist(corners[0], corners[1])
            return shape_mark(label, ellipse(corners[0, 0], corners[0, 1], radius, radius))
        case "mask":
            return mask_mark(label, _mask(shape["mask"]), *corners.min(axis=0).tolist())
    raise not_an_area(kind)


def _mask(encoded: str) -> np.ndarray:
    try:
        image = Image.open(io.BytesIO(base64.b64decode(encoded)), formats=["PNG"])
        if image.width * image.height > MAX_PIXELS:
            raise Unreadable("Its mask has an impossible size.")
        return np.asarray(image.convert("L")) > 0
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise Unreadable("Its mask is damaged.") from error
