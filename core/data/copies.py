"""Photos that are copies of one source. A score on a copy of a training photo is no test."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from ..base.arrays import Array
from .dataset import Photo
from .images import BadPhoto, load_photo

# What Roboflow and augmentation scripts add to the name of the source.
_DERIVED = re.compile(
    r"((_(jpe?g|png|bmp|tiff?|webp))?\.rf\.[0-9a-z]+|[_-](aug(mented)?|[hv]?flip(ped)?)[_-]?\d*)+$", re.I
)
_SPLIT_FOLDER = re.compile(r"(train(ing)?|val(id(ation)?)?|test(ing)?)[\d_-]*|images", re.I)
_MAX_ALIKE = 20  # If more photos than this have the same boxes, the boxes are a habit and no sign of copying.
_THUMBNAIL_SIDE = 48
_SAME_LEVELS = 10  # Resizing and compression move no pixel of a thumbnail further than this.
_thumbnails: WeakKeyDictionary[Photo, Array] = WeakKeyDictionary()


def copy_groups(photos: Sequence[Photo]) -> list[int]:
    """For each photo, the place of the first that has the same source.

    Copies have the same bytes, or an augmented copy's name, or the same boxes on the same picture saved anew.
    """
    first = list(range(len(photos)))

    def root(place: int) -> int:
        while first[place] != place:
            first[place] = first[first[place]]
            place = first[place]
        return place

    for group in (*_same_bytes(photos), *_same_name(photos), *_same_picture(photos)):
        roots = set(map(root, group))
        lowest = min(roots)
        for place in roots:
            first[place] = lowest
    return list(map(root, range(len(photos))))


def looks_like(photo: Photo, others: Sequence[Photo]) -> bool:
    """Whether one of the others is the same picture saved anew, whatever their names and boxes. It decodes them."""
    shaped = (one for one in others if abs(one.width * photo.height / (one.height * photo.width) - 1) < 0.02)
    return any(np.abs(_thumbnail(one) - _thumbnail(photo)).max() <= _SAME_LEVELS for one in shaped)


def _sharing(keys: Iterable[tuple[int, Hashable]]) -> list[list[int]]:
    groups = defaultdict(list)
    for place, key in keys:
        groups[key].append(place)
    return [group for group in groups.values() if len(group) > 1]


def _same_bytes(photos: Sequence[Photo]) -> Iterator[list[int]]:
    # Only files of equal length need to be read.
    lengths = (photo.source.stat().st_size if photo.pixels is None else 0 for photo in photos)
    for group in _sharing(enumerate(lengths)):
        yield from _sharing((place, photos[place].content_digest) for place in group)


def _same_name(photos: Sequence[Photo]) -> Iterator[list[int]]:
    keys, derived = [], []
    for photo in photos:
        *folders, base = photo.file_name.replace("\\", "/").split("/")
        source, marks = _DERIVED.subn("", (base.rpartition(".")[0] or base)[-300:])
        keys.append((*(folder for folder in folders if not _SPLIT_FOLDER.fullmatch(folder)), source))
        derived.append(bool(marks))
    for group in _sharing(enumerate(keys)):
        copies = [place for place in group if derived[place]]
        if copies:  # Of several originals with one name, none is known to be the source.
            yield group if len(group) - len(copies) == 1 else copies


def _same_picture(photos: Sequence[Photo]) -> Iterator[list[int]]:
    def boxes(photo: Photo) -> Hashable:
        size = (photo.width, photo.height) * 2
        return frozenset(
            tuple(round(20 * value / side) for value, side in zip(item.box, size, strict=True))
            for item in photo.objects
        )

    for group in _sharing((place, boxes(photo)) for place, photo in enumerate(photos) if photo.objects):
        if len(group) <= _MAX_ALIKE:
            thumbnails = np.array([_thumbnail(photos[place]) for place in group])
            for place, own in zip(group, thumbnails, strict=True):
                gaps = np.abs(thumbnails - own).max(axis=(1, 2))
                yield [place, *(other for other, gap in zip(group, gaps, strict=True) if gap <= _SAME_LEVELS)]


def _thumbnail(photo: Photo) -> Array:
    if photo not in _thumbnails:
        size = _THUMBNAIL_SIDE, _THUMBNAIL_SIDE
        try:
            grey = cv2.cvtColor(load_photo(photo, 4 * _THUMBNAIL_SIDE), cv2.COLOR_RGB2GRAY)
        except BadPhoto:  # It is like no other, and whatever uses it will report it.
            return np.full(size, np.nan)
        _thumbnails[photo] = cv2.resize(grey, size, interpolation=cv2.INTER_AREA).astype(np.int16)
    return _thumbnails[photo]
