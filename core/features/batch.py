"""What every feature takes and does, whether it describes whole photos or a detector's crops."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

import numpy as np

from ..base.arrays import Array
from .subject import Subject, find_subject


@dataclass(frozen=True, eq=False)
class Batch:
    """8-bit RGB images: photos of any sizes, or a stack of crops with their `cover`."""

    images: Sequence[Array] | Array
    size: int  # the working size: the root of the area, in pixels, at which patches are described
    cover: Array | None = None  # (n, height / 4, width / 4): how often the object covers each cell of a crop
    kept: dict[object, Any] = field(default_factory=dict)  # the results of `shared` functions

    def __len__(self) -> int:
        return len(self.images)


@dataclass(frozen=True)
class Feature:
    title: str
    # Takes a batch, and what `fit` gave if there is one. Gives an array, or a list of arrays, with a row an image.
    describe: Callable[..., Any]
    # Learns a vocabulary of so many words from a batch, without labels.
    fit: Callable[[Batch, int, np.random.Generator], Any] | None = None
    pretrained: bool = False  # it needs the dinov2 extra


def shared[T](compute: Callable[[Batch], T]) -> Callable[[Batch], T]:
    """A step that several features need, computed once a batch."""

    @wraps(compute)
    def once(batch: Batch) -> T:
        if compute not in batch.kept:
            batch.kept[compute] = compute(batch)
        return batch.kept[compute]

    return once


@shared
def with_subjects(batch: Batch) -> list[tuple[Array, Subject]]:
    return [(pixels, find_subject(pixels)) for pixels in batch.images]
