"""Label images, in which each object has a value or a colour of its own, and masks of one object each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...base.arrays import Array
from ...base.progress import Progress
from ...data import limits
from ...data.decoding import BadPhoto, decode
from ..documents import Unreadable
from ..files import File
from ..names import name_parts
from ..tables import column_key, read_rows
from .mask_values import NoMask, cleaned, whole_numbers
from .masks import from_mask
from .pairing import Pair
from .records import UNNAMED, RawAnnotation, Reading, bounds, flag, number

_SPECK = 4  # A separate piece with a shorter side than this is no sign of a second object.
_CLASS_REGIONS = 1.5  # If the values of a folder's masks have this many regions each, they are classes.
_MAX_CLASSES = 6  # With more values to a mask, they are objects that cut each other into pieces.

Regions = dict[int, list[RawAnnotation]]  # the separate regions of each value


@dataclass(frozen=True)
class _Listed:
    """What our export's `masks.csv` says about one mask."""

    photo: str
    objects: dict[int, RawAnnotation]


def is_mask_table(file: File) -> bool:
    return file.suffix == ".csv" and column_key(file.start.decode("ascii", "ignore")).startswith("maskfilenamevalue")


def read_masks(
    pairs: Mapping[File, Pair], tables: Iterable[File], images: Iterable[File], progress: Progress
) -> tuple[list[Reading], set[File]]:
    """The readings, and the files among `images` that are masks and so no photos."""
    readings = [Reading(table) for table in tables]
    by_place = {(*file.place, file.base): file for file in images} if readings else {}
    listed: dict[File, _Listed] = {}
    for reading in readings:
        with reading.attempt("The table"):
            listed |= _read_table(reading, by_place)

    files, masks = list(dict.fromkeys([*listed, *pairs])), set()
    folders: dict[tuple[str, ...], dict[Reading, Regions]] = defaultdict(dict)
    singles: dict[object, Reading] = {}
    for count, file in enumerate(files, 1):
        progress("Reading masks", count / len(files))
        pair, reading = pairs.get(file, Pair()), Reading(file)
        try:
            regions = _read_mask(reading, pair, listed.get(file))
        except NoMask:
            continue
        except (BadPhoto, Unreadable) as error:
            reading.report(error.cause)
            reading.images, regions = [], {}
            reading.add_image(stem=pair.stem or file.stem, damaged=True)
        masks.add(file)
        readings.append(reading)
        if regions:
            folders[file.place][reading] = regions
        elif pair.single and file not in listed:
            # One photo's objects are put in one reading, so that those which overlap stay apart.
            first = singles.setdefault((file.place, pair.stem, reading.images[0].size), reading)
            if first is not reading:
                first.images[0].annotations += reading.images.pop().annotations
    for found in folders.values():
        _make_objects(found)
    return readings, masks


def _read_table(reading: Reading, by_place: Mapping[tuple[str, ...], File]) -> dict[File, _Listed]:
    header, *rows = read_rows(reading.file.path)
    columns = {column_key(cell): column for column, cell in enumerate(header.cells)}
    listed: dict[File, _Listed] = {}
    for row in rows:
        with reading.attempt("The row", line=row.line):
            if not (mask := by_place.get((*reading.file.place, *name_parts(row[0])))):
                raise Unreadable(f"The mask {row[0]} is missing. Give the whole folder.")
            entry = listed.setdefault(mask, _Listed(row[1], {}))
            if row[2]:
                label, ignore, score = (row[columns.get(name)] for name in ("label", "ignore", "score"))
                entry.objects[int(number(row[2]))] = RawAnnotation(label, (), ignore=flag(ignore), scored=bool(score))
    return listed


def _read_mask(reading: Reading, pair: Pair, listed: _Listed | None) -> Regions:
    """Gives the regions that are not yet known to be objects."""
    file = reading.file
    decoded = decode(file.path, file.name, indices=True)
    values = whole_numbers(decoded.pixels)
    if listed:
        image = reading.add_image(listed.photo, size=decoded.size)
        for value, pieces in _regions(values, UNNAMED).items():
            whole = _joined(pieces)
            image.annotations.append(replace(listed.objects.get(value, whole), box=whole.box, polygons=whole.polygons))
        return {}
    regions = _regions(cleaned(reading, values), pair.label or UNNAMED)
    image = reading.add_image(stem=pair.stem or file.stem, size=decoded.size)
    if pair.single and len(regions) == 1:
        image.annotations = list(map(_joined, regions.values()))
        return {}
    return regions


def _make_objects(masks: Mapping[Reading, Regions]) -> None:
    """A value is one object, perhaps in pieces, unless the masks of its folder show that values are classes."""
    groups = [pieces for regions in masks.values() for pieces in regions.values()]
    large = sum(min(raw.box[2] - raw.box[0], raw.box[3] - raw.box[1]) >= _SPECK for pieces in groups for raw in pieces)
    few_values = len(groups) <= _MAX_CLASSES * len(masks)
    by_region = len(groups) == len(masks) or (few_values and large >= _CLASS_REGIONS * len(groups))
    for reading, regions in masks.items():
        (image,) = reading.images
        if not by_region:
            image.annotations = list(map(_joined, regions.values()))
            continue
        image.annotations = [raw for pieces in regions.values() for raw in pieces]
        if len(image.annotations) > len(regions):
            reading.guess("Objects have no value of their own here, so each separate region is taken as one object.")


def _joined(pieces: list[RawAnnotation]) -> RawAnnotation:
    rings = tuple(ring for piece in pieces for ring in piece.polygons)
    return replace(pieces[0], box=bounds(*rings), polygons=rings)


def _regions(values: Array, label: str) -> Regions:
    regions: Regions = {}
    count = 0
    for value, mask, left, top in _masks(values):
        found, pieces, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
        _check_count(count := count + found - 1)
        regions[value] = []
        for piece in np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable") + 1:
            x, y, width, height = stats[piece, :4].tolist()
            own = pieces[y : y + height, x : x + width] == piece
            regions[value].append(from_mask(label, own, left + x, top + y, unnamed=label == UNNAMED))
    return regions


def _masks(values: Array) -> Iterator[tuple[int, Array, int, int]]:
    """Each value, its mask cut to its bounds, and the x and y of that mask's first pixel."""
    from scipy.ndimage import find_objects

    marked, ranks = values > 0, np.zeros(values.shape, np.int32)
    kinds, inverse = np.unique(values[marked], return_inverse=True)
    _check_count(len(kinds))
    ranks[marked] = inverse + 1
    for rank, (rows, columns) in enumerate(find_objects(ranks), 1):
        yield int(kinds[rank - 1]), ranks[rows, columns] == rank, columns.start, rows.start


def _check_count(count: int) -> None:
    if count > limits.MAX_MASK_REGIONS:
        raise Unreadable(f"The mask has more separate regions than the limit of {limits.MAX_MASK_REGIONS:,}.")
