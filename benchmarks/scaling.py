"""Time and peak memory of training and detection when one thing about the job grows tenfold."""

import json
import tempfile
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from PIL import Image

from .processes import ROOT, measured
from .report import Cell, Plot, Table

SCENES = ROOT / "sample_data" / "scenes"
LABEL = "swan"


@dataclass(frozen=True)
class Growth:
    """How many times the usual number there is of each thing."""

    photos: int = 1
    pixels: int = 1
    classes: int = 1
    boxes: int = 1


JOBS = {
    "Usual": Growth(),
    "10 × photos": Growth(photos=10),
    "10 × pixels": Growth(pixels=10),
    "10 × classes": Growth(classes=10),
    "10 × training boxes": Growth(boxes=10),
}


def write_job(folder: Path, split: str, growth: Growth) -> Path:
    """One split of the sample's swans, grown. Returns its COCO file."""
    coco = json.loads((SCENES / f"{split}.json").read_text(encoding="utf-8"))
    category = next(row["id"] for row in coco["categories"] if row["name"] == LABEL)
    boxes: dict[str, list[list[float]]] = {
        image["file_name"]: [
            row["bbox"]
            for row in coco["annotations"]
            if (row["image_id"], row["category_id"]) == (image["id"], category)
        ]
        for image in coco["images"]
    }
    names = list(boxes)
    if split == "train":
        backgrounds = cycle(name for name in boxes if not boxes[name])
        names += islice(backgrounds, len(boxes) * (growth.photos - 1))
        names += [name for name in boxes if boxes[name]] * (growth.boxes - 1)
    else:
        names *= growth.photos

    (folder / split).mkdir(parents=True)
    images, annotations = [], []
    for number, name in enumerate(names):
        with Image.open(SCENES / name) as photo:
            # Each copy is stretched and saved a little differently, so that none can be answered from a cache.
            zoom = growth.pixels**0.5
            width, height = round(photo.width * zoom) + number // len(boxes), round(photo.height * zoom)
            scale = [width / photo.width, height / photo.height] * 2
            file_name = f"{split}/{number}.jpg"
            photo.resize((width, height)).save(folder / file_name, quality=95 - number % len(boxes) // 2)
        images.append({"id": number, "file_name": file_name, "width": width, "height": height})
        annotations += [
            {"image_id": number, "category_id": kind, "bbox": [a * b for a, b in zip(box, scale, strict=True)]}
            for box in boxes[name]
            for kind in range(growth.classes)
        ]
    categories = [{"id": kind, "name": f"{LABEL} {kind + 1}"} for kind in range(growth.classes)]
    annotations = [{"id": number, **row} for number, row in enumerate(annotations, 1)]
    path = folder / f"{split}.json"
    path.write_text(json.dumps({"images": images, "annotations": annotations, "categories": categories}))
    return path


def run(data: Path) -> list[Table]:
    """`data` is not read: the jobs are grown from the bundled sample."""
    figures: dict[str, dict[str, list[float]]] = {"train": {}, "detect": {}}
    with tempfile.TemporaryDirectory() as scratch:
        for number, (name, growth) in enumerate(JOBS.items()):
            folder = Path(scratch) / str(number)
            training, test = (write_job(folder, split, growth) for split in ("train", "test"))
            model = folder / "model"
            for command, inputs, out in (
                ("train", [training], model),
                ("detect", [model, test], folder / "found.json"),
            ):
                if not number:
                    measured("core", command, *inputs, "--out", out)  # On a new installation, this compiles.
                figures[command][name] = [*measured("core", command, *inputs, "--out", out)[1:]]
            if not number:
                one = measured("core", "detect", model, folder / "test" / "0.jpg", "--out", out)
                figures["detect"]["One photo"] = [*one[1:]]
    return [_table("Training", figures["train"]), _table("Detection", figures["detect"])]


def _table(title: str, figures: dict[str, list[float]]) -> Table:
    rows: list[list[Cell]] = [[name, *row, row[0] / figures["Usual"][0]] for name, row in figures.items()]
    method = (
        "The usual job is the bundled sample's swans: one class, 15 boxes in 32 training photos and 16 test photos, "
        "all 480 × 360. Each other row grows one thing with altered copies: photos (in training, photos without a "
        "swan), pixels, classes (the same boxes under ten names) or boxes (with the photos that hold them). "
        if title == "Training"
        else "The test photos of the same jobs, with outlines, each by the model that its job trained. "
    ) + "The time is the whole command's, start-up included, and memory is its peak resident size."
    columns = ["Job", "Seconds", "MB", "Time against usual"]
    return Table(f"{title} at ten times the size", method, columns, rows, Plot("Job", columns[1:2], "seconds"))
