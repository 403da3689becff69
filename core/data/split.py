"""Photos divided into those that train and those that test."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base.errors import ShapewrightError
from .copies import copy_groups
from .dataset import Dataset, Photo, Problem

HELD_OUT = ("val", "test")


def has_own_split(dataset: Dataset) -> bool:
    return len({photo.split in HELD_OUT for photo in dataset.photos}) == 2


def split_dataset(
    dataset: Dataset, test_share: float = 0.3, seed: int = 0, *, own: bool = True
) -> tuple[Dataset, Dataset]:
    """The training photos and the test photos.

    Copies of a training photo are left out of the test photos, whose `problems` then say so.

    Args:
        dataset: The photos to divide.
        test_share: The share of each class's photos to hold out, from 0 to below 1.
        seed: The same seed gives the same split.
        own: Keep the data's own split if it has one. `test_share` and `seed` then play no part.
    """
    if not (own and has_own_split(dataset)):
        dataset = assign_split(dataset, test_share, seed)
    train = tuple(photo for photo in dataset.photos if photo.split not in HELD_OUT)
    test, notes = without_leaks([photo for photo in dataset.photos if photo.split in HELD_OUT], train)
    return replace(dataset, photos=train), replace(dataset, photos=test, problems=(*dataset.problems, *notes))


def leaked(scored: Sequence[Photo], training: Sequence[Photo]) -> list[bool]:
    """For each of `scored`, whether it is one of the `training` photos or a copy of one."""
    if not (scored and training):
        return [False] * len(scored)
    return [first < len(training) for first in copy_groups([*training, *scored])[len(training) :]]


def without_leaks(scored: Sequence[Photo], training: Sequence[Photo]) -> tuple[tuple[Photo, ...], tuple[Problem, ...]]:
    """The photos that are fair to score on, and one note on the others if there are any."""
    flags = leaked(scored, training)
    names = [photo.file_name for photo, flag in zip(scored, flags, strict=True) if flag]
    kept = tuple(photo for photo, flag in zip(scored, flags, strict=True) if not flag)
    if not names:
        return kept, ()
    which = "It is a copy of a training photo, so it is"
    if len(names) > 1:
        which = f"It and {len(names) - 1:,} more of the held-out photos are copies of training photos, so they are"
    return kept, (Problem(names[0], f"{which} left out of the score."),)


def assign_split(dataset: Dataset, test_share: float = 0.3, seed: int = 0) -> Dataset:
    """With each photo marked `train` or `test`, class by class, whatever order the photos come in.

    Every class keeps a training photo. Copies of one source stay together, or the test would be no test. Unlabelled
    photos cannot be scored, so they are not held out unless there are no others. Nor are photos with a detector's
    boxes that no person has checked.
    """
    if not 0 <= test_share < 1:
        raise ShapewrightError(f"The test share must be at least 0 and below 1, not {test_share:g}.")
    photos = dataset.photos
    sources, copies = copy_groups(photos), defaultdict(list)
    for index in sorted(range(len(photos)), key=lambda index: photos[index].file_name):
        copies[sources[index]].append(index)

    counts = Counter(item.label for photo in photos for item in photo.objects if not item.ignore)
    strata, none_labelled = defaultdict(list), not any(photo.labelled for photo in photos)
    for group in copies.values():
        labels = {item.label for index in group for item in photos[index].objects if not item.ignore}
        rarest = min(labels, key=lambda label: (counts[label], label), default="")
        checked = not any(photos[index].unchecked for index in group)
        if checked and (none_labelled or any(photos[index].labelled for index in group)):
            strata[rarest].append(group)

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
