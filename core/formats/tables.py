"""CSV as spreadsheets save it: any usual delimiter, title rows, empty rows, decimal commas."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..base.text import cell_text
from .documents import Unreadable, read_text

_SAMPLE_ROWS = 60
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ",."}
_NUMERIC = re.compile(r"[+-]?[\d.,]+([eE][+-]?\d+)?")
_SPACERS = str.maketrans({"\u2212": "-", "\u00a0": None, "\u202f": None, "\u2009": None, "\u2019": None, "'": None})

csv.field_size_limit(1 << 26)  # a cell may hold a long polygon


@dataclass(slots=True)
class Row:
    line: int
    cells: list[str]
    delimiter: str = ","

    def __getitem__(self, column: int | None) -> str:
        """Empty for a column that the table or this row lacks."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def read_rows(path: Path) -> list[Row]:
    return list(iter_rows(path))


def iter_rows(path: Path) -> Iterator[Row]:
    """The rows that hold anything, titles and header included, their cells stripped."""
    text = read_text(path)
    delimiter = max(",;\t|", key=lambda delimiter: _regularity(text, delimiter))
    reader = _reader(text, delimiter)
    line, guarded = 1, "'" in text
    try:
        for cells in reader:
            cells = list(map(str.strip, cells))
            if any(cells):
                yield Row(line, list(map(_plain, cells)) if guarded else cells, delimiter)
            line = reader.line_num + 1
    except csv.Error as error:
        raise Unreadable(f"The table is damaged: {error}.", line) from error


def column_key(heading: str) -> str:
    """A heading without case, spacing, punctuation or a unit in brackets: `X min (px)` gives `xmin`."""
    return re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", heading[:100].casefold())


def find_column(keys: Sequence[str], names: str) -> int | None:
    """The column with the first of these `column_key`s, which spaces separate, that the table has."""
    return next((keys.index(name) for name in names.split() if name in keys), None)


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that a table's numbers use, or "" where none of them settles it."""
    votes: Counter[str] = Counter()
    for cell in cells:
        if ("," in cell or "." in cell) and _NUMERIC.fullmatch(cell := cell.translate(_SPACERS)):
            last = max(",.", key=cell.rfind)
            if not _GROUPED[last].fullmatch(cell):
                votes[last] += 1
    return votes.most_common(1)[0][0] if votes else ""


def check_points(rows: Sequence[Row], columns: Sequence[int | None]) -> None:
    """For a table with no `decimal_mark`. Where commas mark decimals, 1.010 among whole numbers is above a thousand."""
    cells = [(row, row[column]) for row in rows if row.delimiter != "," for column in columns]
    wholes = [cell for _, cell in cells if cell.isdecimal()]
    if wholes and max(map(len, wholes)) <= 3:
        for row, cell in cells:
            if _GROUPED["."].fullmatch(cell):
                raise _ambiguous("point", cell, row.line)


def parse_number(cell: str, mark: str = "") -> float:
    """A finite number. `mark`, from `decimal_mark`, tells whether 1,234 is above a thousand or below two."""
    text = unicodedata.normalize("NFKC", cell.translate(_SPACERS)).strip()
    if "," in text and "." in text:
        text = text.replace(min(",.", key=text.rfind), "")
    elif "," in text and _GROUPED[","].fullmatch(text):
        if not mark:
            raise _ambiguous("comma", cell)
        text = text.replace(",", "") if mark == "." else text
    elif mark == "," and _GROUPED["."].fullmatch(text):
        text = text.replace(".", "")
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise Unreadable(f"{cell[:40]!r} is not a number." if cell else "A number is missing.")
    return number


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Text cells are written so that a spreadsheet does not run them; `read_rows` undoes that."""
    out = io.StringIO()
    csv.writer(out).writerows([cell_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return out.getvalue()


def _ambiguous(mark: str, cell: str, line: int | None = None) -> Unreadable:
    return Unreadable(f"The {mark} in {cell} may mark thousands or decimals. Save numbers without separators.", line)


def _plain(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and cell_text(cell[1:]) == cell else cell


def _reader(text: str, delimiter: str) -> csv._reader:  # type: ignore[name-defined]
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _regularity(text: str, delimiter: str) -> tuple[int, bool, int]:
    """How many of the first rows the delimiter cuts to one width. A comma loses ties, as it may be a decimal mark."""
    try:
        widths = Counter(len(cells) for cells in islice(_reader(text[: 1 << 20], delimiter), _SAMPLE_ROWS))
    except csv.Error:
        widths = Counter()
    return max(
        ((count, delimiter != ",", width) for width, count in widths.items() if width > 1), default=(0, False, 0)
    )
