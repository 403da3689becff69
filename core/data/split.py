"""Photos divided into those that train and those that test."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from ..base.errors import ShapewrightError
from .dataset import Dataset

HELD_OUT = ("val", "test")


def has_own_split(dataset: Dataset) -> bool:
    return len({photo.split in HELD_OUT for photo in dataset.photos}) == 2


def split_dataset(
    dataset: Dataset, test_share: float = 0.3, seed: int = 0, *, own: bool = True
) -> tuple[Dataset, Dataset]:
    """The training and the test photos: as the data says if it does and `own` is set, else by `assign_split`."""
    if not (own and has_own_split(dataset)):
        dataset = assign_split(dataset, test_share, seed)
    train = tuple(photo for photo in dataset.photos if photo.split not in HELD_OUT)
    test = tuple(photo for photo in dataset.photos if photo.split in HELD_OUT)
    return replace(dataset, photos=train), replace(dataset, photos=test)


def assign_split(dataset: Dataset, test_share: float = 0.3, seed: int = 0) -> Dataset:
    """With each photo marked `train` or `test`, class by class, whatever order the photos come in.

    Every class keeps a training photo. Copies of one file stay together, or the test would be no test.
    """
    if not 0 <= test_share < 1:
        raise ShapewrightError(f"The test share must be at least 0 and below 1, not {test_share:g}.")
    photos = dataset.photos
    sizes = [photo.source.stat().st_size for photo in photos]
    same_size = Counter(sizes)
    copies = defaultdict(list)
    for index in sorted(range(len(photos)), key=lambda index: photos[index].file_name):
        copies[photos[index].content_digest if same_size[sizes[index]] > 1 else index].append(index)

    counts = Counter(item.label for photo in photos for item in photo.objects if not item.ignore)
    strata = defaultdict(list)
    for group in copies.values():
        labels = {item.label for index in group for item in photos[index].objects if not item.ignore}
        rarest = min(labels, key=lambda label: (counts[label], label), default="")
        strata[rarest, photos[group[0]].labelled].append(group)

    rng, held = np.random.default_rng(seed), set[int]()
    for key in sorted(strata):
        groups = strata[key]
        count = min(int(test_share * len(groups) + 0.5), len(groups) - 1)
        held.update(index for chosen in rng.permutation(len(groups))[:count] for index in groups[chosen])
    marked = (replace(photo, split="test" if index in held else "train") for index, photo in enumerate(photos))
    return replace(dataset, photos=tuple(marked))


def with_training_photos(dataset: Dataset) -> Dataset:
    """A lone folder named `test` is no split: there would be nothing to learn from."""
    if all(photo.split in HELD_OUT for photo in dataset.photos):
        return replace(dataset, photos=tuple(replace(photo, split="") for photo in dataset.photos))
    return dataset
