"""A CSV row an object."""

import json

from ...data.dataset import Dataset
from ...data.found import Found
from ..tables import csv_text


def write(dataset: Dataset) -> str:
    """TensorFlow's eight columns, then ours. A background photo has a row with no class."""
    rows: list[list[object]] = [
        ["filename", "width", "height", "class", "xmin", "ymin", "xmax", "ymax", "ignore", "split", "score", "polygons"]
    ]
    for photo in dataset.photos:
        start = [photo.file_name, photo.width, photo.height]
        if photo.labelled and not photo.objects:
            rows.append([*start, *[""] * 6, photo.split, "", ""])
        for item in photo.objects:
            box = [round(float(value), 2) for value in item.box]
            score = item.score if isinstance(item, Found) else ""
            rings = json.dumps([ring.round(2).ravel().tolist() for ring in item.polygons]) if item.polygons else ""
            rows.append([*start, item.label, *box, int(item.ignore), photo.split, score, rings])
    return csv_text(rows)
