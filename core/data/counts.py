"""How much of each class a data set holds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from .dataset import ANY_CLASS, Photo
from .split import HELD_OUT


@dataclass
class Count:
    boxes: int = 0  # This includes the ignored ones.
    photos: int = 0
    outlined: int = 0
    ignored: int = 0
    held_out: int = 0  # This counts only those that are not ignored.


def class_counts(photos: Sequence[Photo]) -> dict[str, Count]:
    counts: dict[str, Count] = defaultdict(Count)
    for photo in photos:
        for label in {item.label for item in photo.objects}:
            counts[label].photos += 1
        for item in photo.objects:
            count = counts[item.label]
            count.boxes += 1
            count.outlined += bool(item.polygons)
            count.ignored += item.ignore
            count.held_out += photo.split in HELD_OUT and not item.ignore
    counts.pop(ANY_CLASS, None)
    return dict(sorted(counts.items()))


def counted(number: int, noun: str) -> str:
    """`1 box`, `2,000 boxes`."""
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith(('x', 's')) else 's'}"
