"""Any mix of folders, zips, photos and annotation files, read as one data set."""

import json
from pathlib import Path

from ..data.dataset import Annotation, Dataset, Photo


def load_dataset(*sources: str | Path) -> Dataset:
    photos = []
    for source in map(Path, sources):
        coco = json.loads(source.read_text(encoding="utf-8"))
        names = {row["id"]: row["name"] for row in coco["categories"]}
        for image in coco["images"]:
            rows = [(a["category_id"], *a["bbox"]) for a in coco["annotations"] if a["image_id"] == image["id"]]
            objects = tuple(Annotation(names[c], (x, y, x + w, y + h)) for c, x, y, w, h in rows)
            name = image["file_name"]
            photos.append(Photo(name, source.parent / name, image["width"], image["height"], objects))
    return Dataset(tuple(photos))
