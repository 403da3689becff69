"""YOLO text and `data.yaml`, as Ultralytics lists and reads them."""

import json
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...data.counts import counted
from ...data.dataset import Dataset, Photo
from ...data.found import class_numbers, has_coco_ids
from ...data.split import HELD_OUT, assign_split, has_own_split
from .regions import box_ring, one_ring

_VALIDATION_SHARES = 0.2, 0.5
_MOST_CLASSES = 10_000  # Numbers beyond this are codes, and no places in a list.


def class_indices(dataset: Dataset) -> dict[str, int]:
    """A YOLO source keeps its numbers. COCO's ids keep their order, and are counted from 0."""
    numbers = class_numbers(dataset)
    if has_coco_ids(dataset) or not all(0 <= number < _MOST_CLASSES for number in numbers.values()):
        return {name: index for index, name in enumerate(sorted(numbers, key=numbers.__getitem__))}
    return numbers


def write(photo: Photo, indices: Mapping[str, int], *, polygons: bool) -> str:
    """All boxes or all polygons, since trainers take no mixture. Ignored objects get no row."""
    size, lines = np.array([photo.width, photo.height]), []
    for item in (item for item in photo.objects if not item.ignore):
        if polygons:
            values = one_ring(item.polygons or [box_ring(item)])
        else:
            start, end = np.reshape(item.box, (2, 2))
            values = np.stack([(start + end) / 2, end - start])
        fractions = (values / size).clip(0, 1).ravel().tolist()
        lines.append(f"{indices[item.label]} {' '.join(f'{value:.6f}' for value in fractions)}\n")
    return "".join(lines)


def listings(photos: Sequence[Photo], paths: Sequence[str], indices: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    """`data.yaml` and the lists that it names. `paths` says where each of the labelled `photos` lies in the export."""
    if has_own_split(Dataset(tuple(photos))):
        held = [split for split in HELD_OUT if any(photo.split == split for photo in photos)]
        places = {key: f"images/{split}" for key, split in zip(("train", *HELD_OUT), ("train", *held), strict=False)}
    elif held_out := _held_out(photos):
        places = {key: f"autosplit_{key}.txt" for key in ("train", "val")}
        for key, name in places.items():
            yield name, "".join(f"./{path}\n" for n, path in enumerate(paths) if (n in held_out) == (key == "val"))
    else:
        places = {"train": "images", "val": "images"}
    names = {index: name for name, index in indices.items()}
    rows = [names.get(index, f"unused {index}") for index in range(max(names, default=-1) + 1)]
    lines = [*(f"{key}: {place}" for key, place in places.items()), "names:"]
    lines += [f"  {index}: {json.dumps(name, ensure_ascii=False)}" for index, name in enumerate(rows)]
    yield "data.yaml", "\n".join(lines) + "\n"


def split_notes(photos: Sequence[Photo]) -> Iterator[str]:
    """What `listings` will decide for these labelled photos."""
    if has_own_split(Dataset(tuple(photos))):
        if not any(photo.split == "val" for photo in photos):
            yield "YOLO needs validation photos, so the test photos serve as those."
    elif _held_out(photos):
        yield "YOLO needs validation photos, so autosplit_val.txt sets some aside."
    elif photos:
        yield f"No class has a photo to spare, so YOLO will validate on its {counted(len(photos), 'training photo')}."


def _held_out(photos: Sequence[Photo]) -> set[int]:
    """A fifth of the photos, or of very few a half. None if that would leave a class nothing to train on."""
    for share in _VALIDATION_SHARES:
        split = assign_split(Dataset(tuple(photos)), share).photos
        if held := {index for index, photo in enumerate(split) if photo.split in HELD_OUT}:
            return held
    return set()
