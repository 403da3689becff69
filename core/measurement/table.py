"""A row an object and a row a photo."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..base.arrays import Array, spaced
from ..base.errors import ShapewrightError
from ..base.parallel import one_blas_thread
from ..base.progress import Progress, quiet, within
from ..data.counts import counted
from ..data.dataset import Dataset, Problem
from ..pipeline.model import Model
from .facts import Facts, Joined, join_facts, read_facts
from .pixels import measure_pixels
from .scales import Scale, find_scale
from .settings import MeasureSettings
from .shape_space import ShapeSpace, fit_shape_space, is_outline
from .sizes import DIMENSIONS, SizeColumns, measure_sizes
from .sources import load_specimens, specimens_of
from .specimens import Specimens

Columns = dict[str, Array]
FLAGS = ("touches_border", "touches_object", "cut_off", "excluded")
MODES = 5
_AVERAGED = ("area", "perimeter", "length", "width", "bend", "mean_intensity")
_DEFAULTS = MeasureSettings()


@dataclass(frozen=True, eq=False)
class Raw:
    """Measurements in pixels. They are the slow part, and no scale, fact or exclusion changes them."""

    specimens: Specimens
    sizes: SizeColumns
    pixels: Columns


@dataclass(frozen=True, eq=False, repr=False)
class Measurements:
    """`objects` and `photos` are columns by name, as `pandas.DataFrame` takes them. A missing number is NaN."""

    objects: Columns
    photos: Columns
    facts: tuple[str, ...]  # the columns that came from the table
    scale: Scale
    space: ShapeSpace | None  # None where too few shapes differ
    raw: Raw
    settings: MeasureSettings
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.raw.specimens.objects)

    def __repr__(self) -> str:
        return f"Measurements({self.summary}, in {self.scale.unit})"

    @property
    def summary(self) -> str:
        photos = len(self.photos["file_name"])
        return counted(len(self), "object") + (f" in {counted(photos, 'photo')}" if photos else "")

    def known(self, columns: Sequence[str]) -> list[str]:
        """Those of the columns that any object has a number for."""
        return [name for name in columns if np.isfinite(self.objects[name]).any()]

    def unit_of(self, column: str) -> str:
        return {1: self.scale.unit, 2: f"{self.scale.unit}²"}.get(DIMENSIONS.get(column, 0), "°" * (column == "angle"))


@one_blas_thread()
def measure(
    *data: str | Path | Dataset,
    model: Model | None = None,
    table: str | Path | None = None,
    scale: float | str | None = None,
    unit: str = "",
    label: str | None = None,
    exclude: Collection[str] = (),
    settings: MeasureSettings = _DEFAULTS,
    seed: int = 0,
    progress: Progress = quiet,
) -> Measurements:
    """Measure every object.

    Args:
        data: One `Dataset`, or paths of photos, labels, landmark files or the JSON of `detect`.
        model: Measure what this model finds. Without one, photos that have no labels need a plain background.
        table: A CSV of facts, with a column of file names or specimen names.
        scale: Pixels in a unit, or the column of `table` that has them. By default, the files' own calibration.
        unit: The unit's name, such as "mm".
        label: Measure only this class.
        exclude: Names of objects or photos to keep out of counts, modes and comparisons.
    """
    facts, finding = read_facts(table) if table else None, within(progress, 0, 0.6)
    paths = [item for item in data if not isinstance(item, Dataset)]
    if len(data) == 1 and isinstance(data[0], Dataset):
        specimens = specimens_of(data[0], model, settings.specimens, finding)
    elif paths and len(paths) == len(data):
        specimens = load_specimens(*paths, model=model, plain=settings.specimens, progress=finding)
    else:
        raise ShapewrightError("Give one data set, or the paths of files and folders.")
    if label is not None and label not in specimens.labels:
        raise ShapewrightError(f"No object has the class {label!r}. The classes are: {', '.join(specimens.labels)}.")
    raw = measure_raw(specimens if label is None else specimens.of_class(label), settings, within(progress, 0.6, 0.9))
    progress("Finding the modes", 0.9)
    return tabulate(raw, facts, scale, unit, exclude, settings, seed)


def measure_raw(specimens: Specimens, settings: MeasureSettings, progress: Progress = quiet) -> Raw:
    if specimens.origin == "points" and is_outline(specimens, settings):
        objects = tuple(item.as_outline() for item in specimens.objects)
        specimens = replace(specimens, objects=objects)
    return Raw(specimens, measure_sizes(specimens.objects), measure_pixels(specimens.objects, progress))


@one_blas_thread()
def tabulate(
    raw: Raw,
    facts: Facts | None = None,
    scale: float | str | None = None,
    unit: str = "",
    exclude: Collection[str] = (),
    settings: MeasureSettings = _DEFAULTS,
    seed: int = 0,
) -> Measurements:
    """The arguments are those of `measure`."""
    specimens, items = raw.specimens, raw.specimens.objects
    files, names = [item.file_name for item in items], [item.name for item in items]
    if unknown := set(exclude) - {*files, *names}:
        raise ShapewrightError(f"Cannot exclude {min(unknown)}: no object or photo has that name.")
    photo_names = [photo.file_name for photo in specimens.photos]
    joined = (
        join_facts(facts, [item.given_name or item.name for item in items], files, photo_names) if facts else Joined()
    )
    found = find_scale(specimens, scale, unit, joined.objects)
    folders = dict(zip(photo_names, _folders(specimens), strict=True))
    objects = {
        "file_name": _text(files),
        "label": _text([item.label for item in items]),
        "name": _text(names),
        "folder": _text([folders.get(item.file_name, item.label) for item in items]),
        **{
            name: values / found.pixels_per_unit ** DIMENSIONS.get(name, 0)
            for name, values in raw.sizes.columns.items()
        },
        "unit": _text([found.unit] * len(items)),
        **raw.pixels,
        "excluded": np.array([name in exclude or file in exclude for name, file in zip(names, files, strict=True)])
        * 1.0,
    }
    if specimens.origin == "detections":
        objects["score"] = np.array([item.score for item in items], float)
    notes = [*specimens.notes, *found.notes, *_clumps(specimens, raw.sizes.columns)]
    if coiled := int((np.isfinite(objects["area"]) & np.isnan(objects["length"])).sum()):
        notes.append(f"Coiled or branched among slender bodies, so without a length: {counted(coiled, 'object')}.")
    usable, cut = objects["excluded"] == 0, objects["cut_off"] == 1
    # Where most objects meet the border, the photos are tight crops.
    if not settings.keep_cut and 0 < cut.sum() < len(cut) / 2:
        usable &= ~cut
        notes.append(f"Cut off by the border, so left out of modes and comparisons: {counted(cut.sum(), 'object')}.")
    space, problems = fit_shape_space(specimens, usable, settings, MODES, seed)
    if space:
        objects |= space.columns(len(items))
        if left := int(usable.sum()) - len(space.members):
            notes.append(f"Left out of modes and comparisons for want of a usable shape: {counted(left, 'object')}.")
    photos = _photo_rows(specimens, objects, list(folders.values()), found.unit)
    # A fact never replaces a measurement: a fish's length is not its otolith's.
    renamed = {name: f"{name}_table" if name in objects or name in photos else name for name in joined.objects}
    notes += [f"The table's column {old} is called {new} here." for old, new in renamed.items() if old != new]
    objects |= {renamed[name]: _text(cells) for name, cells in joined.objects.items()}
    photos |= {renamed[name]: _text(cells) for name, cells in joined.photos.items()}
    problems = (*(p for p in specimens.problems if not facts or Path(p.file).name != facts.name), *problems)
    return Measurements(
        objects, photos, tuple(renamed.values()), found, space, raw, settings, problems + joined.problems, tuple(notes)
    )


def _text(cells: Sequence[str]) -> Array:
    return np.array(cells, object)


def _folders(specimens: Specimens) -> list[str]:
    """The folder that holds each photo; with those above it, if namesakes would merge, as `live/images` would."""
    paths = [photo.file_name.replace("\\", "/").rpartition("/")[0] for photo in specimens.photos]
    names = [photo.folder or path.rpartition("/")[2] for photo, path in zip(specimens.photos, paths, strict=True)]
    return paths if all(paths) and len(set(paths)) > len(set(names)) else names


def _photo_rows(specimens: Specimens, objects: Columns, folders: list[str], unit: str) -> Columns:
    """A photo that was searched and is empty counts 0. One that was not has no count."""
    rows = {photo.file_name: row for row, photo in enumerate(specimens.photos)}
    own = np.array([rows.get(name, -1) for name in objects["file_name"]], int)
    included = (own >= 0) & (objects["excluded"] == 0)
    known = np.where([photo.labelled for photo in specimens.photos], 1, np.nan)

    def totals(values: Array) -> Array:
        return np.bincount(own[included], np.nan_to_num(values[included].astype(float)), len(known))

    columns = {
        "file_name": _text([photo.file_name for photo in specimens.photos]),
        "folder": _text(folders),
        "count": known * totals(included),
    }
    if len(specimens.labels) > 1:
        columns |= {f"count_{label}": known * totals(objects["label"] == label) for label in specimens.labels}
    for name in _AVERAGED:
        counts = totals(np.isfinite(objects[name]))
        columns[f"mean_{name.removeprefix('mean_')}"] = totals(objects[name]) / np.where(counts, counts, np.nan)
    return columns | {"unit": _text([unit] * len(known))}


def _clumps(specimens: Specimens, sizes: Columns) -> list[str]:
    """Tracing cannot part specimens that touch, but they show as large and hollow among their fellows."""
    if specimens.origin != "plain" or len(specimens.objects) < 3 * len(specimens.photos):
        return []
    area, solidity = sizes["area"], sizes["solidity"]
    clumps = np.flatnonzero((area > 1.6 * np.median(area)) & (solidity < np.median(solidity) - 0.04))
    if not len(clumps):
        return []
    examples = ", ".join(specimens.objects[number].name for number in spaced(clumps, 3))
    return [
        f"Probably several specimens that touch, measured as one: {counted(len(clumps), 'object')}, such as "
        f"{examples}. A model trained on a few boxes can part them."
    ]
