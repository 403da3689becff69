"""Which photos train and which score."""

from dataclasses import dataclass, replace
from functools import lru_cache

from ..base.errors import ShapewrightError
from ..data.counts import counted
from ..data.dataset import Dataset
from ..data.split import HELD_OUT, assign_split, has_own_split, leaked

VALIDATION_SHARE = 0.3


@dataclass(frozen=True)
class Split:
    """The places in a data set of the photos that train and of those that are scored."""

    train: tuple[int, ...]
    score: tuple[int, ...]
    name: str  # What the scored photos are called: "validation", "test", or "" if there are none.
    note: str = ""  # Says which held-out photos are not scored, because they are copies of training photos.


@lru_cache(maxsize=32)
def take(dataset: Dataset, places: tuple[int, ...]) -> Dataset:
    return replace(dataset, photos=tuple(dataset.photos[place] for place in places), problems=())


@lru_cache(maxsize=32)
def training(dataset: Dataset) -> Dataset:
    return take(dataset, _training_places(dataset))


@lru_cache(maxsize=32)
def for_run(dataset: Dataset) -> Split:
    """Every training photo trains. The test photos are scored, or else the validation photos, if there are any."""
    train = _training_places(dataset)
    test = _scoring(dataset, train, "test")
    if test.score:
        return test
    validation = _scoring(dataset, train, "val")
    return replace(validation, note=f"{test.note} {validation.note}".strip())


@lru_cache(maxsize=32)
def for_sweep(dataset: Dataset) -> Split:
    """The data's validation photos, or else a share of its training photos. Never its test photos.

    The share does not depend on the seed, so all sweeps of one data set can be compared.
    """
    train = _training_places(dataset)
    split = _scoring(dataset, train, "val")
    if not split.score:
        marked = assign_split(take(dataset, train), VALIDATION_SHARE)
        held = tuple(train[place] for place in _labelled(marked, "test"))
        split = Split(tuple(sorted(set(train) - set(held))), held, "validation")
    if not take(dataset, split.score).labels:
        raise ShapewrightError(
            "A sweep scores on boxed photos that it does not train on. Add a few more of each class."
        )
    return split


def _training_places(dataset: Dataset) -> tuple[int, ...]:
    held_out = HELD_OUT if has_own_split(dataset) else ()
    return tuple(place for place, photo in enumerate(dataset.photos) if photo.split not in held_out)


def _scoring(dataset: Dataset, train: tuple[int, ...], part: str) -> Split:
    """The split that scores on the photos marked `part`. It scores on none unless some fair one has a box."""
    held = _labelled(dataset, part) if len(train) < len(dataset.photos) else ()
    copies = leaked(take(dataset, held).photos, take(dataset, train).photos)
    score = tuple(place for place, copy in zip(held, copies, strict=True) if not copy)
    name, note = "validation" if part == "val" else part, ""
    if any(copies):
        first = dataset.photos[held[copies.index(True)]].file_name
        note = f"Left out as copies of training photos: {counted(sum(copies), f'{name} photo')}, such as {first}."
    return Split(train, score, name, note) if take(dataset, score).labels else Split(train, (), "", note)


def _labelled(dataset: Dataset, split: str) -> tuple[int, ...]:
    return tuple(place for place, photo in enumerate(dataset.photos) if photo.split == split and photo.labelled)
