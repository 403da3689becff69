"""The jobs of the `formats` benchmark, each run in a process of its own so that its memory can be measured."""

import sys
from dataclasses import replace
from pathlib import Path

KINDS = ("coco", "voc", "yolo")


def grow(voc100: Path, folder: Path, count: int) -> None:
    """`count` photos, no two files alike, with their labels in each format, and a zip of the COCO folder."""
    from core.formats.export import export
    from core.formats.load import load_dataset

    originals = load_dataset(voc100 / "images", voc100 / "coco_format_v1").photos
    photos = []
    (folder / "images").mkdir()
    for number in range(count):
        photo, path = originals[number % len(originals)], folder / "images" / f"{number:05}.jpg"
        jpeg = photo.source.read_bytes()
        path.write_bytes(jpeg[:2] + b"\xff\xfe\0\7" + path.stem.encode() + jpeg[2:])  # a JPEG comment
        photos.append(replace(photo, file_name=path.name, source=path))
    for kind in KINDS:
        export(photos, kind, folder / kind, with_photos=False)
    export(photos, "coco", folder / "set.zip")


def count_boxes(reader: str, kind: str, folder: Path) -> int:
    images, labels = folder / "images", folder / kind
    if reader == "shapewright":
        from core.formats.load import load_dataset

        return sum(len(photo.objects) for photo in load_dataset(images, labels).photos)

    from supervision import DetectionDataset

    if kind == "coco":
        dataset = DetectionDataset.from_coco(str(images), str(labels / "annotations.json"))
    elif kind == "voc":
        dataset = DetectionDataset.from_pascal_voc(str(images), str(labels / "Annotations"))
    else:
        dataset = DetectionDataset.from_yolo(str(images), str(labels / "labels"), str(labels / "data.yaml"))
    return sum(map(len, dataset.annotations.values()))


if __name__ == "__main__":
    job, *arguments = sys.argv[1:]
    if job == "grow":
        grow(Path(arguments[0]), Path(arguments[1]), int(arguments[2]))
    else:
        print(count_boxes(job, arguments[0], Path(arguments[1])))
