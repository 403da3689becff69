"""TPS files whose specimens name their photo with `IMAGE=`."""

import re
from dataclasses import replace

import numpy as np

from ...data.dataset import Calibration
from ..documents import Unreadable, read_text
from ..tps import TpsSpecimen, tps_records, tps_specimen
from .records import FOR_SHAPES, RawAnnotation, RawImage, Reading, from_landmarks, ring

_CLASS = re.compile(r"class:\s*(.*)", re.I)  # Our exports put the class in the comment.


def read(reading: Reading) -> None:
    text = read_text(reading.file.path)
    if not re.search(r"\bIMAGE[ \t]*=[ \t]*\S", text, re.I):
        raise Unreadable(f"The file holds landmarks, but no IMAGE= names their photos. {FOR_SHAPES}")
    images: dict[str, RawImage] = {}
    for count, record in enumerate(tps_records(text), 1):
        line = record[0][0]
        with reading.attempt(f"Specimen {count}", line=line):
            specimen = tps_specimen(record)
            if not (name := specimen.fields.get("IMAGE")):
                raise Unreadable("It has no IMAGE=.")
            # tpsDig lists each photo before it is digitised, so one with no points is unlabelled.
            images[name] = image = images.get(name) or reading.add_image(name, y_up=True, labelled=False, line=line)
            if specimen.scale not in (None, 1):  # Programs write 1 when no scale was set.
                image.calibration = Calibration(1 / specimen.scale)
            if len(specimen.points):
                image.annotations.append(_annotation(specimen, line))


def _annotation(specimen: TpsSpecimen, line: int) -> RawAnnotation:
    """The points of open curves are semilandmarks, and follow the landmarks. Closed outlines are polygons."""
    counts = specimen.curves[len(specimen.curves) - specimen.closed :]
    ends = len(specimen.points) - sum(counts) + np.cumsum((0, *counts))
    landmarks, *outlines, _ = np.split(specimen.points, ends)
    label = _CLASS.fullmatch(specimen.fields.get("COMMENT", ""))
    name = specimen.fields.get("ID", "")
    raw = from_landmarks(label[1] if label else "", specimen.points, line=line, name=name)
    rings = tuple(found for outline in outlines for found in ring(outline[~np.isnan(outline[:, 0])]))
    return replace(raw, landmarks=landmarks if len(landmarks) else None, polygons=rings)
