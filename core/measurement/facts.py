"""A table of facts about specimens, joined to them by name."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from ..data.dataset import Problem
from ..formats.documents import Unreadable
from ..formats.names import bare, folded, name_parts
from ..formats.tables import Row, column_key, decimal_mark, parse_number, read_rows

_MISSING = {"", "na", "n/a", "nan", "#n/a", "null"}
_TITLE_ROWS = 20
_NAME_HEADING = re.compile("file|image|photo|name|specimen|id$")


@dataclass(frozen=True, eq=False)
class Facts:
    name: str
    headings: tuple[str, ...]
    rows: tuple[Row, ...]


@dataclass(frozen=True, eq=False)
class Joined:
    """Columns of text, empty where the table says nothing."""

    objects: dict[str, list[str]] = field(default_factory=dict)
    photos: dict[str, list[str]] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()


def read_facts(path: str | Path) -> Facts:
    path = Path(path)
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise ShapewrightError(f"{path.name} is a spreadsheet. Save it as CSV.")
    try:
        rows = read_rows(path)
    except Unreadable as error:
        raise ShapewrightError(f"{path.name}: {error.cause}") from error
    filled = [sum(map(bool, row.cells)) for row in rows[:_TITLE_ROWS]]
    # A title fills fewer cells than the headings do. R leaves the first heading empty.
    top = next((n for n, count in enumerate(filled) if count >= max(max(filled) - 1, min(max(filled), 2))), 0)
    if len(rows) < top + 2 or max(filled) < 2:
        raise ShapewrightError(f"{path.name} needs a row of headings, a column of names and a column of facts.")
    return Facts(path.name, tuple(rows[top].cells), tuple(rows[top + 1 :]))


def join_facts(facts: Facts, names: Sequence[str], files: Sequence[str], photos: Sequence[str]) -> Joined:
    """A row belongs to the objects that it names by their own name, or else to all those of the photo that it names.

    `names` and `files` have an entry an object. `photos` are file names, each with its folder.
    """
    index = _Index([*photos, *files], names)
    hits = [len({index.find(row[column]) for row in facts.rows} - {()}) for column in range(len(facts.headings))]
    if not any(hits):
        example = f", such as {(files or photos)[0]}" if files or photos else ""
        raise ShapewrightError(f"No column of {facts.name} holds the names of the photos or specimens{example}.")
    key = max(range(len(hits)), key=lambda n: (hits[n], bool(_NAME_HEADING.search(column_key(facts.headings[n])))))
    columns = {heading: n for n, heading in reversed([*enumerate(facts.headings)]) if heading and n != key}
    columns = dict(sorted(columns.items(), key=lambda item: item[1]))
    problems = [
        Problem(facts.name, f"Two columns are headed {heading}. The first is used.")
        for heading in columns
        if facts.headings.count(heading) > 1
    ]
    said: dict[str, dict[str, str]] = {}
    for row in facts.rows:
        found = index.find(row[key])
        if len(found) > 1:  # another cell may name the folder
            found = next((own for cell in row.cells if len(own := index.find(f"{cell}/{row[key]}")) == 1), found)
        if len(found) != 1:
            cause = "fits several photos. Add its folder" if found else "matches no photo or specimen"
            problems.append(Problem(facts.name, f"{row[key] or 'An empty name'} {cause}.", row.line))
            continue
        values = {heading: cell_of(row, n) for heading, n in columns.items()}
        earlier = said.setdefault(found[0], values)
        if clashes := [heading for heading in columns if earlier[heading] != values[heading]]:
            earlier.update(dict.fromkeys(clashes, ""))
            message = f"{row[key]} is listed again with another {', '.join(clashes)}, which is left empty."
            problems.append(Problem(facts.name, message, row.line))
    blank = dict.fromkeys(columns, "")
    rows = [said.get(name) or said.get(file, blank) for name, file in zip(names, files, strict=True)]
    unlisted = dict.fromkeys(file for file, row in zip(files, rows, strict=True) if row is blank)
    problems += [Problem(file, f"It has no row in {facts.name}.") for file in unlisted]
    return Joined(
        {heading: [row[heading] for row in rows] for heading in columns},
        {heading: [said.get(photo, blank)[heading] for photo in photos] for heading in columns},
        tuple(problems),
    )


def cell_of(row: Row, column: int) -> str:
    return "" if row[column].casefold() in _MISSING else row[column]


def numbers_of(heading: str, cells: Sequence[str]) -> Array:
    """NaN for an empty cell."""
    mark = decimal_mark(cells)
    try:
        values = {cell: parse_number(cell, mark) if cell else np.nan for cell in dict.fromkeys(cells)}
    except Unreadable as error:
        raise ShapewrightError(f"In the column {heading}: {error.cause}") from error
    return np.array([values[cell] for cell in cells])


def find_column(wanted: str, headings: Sequence[str]) -> str | None:
    """The heading that is `wanted`, but for case and spacing if none is exactly."""
    alike = (heading for heading in headings if column_key(heading) == column_key(wanted))
    return wanted if wanted in headings else next(alike, None)


class _Index:
    """Finds a name however it was typed: in another case, with or without its suffix and folders."""

    def __init__(self, files: Sequence[str], names: Sequence[str]) -> None:
        self._exact = {name: (name,) for name in (*files, *names)}
        self._by_tail: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
        for name in self._exact:
            for tail in _tails(name):
                self._by_tail[tail][name] = None

    def find(self, name: str) -> tuple[str, ...]:
        if not name or name in self._exact:
            return self._exact[name] if name else ()
        return next((tuple(self._by_tail[tail]) for tail in _tails(name) if tail in self._by_tail), ())


def _tails(name: str) -> list[tuple[str, ...]]:
    """The ends of a path, longest first; with the suffix, and then without."""
    *folders, base = name_parts(folded(name)) or [""]
    return [(*folders[start:], last) for start in range(len(folders) + 1) for last in (base, bare(base))]
