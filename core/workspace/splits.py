"""Which photos train and which score."""

from functools import lru_cache

from ..data.dataset import Dataset


@lru_cache(maxsize=32)
def part(dataset: Dataset, *splits: str) -> Dataset:
    return Dataset(tuple(photo for photo in dataset.photos if photo.split in splits))


def training(dataset: Dataset) -> Dataset:
    return part(dataset, "", "train")
