"""Users' own features: NPY or CSV, one row a photo."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from ..data.dataset import Photo
from .documents import Unreadable
from .names import bare, folded, name_parts
from .tables import Row, column_key, decimal_mark, parse_number, read_rows

_NAME_HEADINGS = ("filename", "file", "path", "filepath", "image", "imagename", "imagepath", "photo", "name", "id")
# A class column would hand the classifier the answer, and an unnamed one is a row number.
_NO_FEATURES = ("label", "labels", "class", "classid", "classname", "target", "split", "")


@dataclass(frozen=True, eq=False)
class OwnFeatures:
    values: Array  # a row a photo
    headings: tuple[str, ...] = ()  # of the columns, where the file names them


def read_features(path: Path, photos: Sequence[Photo]) -> OwnFeatures:
    """Rows go with photos by a column of file names, or if there is none, by the sorted order of the names."""
    try:
        return _read_npy(path, photos) if path.suffix.lower() == ".npy" else _read_table(path, photos)
    except Unreadable as error:
        raise ShapewrightError(f"{path.name}{f', line {error.line}' if error.line else ''}: {error.cause}") from error


def _read_npy(path: Path, photos: Sequence[Photo]) -> OwnFeatures:
    try:
        values = np.lib.format.open_memmap(path, mode="r")
    except (OSError, ValueError) as error:
        raise Unreadable("The file is not an NPY array of numbers. Save it with numpy.save.") from error
    if values.dtype.kind not in "biuf" or not values.ndim or not values.size:
        raise Unreadable("The array must hold a row of real numbers for each photo.")
    if len(gaps := np.flatnonzero(~np.isfinite(values.reshape(len(values), -1)).all(1))):
        raise Unreadable(f"Row {gaps[0] + 1} has a missing or infinite value.")
    return OwnFeatures(np.array(values[_in_name_order(len(values), photos)], float).reshape(len(photos), -1))


def _read_table(path: Path, photos: Sequence[Photo]) -> OwnFeatures:
    rows = read_rows(path)
    if rows and len(rows[-1].cells) == 1:  # numpy.savetxt parts its columns with spaces
        rows = [Row(row.line, row[0].removeprefix("#").split()) for row in rows]
    first = next((index for index, row in enumerate(rows) if _is_data(row, rows, photos)), None)
    if first is None:
        raise Unreadable("The table holds no rows of numbers.")
    above, rows = rows[first - 1] if first else Row(0, []), rows[first:]
    width = max(index + 1 for row in rows for index, cell in enumerate(row.cells) if cell)
    named = sum(map(bool, above.cells)) >= max(width - 1, min(width, 2))
    keys = [column_key(above[column]) for column in range(width)] if named else []
    text = [column for column in range(width) if not any(_is_number(row[column]) for row in rows[:50])]
    headed = [keys.index(key) for key in _NAME_HEADINGS if key in keys]
    name_column = next(iter(headed + [column for column in text if rows[0][column]]), None)
    columns = [c for c in range(width) if c not in (*text, *headed) and not (keys and keys[c] in _NO_FEATURES)]
    if not columns:
        raise Unreadable("The table has no column of features.")
    order = _in_name_order(len(rows), photos) if name_column is None else _by_name(rows, name_column, photos)
    mark = decimal_mark(row[column] for row in rows[:200] for column in columns[:200])
    values = np.array([_numbers(rows[index], columns, mark) for index in order])
    return OwnFeatures(values, tuple(" ".join(above[column].casefold().split()) for column in columns if named))


def _is_data(row: Row, rows: list[Row], photos: Sequence[Photo]) -> bool:
    """pandas heads unnamed columns 0, 1, 2, which look like numbers."""
    numbers = [cell for cell in row.cells if _is_number(cell)]
    if row is not rows[0] and row is not rows[min(1, len(rows) - 1)]:
        return bool(numbers)
    if any(column_key(cell) in _NAME_HEADINGS for cell in row.cells):
        return False
    counting = numbers == [str(number) for number in range(len(numbers))] and len(rows) > len(photos)
    return bool(numbers) and not (counting and row is rows[0])


def _is_number(cell: str) -> bool:
    try:
        parse_number(cell, ".")
    except Unreadable:
        return False
    return True


def _numbers(row: Row, columns: list[int], mark: str) -> Array:
    try:
        return np.array([parse_number(row[column], mark) for column in columns])
    except Unreadable as error:
        raise Unreadable(error.cause, row.line) from error


def _in_name_order(count: int, photos: Sequence[Photo]) -> Array:
    if count != len(photos):
        raise Unreadable(
            f"There are {count:,} rows for {len(photos):,} photos. Give one row a photo in the sorted order of their "
            "names, or a CSV file with a file_name column."
        )
    return np.argsort(sorted(range(count), key=lambda index: photos[index].file_name))


def _by_name(rows: list[Row], column: int, photos: Sequence[Photo]) -> list[int]:
    """Each photo's row: the one whose path ends most like the photo's."""
    by_base = defaultdict(list)
    for index, row in enumerate(rows):
        if parts := _backwards(row[column]):
            by_base[parts[0]].append((index, parts))
    chosen: dict[int, Photo] = {}
    for photo in photos:
        own, stored = _backwards(photo.file_name), _backwards(str(photo.source))
        own = stored if stored[: len(own)] == own else own
        rivals = by_base[own[0]]
        if not rivals:
            raise Unreadable(f"There is no row for the photo {photo.file_name}.")
        depths = [_shared_length(own, parts) for _, parts in rivals]
        index = rivals[int(np.argmax(depths))][0]
        if depths.count(max(depths)) > 1 or index in chosen:
            raise Unreadable(f"It is unclear which row belongs to {photo.file_name}. Name each once, with its folder.")
        chosen[index] = photo
    return list(chosen)


def _backwards(name: str) -> list[str]:
    parts = [folded(part) for part in reversed(name_parts(name))]
    return [bare(parts[0]), *parts[1:]] if parts else []


def _shared_length(first: list[str], second: list[str]) -> int:
    pairs = list(zip(first, second, strict=False))
    return next((depth for depth, (a, b) in enumerate(pairs) if a != b), len(pairs))
