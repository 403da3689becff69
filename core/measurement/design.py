"""Which objects a comparison takes, in which groups, and which of them are not independent."""

import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from ..data.counts import counted
from ..formats.tables import column_key
from .facts import find_column
from .table import Measurements

MIN_UNITS = 3
MAX_GROUPS = 40
EACH_OBJECT = "object"
_INDIVIDUALS = (
    "individual",
    "individualid",
    "ind",
    "animal",
    "animalid",
    "subject",
    "subjectid",
    "specimen",
    "specimenid",
)


class Advice(ShapewrightError):
    """The objects were measured, but these data cannot answer the question."""


@dataclass(frozen=True, eq=False)
class Design:
    by: str
    names: tuple[str, ...]  # of the groups
    members: Array  # (n,) numbers of objects
    places: Array  # (n,) their rows in the shape space
    groups: Array  # (n,) from 0
    units: Array  # (n,) from 0; objects of one unit are not independent
    unit: str  # what a unit is: "photo", "object", or a column
    notes: tuple[str, ...]

    @property
    def nested(self) -> bool:
        return self.units.max() + 1 < len(self.units)

    @property
    def blocked(self) -> bool:
        """Whether some unit holds more than one group."""
        return len(set(zip(self.units, self.groups, strict=True))) > self.units.max() + 1

    def units_in(self, group: int) -> int:
        return len(set(self.units[self.groups == group]))


def grouping_columns(measured: Measurements) -> list[str]:
    return [*measured.facts, "folder", "label"]


def plan_comparison(measured: Measurements, by: str, independent: str | None = None) -> Design:
    """Raises `Advice` if no fair comparison can be made."""
    by = _column(measured, by, grouping_columns(measured))
    if not measured.space:
        raise Advice("There are too few shapes that differ to compare groups. Add specimens.")
    members = measured.space.members
    notes: list[str] = []
    cells = _one_spelling(measured.objects[by][members], notes)
    unit, units = _units(measured, by, independent, members)
    if blank := int((cells == "").sum()):
        notes.append(f"Without a {by}, so not compared: {counted(blank, 'object')}.")
    names = sorted(set(cells) - {""}, key=lambda name: (len(name) if name.isdigit() else 1000, name))
    if len(names) < 2:
        found = f"every object has the {by} {names[0]}" if names else f"no object has a {by}"
        raise Advice(f"There is nothing to compare: {found}. Use a folder a group, or a table with a column of groups.")
    if len(names) > MAX_GROUPS:
        raise Advice(
            f"{by} has {len(names):,} values, and at most {MAX_GROUPS} groups are compared. Use coarser groups."
        )
    # Objects count one by one in a unit that holds several groups, since they are compared within it.
    mixed = Counter(unit for unit, cell in set(zip(units, cells, strict=True)) if cell)
    observations = np.where([mixed[number] > 1 for number in units], -1 - np.arange(len(units)), units)
    small = [name for name in names if len(set(observations[cells == name])) < MIN_UNITS]
    names = [name for name in names if name not in small]
    if len(names) < 2:
        shared = f" Objects of one {unit} are not independent, so they count once." * (len(set(units)) < len(units))
        raise Advice(
            f"Each group needs at least {MIN_UNITS} of its own {unit}s. Add some to: {', '.join(small)}.{shared}"
        )
    if small:
        notes.append(f"With fewer than {MIN_UNITS} {unit}s, so not compared: {', '.join(small)}.")
    places = np.flatnonzero(np.isin(cells, names))
    groups = np.array([names.index(cell) for cell in cells[places]])
    numbered = np.unique(units[places], return_inverse=True)[1]
    return Design(by, tuple(names), members[places], places, groups, numbered, unit, tuple(notes))


def _column(measured: Measurements, wanted: str, columns: list[str]) -> str:
    if found := find_column(f"{wanted}_table", columns) or find_column(wanted, columns):
        return found
    more = "" if measured.facts else " A table of facts adds more."
    raise ShapewrightError(f"There is no column {wanted!r}. Choose from: {', '.join(columns)}.{more}")


def _units(measured: Measurements, by: str, independent: str | None, members: Array) -> tuple[str, Array]:
    """By default an individual's objects go together, and so do a photo's."""
    files = measured.objects["file_name"][members]
    if independent == EACH_OBJECT:
        return EACH_OBJECT, np.arange(len(members))
    photo = "photo" if len(measured.photos["file_name"]) else "specimen"
    if independent in (None, "photo"):
        known = (name for name in measured.facts if column_key(name) in _INDIVIDUALS and name != by)
        column = None if independent else next(known, None)
    else:
        column = _column(measured, str(independent), [*grouping_columns(measured), "file_name"])
    by_photo = np.unique(files, return_inverse=True)[1]
    if not column:
        return photo, by_photo
    cells = _one_spelling(measured.objects[column][members], [])
    own = np.unique(np.where(cells == "", "\0" + files, cells), return_inverse=True)[1]
    return (column, own) if independent or own.max() < by_photo.max() else (photo, by_photo)


def _one_spelling(cells: Array, notes: list[str]) -> Array:
    """`Live` and `live` are one group, typed twice."""
    usual: dict[str, str] = {}
    spelt = {}
    for cell, _ in Counter(cells).most_common():
        key = " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).rstrip(".\0")
        spelt[cell] = usual.setdefault(key, cell)
        if spelt[cell] != cell:
            notes.append(f"{cell} is taken as the group {spelt[cell]}.")
    return np.array([spelt[cell] for cell in cells], object)
