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
from .masks import from_mask, grouped
from .records import (
    UNNAMED,
    RawAnnotation,
    Reading,
    declared_size,
    ellipse,
    flag,
    from_shape,
    not_an_area,
    points,
    says_empty,
    text,
)


def read(reading: Reading, document: dict[str, Any]) -> None:
    size = declared_size(document.get("imageWidth"), document.get("imageHeight"))
    image = reading.add_image(document.get("imagePath"), stem=reading.file.stem, size=size)
    image.embedded = bool(document.get("imageData"))
    annotations = []
    for count, shape in enumerate(document["shapes"] or (), 1):
        with reading.attempt(f"Shape {count}", image):
            raw = _annotation(shape)
            ignore = flag(shape.get("difficult"))
            if raw.label != "_background_":
                annotations.append((text(shape.get("group_id")), replace(raw, ignore=ignore)))
    image.annotations = grouped(annotations)
    flags = document.get("flags")
    tags = [name for name, value in flags.items() if flag(value)] if isinstance(flags, dict) else []
    image.labelled = says_empty(reading, image, tags)


def embedded_photo(document: dict[str, Any]) -> bytes:
    return base64.b64decode(document["imageData"])


def _annotation(shape: dict[str, Any]) -> RawAnnotation:
    label, corners = text(shape.get("label")) or UNNAMED, points(shape["points"])
    match kind := text(shape.get("shape_type")).lower() or "polygon":
        case "polygon" | "rotation" | "oriented_rectangle":
            return from_shape(label, corners)
        case "rectangle" | "line" | "linestrip":
            return from_shape(label, corners, closed=False)
        case "circle":
            radius = math.dist(corners[0], corners[1])
            return from_shape(label, ellipse(corners[0, 0], corners[0, 1], radius, radius))
        case "mask":
            return from_mask(label, _mask(shape["mask"]), *corners.min(axis=0).tolist())
    raise not_an_area(kind)


def _mask(encoded: str) -> np.ndarray:
    try:
        picture = Image.open(io.BytesIO(base64.b64decode(encoded)), formats=["PNG"])
        if picture.width * picture.height > MAX_PIXELS:
            raise Unreadable("Its mask has an impossible size.")
        return np.asarray(picture.convert("L")) > 0
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise Unreadable("Its mask is damaged.") from error
