"""Which photos train and which score."""

from dataclasses import dataclass
from functools import lru_cache

from ..base.errors import ShapewrightError
from ..data.dataset import Dataset
from ..data.split import HELD_OUT, assign_split, has_own_split

VALIDATION_SHARE = 0.3


@dataclass(frozen=True)
class Split:
    """Places in a data set."""

    train: tuple[int, ...]
    score: tuple[int, ...]
    name: str  # of the photos that score: "validation", "test" or ""


@lru_cache(maxsize=32)
def take(dataset: Dataset, places: tuple[int, ...]) -> Dataset:
    return Dataset(tuple(dataset.photos[place] for place in places))


@lru_cache(maxsize=32)
def training(dataset: Dataset) -> Dataset:
    return take(dataset, for_run(dataset).train)


def for_run(dataset: Dataset) -> Split:
    """Every training photo trains. The test photos score, or else the validation photos, if there are any."""
    if not has_own_split(dataset):
        return Split(tuple(range(len(dataset.photos))), (), "")
    train = tuple(place for place, photo in enumerate(dataset.photos) if photo.split not in HELD_OUT)
    test, validation = _labelled(dataset, "test"), _labelled(dataset, "val")
    name, score = ("test", test) if take(dataset, test).labels else ("validation", validation)
    return Split(train, score, name) if take(dataset, score).labels else Split(train, (), "")


@lru_cache(maxsize=32)
def for_sweep(dataset: Dataset) -> Split:
    """The data's validation photos, or else a share of its training photos. Never its test photos.

    The share does not depend on the seed, so all sweeps of one data set can be compared.
    """
    train = for_run(dataset).train
    if has_own_split(dataset) and (validation := _labelled(dataset, "val")):
        split = Split(train, validation, "validation")
    else:
        marked = assign_split(take(dataset, train), VALIDATION_SHARE)
        held = tuple(train[place] for place in _labelled(marked, "test"))
        split = Split(tuple(sorted(set(train) - set(held))), held, "validation")
    if not take(dataset, split.score).labels:
        raise ShapewrightError(
            "A sweep scores on boxed photos that it does not train on. Add a few more of each class."
        )
    return split


def _labelled(dataset: Dataset, split: str) -> tuple[int, ...]:
    return tuple(place for place, photo in enumerate(dataset.photos) if photo.split == split and photo.labelled)
