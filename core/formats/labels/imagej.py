"""ImageJ's `.roi` files. A `RoiSet.zip` arrives here unpacked."""

import logging
import re
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..documents import Unreadable, read_bytes
from ..files import File
from .records import UNNAMED, RawAnnotation, Reading, bounds, ellipse, flag, from_landmarks, not_an_area, points, ring

logging.getLogger("roifile").setLevel(logging.CRITICAL)  # Damage is reported by our own messages.


def read_rois(files: Sequence[File], stem: str) -> Reading:
    """The ROIs of the photo with this stem."""
    reading = Reading(files[0])
    image, planes = reading.add_image(stem=stem), set()
    for file in files:
        own = Reading(file, problems=reading.problems)
        with own.attempt("The ROI", image):
            roi = _parsed(file)
            image.annotations.append(_annotation(roi))
            planes.add((roi.z_position, roi.t_position, roi.position))
    if len(planes - {(0, 0, 0)}) > 1:
        reading.guess("The ROIs lie on several planes of a stack, and all are put on its first.")
    return reading


def _parsed(file: File) -> Any:
    from roifile import ImagejRoi

    try:
        roi = ImagejRoi.frombytes(read_bytes(file.path))
        roi.coordinates(multi=True)
    except NotImplementedError as error:
        raise Unreadable("It has curved segments. Use Edit > Selection > Interpolate in ImageJ.") from error
    except (ValueError, TypeError, RuntimeError, struct.error) as error:
        raise Unreadable("The file is damaged or is no ImageJ ROI.") from error
    return roi


def _annotation(roi: Any) -> RawAnnotation:
    # The library would turn a class named 010 into a number.
    properties = dict(re.findall(r"^(\w+): *(.*?) *$", roi.props, re.M))
    label = properties.get("label") or properties.get("class") or (f"group {roi.group}" if roi.group else "")
    fields: dict[str, Any] = {"ignore": flag(properties.get("ignore")), "name": roi.name}
    kind = "polygon" if roi.composite else roi.roitype.name.lower()
    if roi.subtype.name in ("TEXT", "ARROW", "IMAGE"):
        raise not_an_area(roi.subtype.name.lower())
    if kind in ("rect", "oval"):
        exact = roi.subpixelrect and roi.widthd > 0
        box = (
            (roi.xd, roi.yd, roi.xd + roi.widthd, roi.yd + roi.heightd)
            if exact
            else (roi.left, roi.top, roi.right, roi.bottom)
        )
        (x0, y0), (x1, y1) = points(box)
        rings: tuple[np.ndarray, ...] = (
            (ellipse((x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) / 2, (y1 - y0) / 2),) if kind == "oval" else ()
        )
        return RawAnnotation(label or UNNAMED, (x0, y0, x1, y1), rings, unnamed=not label, **fields)
    curves = [points(curve.tolist()) for curve in roi.coordinates(multi=True)]
    if kind == "point" and len(curves[0]) > 2:
        return from_landmarks(label, curves[0] + 0.5, **fields)  # Points count from the centre of the first pixel.
    if kind not in ("polygon", "freehand", "traced"):
        raise not_an_area(kind)
    rings = tuple(found for curve in curves for found in ring(curve))
    return RawAnnotation(label or UNNAMED, bounds(np.concatenate(curves)), rings, unnamed=not label, **fields)
