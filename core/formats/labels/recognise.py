"""Each label file handed to its reader, by what it holds."""

import re
from dataclasses import replace
from typing import Any

from ..documents import DAMAGE, Unreadable, read_json, read_xml
from ..files import RAW_SUFFIXES, VIDEO_SUFFIXES, File
from ..tables import column_key
from . import box_table, caltech, coco, cvat, dlib, ethz, geojson, label_studio, labelme, tps_landmarks, via, voc, yolo
from .class_lists import ClassLists
from .pairing import Pairing
from .records import FOR_SHAPES, Reading

_FORMATS = "COCO, VOC, YOLO, LabelMe, CVAT, VIA, Label Studio, CSV, ETHZ, Caltech, dlib, TPS, ImageJ or QuPath"
# Files of these kinds may look like labels from their first bytes, and never are.
_OTHER_SUFFIXES = frozenset(
    {".md", ".html", ".htm", ".svg", ".ipynb", ".py", ".ini", ".cfg", ".toml", ".xmp", ".log", ".js", ".rtf", ".data"}
)
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


def read_labels(file: File, classes: ClassLists, pairing: Pairing) -> Reading:
    """A file that has nothing to do with labels, such as a licence, gives an empty reading."""
    reading = Reading(file)
    try:
        _read(reading, classes, pairing)
    except Unreadable as error:
        reading.report(error.cause, error.line)
    except DAMAGE:
        reading.report("The file is damaged: a part that its format needs is missing or of the wrong kind.")
        for image in reading.images:
            image.damaged = True
    for image in reading.images if classes.codes else ():
        image.annotations = [replace(raw, label=classes.codes.get(raw.label, raw.label)) for raw in image.annotations]
    return reading


def _read(reading: Reading, classes: ClassLists, pairing: Pairing) -> None:
    file = reading.file
    start = file.start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    first_line = start.partition(b"\n")[0].decode("ascii", "ignore")
    if file.suffix in _SPREADSHEETS:
        raise Unreadable("A spreadsheet is not read. Save it as CSV UTF-8.")
    if file.suffix == ".pts":
        raise Unreadable(f"The file holds landmarks, not boxes. {FOR_SHAPES}")
    if file.suffix in VIDEO_SUFFIXES:
        reading.guess("A video is left out. Only classification reads videos, so save its frames as photos.")
        return
    if file.suffix in RAW_SUFFIXES:
        reading.guess("A camera's or a microscope's own format is not read. Save it as TIFF.")
        return
    if file.suffix in _OTHER_SUFFIXES and not file.named:
        return
    if not start and file.suffix in (".json", ".xml", ".csv", ".mat"):
        raise Unreadable("The file is empty.")
    if start.startswith(b"MATLAB") or file.suffix == ".mat":
        caltech.read(reading)
    elif file.suffix == ".tps" or re.match(r"LM\s*=", first_line, re.I):
        tps_landmarks.read(reading)
    elif file.suffix == ".groundtruth":
        ethz.read(reading)
    elif file.suffix in (".csv", ".tsv") and not start.startswith((b"{", b"[{")):
        box_table.read(reading)
    elif start.startswith(b"<") or (file.suffix == ".xml" and not start.startswith((b"{", b"["))):
        _read_xml(reading)
    elif start.startswith(b"{") or b"".join(start.split()).startswith(b"[{") or file.suffix in (".json", ".geojson"):
        _read_json(reading, read_json(file.path), pairing)
    elif any(word in column_key(first_line) for word in ("xmin", "filename", "imageid")):
        box_table.read(reading)
    elif file.suffix == ".txt":
        yolo.read(reading, classes)
    elif file.named:
        raise Unreadable(f"The file is neither a photo nor labels in a format that is read: {_FORMATS}.")


def _read_xml(reading: Reading) -> None:
    root = read_xml(reading.file.path)
    if root.tag == "annotation":
        voc.read(reading, root)
    elif root.tag == "annotations":
        cvat.read(reading, root)
    elif root.tag == "dataset":
        dlib.read(reading, root)
    else:
        raise Unreadable("The XML is not labels in the format of Pascal VOC, CVAT or dlib.")


def _read_json(reading: Reading, document: Any, pairing: Pairing) -> None:
    keys = document.keys() if isinstance(document, dict) else ()
    if "images" in keys:
        coco.read(reading, document)
    elif "shapes" in keys:
        labelme.read(reading, document)
    elif (features := geojson.features_in(document)) is not None:
        geojson.read(reading, features, pairing.outlined(reading.file))
    elif entries := via.photos_in(document):
        via.read(reading, entries)
    elif tasks := label_studio.tasks_in(document):
        label_studio.read(reading, tasks)
    elif "annotations" in keys:
        raise Unreadable("The JSON looks like COCO, but has no `images`.")
    elif reading.file.base != "notes.json":  # which Label Studio adds to its YOLO export
        raise Unreadable("The JSON is not labels in the format of COCO, LabelMe, VIA, Label Studio or QuPath.")
