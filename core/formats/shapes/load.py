"""Any mix of shape files, folders and zips, read as one set of shapes."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ...base.errors import ShapewrightError
from ...base.parallel import thread_map
from ...base.progress import Progress, quiet
from ...data.dataset import Dataset, Photo, Problem
from ...data.images import BadPhoto, read_header
from ...data.shapes import Shape, ShapeSet
from ...geometry.polylines import signed_area
from ..documents import Unreadable
from ..files import File, list_files, split_suffix
from ..load import NoPhotos, describe, load_dataset, load_labels
from .pts import read_pts
from .silhouettes import read_silhouette
from .table import NotShapes, read_table
from .tps import read_tps

_READERS = {".tps": read_tps, ".pts": read_pts, ".csv": read_table, ".tsv": read_table}
_ANNOTATIONS = (".json", ".xml", ".txt", ".mat", ".csv")


def load_shapes(*sources: str | Path, scratch: Path | None = None, progress: Progress = quiet) -> ShapeSet:
    """Shapes from lists of points if there are any, else from annotated polygons, else from silhouettes."""
    listing = list_files(sources, scratch)
    problems, photos = listing.problems, [file for file in listing.files if file.is_photo()]
    shapes = _listed([file for file in listing.files if not file.is_photo()], _photo_finder(photos), problems, progress)
    if not shapes and any(file.suffix in _ANNOTATIONS for file in listing.files):
        found = _annotated(sources, scratch, progress)
        if found.shapes:
            return found
        if not photos:
            problems += found.problems
    shapes = shapes or _silhouettes(photos, problems, progress)
    if not shapes:
        advice = "Give TPS, PTS or CSV points, silhouettes, or labels with polygons."
        raise ShapewrightError(f"No shapes found. {describe(problems[0]) if problems else advice}")
    return ShapeSet(tuple(shapes), tuple(problems))


def polygon_shapes(dataset: Dataset) -> ShapeSet:
    """The largest ring of every object that has polygons."""
    shapes = []
    for photo in dataset.photos:
        outlined = [item for item in photo.objects if item.polygons and not item.ignore]
        for number, item in enumerate(outlined, 1):
            name = photo.file_name + (f" ({number})" if len(outlined) > 1 else "")
            ring = max(item.polygons, key=lambda ring: abs(signed_area(ring)))
            shapes.append(Shape(name, ring, item.label, outline=True, photo=photo))
    return ShapeSet(tuple(shapes), dataset.problems)


def _annotated(sources: tuple[str | Path, ...], scratch: Path | None, progress: Progress) -> ShapeSet:
    try:
        return polygon_shapes(load_dataset(*sources, scratch=scratch, progress=progress))
    except NoPhotos:  # outlines need none
        found = polygon_shapes(load_labels(*sources, scratch=scratch))
        return replace(found, shapes=tuple(replace(shape, photo=None) for shape in found.shapes))


def _listed(
    files: list[File], photo_named: Callable[[str], Photo | None], problems: list[Problem], progress: Progress
) -> list[Shape]:
    found: dict[File, list[Shape]] = {}
    for number, file in enumerate(files):
        reader = _READERS.get(file.suffix)
        if file.suffix == ".txt" and (file.named or len(files) == 1):  # among others it is a label file or a note
            reader = read_tps if re.search(rb"(?i)\bLM\s*=", file.start) else read_table
        try:
            if reader and (shapes := reader(file, problems, photo_named)):
                found[file] = shapes
        except Unreadable as error:
            if file.named or not isinstance(error, NotShapes) or len(files) == 1:
                problems.append(Problem(file.name, error.cause, error.line))
        if number % 500 == 499:
            progress("Reading shapes", number / len(files))
    # A file of many shapes is a class; files of one shape each are classed by their folder.
    classes = {file: file.stem if len(shapes) > 1 else _folder(file) for file, shapes in found.items()}
    return _labelled(found, classes)


def _silhouettes(files: list[File], problems: list[Problem], progress: Progress) -> list[Shape]:
    def read(file: File) -> Shape | Problem:
        try:
            return read_silhouette(file)
        except (Unreadable, BadPhoto) as error:
            return Problem(file.name, error.cause)

    results = thread_map(read, files, progress if len(files) > 200 else quiet, "Tracing silhouettes")
    problems += [result for result in results if isinstance(result, Problem)]
    found = {file: [result] for file, result in zip(files, results, strict=True) if isinstance(result, Shape)}
    return _labelled(found, {file: _folder(file) for file in found})


def _folder(file: File) -> str:
    return file.place[-1] if file.place else ""


def _labelled(found: dict[File, list[Shape]], classes: dict[File, str]) -> list[Shape]:
    several = len(set(classes.values())) > 1
    return [
        replace(shape, label=classes[file]) if several and not shape.label else shape
        for file, shapes in found.items()
        for shape in shapes
    ]


def _photo_finder(files: list[File]) -> Callable[[str], Photo | None]:
    """Finds the one photo, among those given, whose name matches but for its folder, case and suffix."""
    by_stem: dict[str, list[File]] = {}
    for file in files:
        by_stem.setdefault(file.stem.casefold(), []).append(file)

    def find(name: str) -> Photo | None:
        base = re.split(r"[/\\]", name)[-1].casefold()
        matches = by_stem.get(base) or by_stem.get(split_suffix(base)[0], [])
        if len(matches) != 1:
            return None
        try:
            header = read_header(matches[0].path)
        except BadPhoto:
            return None
        return Photo(matches[0].name, matches[0].path, header.width, header.height)

    return find
