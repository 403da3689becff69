"""A photo's objects as a zip for ImageJ's ROI Manager."""

import io
import re
import zipfile

import numpy as np
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from ...data.dataset import Annotation, Photo
from ...data.found import Found
from .regions import box_ring

_MOVE, _LINE, _CLOSE = 0, 1, 4  # the steps of a path in Java


def write(photo: Photo) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for number, item in enumerate(photo.objects, 1):
            roi = _roi(item)
            # roifile miscounts characters that take two UTF-16 units, and a property is one line.
            label = re.sub(r"[^ -\uffff]", "?", item.label)
            roi.name = f"{number:04} " + re.sub(r"[^\w -]", "_", label[:80])
            facts = {"label": label} | ({"ignore": "1"} if item.ignore else {})
            facts |= {"score": str(item.score)} if isinstance(item, Found) else {}
            roi.props = "".join(f"{key}: {value}\n" for key, value in facts.items())
            # The ROI Manager lists the names of the zip's members.
            archive.writestr(zipfile.ZipInfo(f"{roi.name}.roi"), roi.tobytes())
    return out.getvalue()


def _roi(item: Annotation) -> ImagejRoi:
    if len(item.polygons) == 1:
        roi = ImagejRoi.frompoints(item.polygons[0].astype(float))
        roi.roitype, roi.options = ROI_TYPE.POLYGON, ROI_OPTIONS.SUB_PIXEL_RESOLUTION
        return roi
    points = np.concatenate(item.polygons or [box_ring(item)])
    roi = ImagejRoi(roitype=ROI_TYPE.RECT)
    roi.left, roi.top = np.floor(points.min(axis=0)).astype(int).tolist()
    roi.right, roi.bottom = np.ceil(points.max(axis=0)).astype(int).tolist()
    if item.polygons:  # ImageJ fills a composite by the even-odd rule.
        steps = (np.append(np.c_[[_MOVE] + [_LINE] * (len(ring) - 1), ring], _CLOSE) for ring in item.polygons)
        roi.multi_coordinates = np.concatenate(list(steps)).astype(np.float32)
        roi.shape_roi_size = len(roi.multi_coordinates)
    else:
        roi.options = ROI_OPTIONS.SUB_PIXEL_RESOLUTION
        roi.xd, roi.yd, roi.widthd, roi.heightd = np.append(points[0], points[2] - points[0]).tolist()
    return roi
