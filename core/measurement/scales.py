"""From pixels to real units."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from ..data.counts import counted
from ..data.dataset import Calibration
from ..formats.documents import Unreadable
from ..formats.tables import parse_number
from .facts import Facts, cell_of, find_column, numbers_of
from .specimens import Specimen, Specimens

_METRES = {"nm": 1e-9, "µm": 1e-6, "mm": 1e-3, "cm": 1e-2, "m": 1.0, "in": 0.0254, "inch": 0.0254}
_RATE = re.compile(r"(?P<above>[^\W_]+)[ _]*(?:[ _]per[ _]|/)[ _]*(?P<below>[^\W_]+)")
_PIXELS = ("px", "pix", "pixel", "pixels")


@dataclass(frozen=True, eq=False)
class Scale:
    pixels_per_unit: Array  # of each object; NaN where it is missing
    unit: str
    source: str = ""  # for the methods paragraph; empty where there is no scale
    notes: tuple[str, ...] = ()


def find_scale(specimens: Specimens, given: float | str | None, unit: str, facts: Mapping[str, Sequence[str]]) -> Scale:
    """`given` is a number of pixels a unit, or a column of `facts`. Without it, the photos' own calibration is used."""
    if given is None or given == "":
        return _calibrated(specimens, unit)
    if column := find_column(str(given), list(facts)):
        return _from_column(column, facts[column], unit)
    try:
        number = parse_number(given) if isinstance(given, str) else float(given)
    except Unreadable as error:
        columns = f"The table's columns are: {', '.join(facts)}." if facts else "A column needs a table of facts."
        raise ShapewrightError(f"The scale must be a number or a column. {error.cause} {columns}") from error
    if not 0 < number < np.inf:
        raise ShapewrightError(f"The scale is the number of pixels in a unit, so it must be above 0, not {given}.")
    unit = unit or ("px" if number == 1 else "unit")
    source = "one magnification for all" if unit == "px" else f"{number:.6g} pixels per {unit}"
    return Scale(np.full(len(specimens.objects), number), unit, source)


def scale_columns(facts: Facts) -> list[str]:
    """The headings of the columns of numbers."""
    columns = []
    for number, heading in enumerate(facts.headings):
        with suppress(ShapewrightError):
            if heading and np.isfinite(numbers_of(heading, [cell_of(row, number) for row in facts.rows])).any():
                columns.append(heading)
    return columns


def _from_column(column: str, cells: Sequence[str], unit: str) -> Scale:
    values, notes = numbers_of(column, cells), []
    values[values <= 0] = np.nan
    if rate := _RATE.search(column.lower()):
        if rate["below"] in _PIXELS:
            values, unit = 1 / values, unit or rate["above"]
            notes.append(f"By its heading, {column} is the size of a pixel, and was read as that.")
        elif rate["above"] in _PIXELS:
            unit = unit or rate["below"]
    if missing := int(np.isnan(values).sum()):
        notes.append(f"Without a scale in {column}, so with empty sizes: {counted(missing, 'object')}.")
    return Scale(values, unit or "unit", f"each photo's scale in the column {column}", tuple(notes))


def _calibration(item: Specimen) -> Calibration | None:
    if item.listed and item.listed.scale:
        return Calibration(1 / item.listed.scale)
    return item.photo.calibration if item.photo else None


def _calibrated(specimens: Specimens, named: str) -> Scale:
    own = list(map(_calibration, specimens.objects))
    known = [item for item in own if item]
    units = {item.unit for item in known}
    # Points that came without a photo are in real units already, so they cannot all fall back to pixels.
    enough = len(known) == len(own) or not any(item.photo for item in specimens.objects)
    if known and enough and (len(units) == 1 or units <= _METRES.keys()):
        unit = min(units, key=lambda name: _METRES.get(name, 1))
        values = [c.pixels_per_unit * _METRES.get(unit, 1) / _METRES.get(c.unit, 1) if c else np.nan for c in own]
        missing = f"Without a scale in their file, so with empty sizes: {counted(len(own) - len(known), 'object')}."
        notes = (missing,) * (len(known) < len(own))
        return Scale(np.array(values), unit or named or "unit", "the calibration in each file", notes)
    in_pixels = specimens.origin != "points" or any(item.photo for item in specimens.objects)
    note = f"Sizes are in {'pixels' if in_pixels else 'the units of the file'}"
    note += ", as only some files have a calibration, or their units differ." if known else ", as there is no scale."
    return Scale(np.ones(len(own)), "px" if in_pixels else "unit", notes=(note,))
