"""What is classified: whole photos, key frames of videos, or the boxed objects of a data set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from ..base.arrays import Array
from ..base.digest import digest
from ..base.errors import ShapewrightError
from ..data.copies import copy_groups
from ..data.dataset import Dataset, Photo, Problem
from ..data.images import load_crop, load_photo, shrink
from ..data.split import HELD_OUT, without_leaks
from ..formats.classes import classes_in
from ..formats.files import FileList, list_files
from ..formats.load import NoPhotos, load_dataset
from ..formats.photos import read_headers
from ..formats.video import Moment, is_video, unpack_videos

_BOX_MARGIN = 0.12


@dataclass(frozen=True, eq=False)
class Example:
    photo: Photo
    label: str = ""
    box: tuple[float, float, float, float] | None = None
    moment: Moment | None = None

    @property
    def name(self) -> str:
        return self.photo.file_name

    def pixels(self, max_side: int) -> Array:
        if self.box is None:
            return load_photo(self.photo, max_side)
        corners = np.reshape(self.box, (2, 2))
        corners = corners + _BOX_MARGIN * (corners[1] - corners[0]) * [[-1], [1]]
        x0, y0, x1, y1 = corners.clip(0, (self.photo.width, self.photo.height)).ravel().tolist()
        return shrink(np.ascontiguousarray(load_crop(self.photo, (x0, y0, x1, y1), max_side)), max_side)


@dataclass(frozen=True, eq=False)
class Examples:
    items: tuple[Example, ...]
    problems: tuple[Problem, ...] = ()

    def __len__(self) -> int:
        return len(self.items)

    @cached_property
    def key(self) -> str:
        return digest([(item.photo.content_digest, item.label, item.box, item.photo.split) for item in self.items])

    @cached_property
    def labels(self) -> Array:
        return np.array([item.label for item in self.items])

    @cached_property
    def origins(self) -> Array:
        """Equal for examples that must stay on one side of a split: those of one photo and its copies, or one video.

        Numbered in order of appearance, so that folds do not depend on where the files lie.
        """
        photos = list(dict.fromkeys(item.photo for item in self.items if not item.moment))
        sources = dict(zip(photos, copy_groups(photos), strict=True))
        keys = (item.photo.source.parent if item.moment else sources[item.photo] for item in self.items)
        numbers: dict[object, int] = {}
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys])

    @cached_property
    def held_out(self) -> Array:
        """Marks those in `test` and `val` folders, unless that leaves nothing to learn from."""
        marked = np.array([item.photo.split in HELD_OUT for item in self.items])
        return marked & ~marked.all()

    def take(self, rows: Iterable[int]) -> Self:
        return replace(self, items=tuple(self.items[row] for row in rows))

    def without(self, failures: dict[int, str]) -> Self:
        """With the examples at these places moved to `problems`."""
        if not failures:
            return self
        problems = self.problems + tuple(Problem(self.items[row].name, cause) for row, cause in failures.items())
        return type(self)(tuple(item for row, item in enumerate(self.items) if row not in failures), problems)


def load_labelled(*sources: str | Path, every: float = 1.0, scratch: Path | None = None) -> Examples:
    """Photos and videos from a folder a class.

    Args:
        sources: Folders or archives. Folders named `train`, `val` or `test` set the split and are no class.
        every: The seconds between a video's key frames.
        scratch: Where archives and videos unpack. By default, a folder that is removed when Python exits.
    """
    listing = list_files(sources, scratch)
    moments = unpack_videos(listing, every)
    found = classes_in(listing)
    pairs = sorted(zip(found.labels, found.photos, strict=True), key=lambda pair: pair[0])
    items = [Example(photo, label, moment=moments.get(photo.source)) for label, photo in pairs]
    if len({item.name for item in items}) < len(items):
        items = [replace(item, photo=replace(item.photo, file_name=f"{item.label}/{item.name}")) for item in items]
    return _without_leaks(Examples(tuple(items), found.problems))


def load_unlabelled(*sources: str | Path, every: float = 1.0, scratch: Path | None = None) -> Examples:
    """Photos as `load_dataset` finds and names them, and then the key frames of any videos among them.

    Args:
        sources: Folders, archives, photos or videos.
        every: The seconds between a video's key frames.
        scratch: Where archives and videos unpack. By default, a folder that is removed when Python exits.
    """
    listing = FileList(list(filter(is_video, list_files(sources, scratch).files)), scratch=scratch)
    videos, moments = {file.name for file in listing.files}, unpack_videos(listing, every)
    frames = [
        Example(Photo(file.name, file.path, header.width, header.height), moment=moments[file.path])
        for file, header in read_headers(listing.files, listing.problems).items()
    ]
    try:
        dataset = load_dataset(*sources, scratch=scratch)
    except NoPhotos as error:
        if not videos:
            raise
        dataset = Dataset((), error.problems)
    problems = (*listing.problems, *(problem for problem in dataset.problems if problem.file not in videos))
    if not frames and not dataset.photos:
        raise NoPhotos(problems, has_labels=False)
    return Examples((*map(Example, dataset.photos), *frames), problems)


def boxed_examples(photos: Sequence[Photo]) -> Examples:
    """Each box, with a little of its surroundings, labelled by its class."""
    items = [Example(photo, item.label, item.box) for photo in photos for item in photo.objects if not item.ignore]
    if not items:
        raise ShapewrightError("This data set has no boxes yet. Draw some on the Data page, or choose other photos.")
    return _without_leaks(Examples(tuple(sorted(items, key=lambda item: item.label))))


def _without_leaks(examples: Examples) -> Examples:
    """Held-out examples that are copies of training ones are left out."""
    photos = dict.fromkeys(item.photo for item in examples.items)
    training = [photo for photo in photos if photo.split not in HELD_OUT]
    held_out, notes = without_leaks([photo for photo in photos if photo.split in HELD_OUT], training)
    kept = {*training, *held_out}
    return Examples(tuple(item for item in examples.items if item.photo in kept), (*examples.problems, *notes))
