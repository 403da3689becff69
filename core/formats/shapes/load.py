"""Any mix of shape files, folders and zips, read as one set of shapes."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from ...base.errors import ShapewrightError
from ...base.parallel import thread_map
from ...base.progress import Progress, quiet
from ...data.counts import counted
from ...data.dataset import Dataset, Photo, Problem
from ...data.images import BadPhoto, read_header
from ...data.shapes import Shape, ShapeSet
from ...geometry.polylines import signed_area
from ...geometry.tracing import without_stairs
from ..documents import Unreadable
from ..files import File, list_files, split_suffix
from ..labels.pairing import Pairing
from ..load import NoPhotos, describe, load_dataset, load_labels
from .columns import NotShapes
from .detections import is_detections, read_detections
from .pts import read_pts
from .silhouettes import read_silhouettes
from .table import read_table
from .tps import read_tps

Reader = Callable[[File, list[Problem], Callable[[str], Photo | None]], list[Shape]]
_READERS: dict[str, Reader] = {".tps": read_tps, ".pts": read_pts, ".csv": read_table, ".tsv": read_table}
_ANNOTATIONS = (".json", ".xml", ".txt", ".mat", ".csv", ".geojson", ".roi")


def load_shapes(*sources: str | Path, scratch: Path | None = None, progress: Progress = quiet) -> ShapeSet:
    """Reads shapes from lists of points if there are any, else from labels on photos, else from silhouettes.

    Args:
        sources: TPS, PTS, CSV or text files of points, the JSON of `detect`, label files with polygons or keypoints,
            silhouettes, or folders and archives of these.
        scratch: Where archives are unpacked. By default, a folder that is removed when Python exits.
        progress: Called with the name of a step and the share of it that is done.

    Returns:
        The shapes as the files give them, and `problems`, which says what was guessed or left out.
    """
    listing = list_files(sources, scratch)
    problems, photos = listing.problems, [file for file in listing.files if file.is_photo()]
    others = [file for file in listing.files if not file.is_photo()]
    if shapes := _listed(others, photos, problems, progress):
        problems += _passed_over(listing.files, shapes)
    elif any(file.suffix in _ANNOTATIONS and not is_detections(file) for file in others) or Pairing(photos).masks:
        found = _annotated(sources, scratch, progress)
        if found.shapes:
            return found
        if not photos:
            problems += found.problems
    shapes = shapes or _silhouettes(photos, problems, progress)
    if not shapes:
        advice = "Give TPS, PTS or CSV points, silhouettes, photos on a plain background, or labels with polygons."
        raise ShapewrightError(f"No shapes found. {describe(problems[0]) if problems else advice}")
    return ShapeSet(tuple(shapes), tuple(problems))


def labelled_shapes(dataset: Dataset) -> ShapeSet:
    """Each object's landmarks or, in a class that has none, its largest ring."""
    marked = {item.label for photo in dataset.photos for item in photo.objects if item.landmarks is not None}
    shapes, unused = [], []
    for photo in dataset.photos:
        found = []
        for item in photo.objects:
            if not item.ignore and item.landmarks is not None:
                found.append(Shape(item.name, item.landmarks, item.label, photo=photo))
            elif not item.ignore and item.polygons and item.label not in marked:
                ring = without_stairs(max(item.polygons, key=lambda ring: abs(signed_area(ring))))
                size = photo.width, photo.height
                found.append(Shape(item.name, ring, item.label, outline=True, photo=photo, picture_size=size))
            else:
                unused.append(photo.file_name)
        for number, shape in enumerate(found, 1):
            shapes.append(replace(shape, name=shape.name or photo.file_name + f" ({number})" * (len(found) > 1)))
    message = f"Left out as ignored, or as lacking an outline or landmarks: {counted(len(unused), 'object')}."
    return ShapeSet(tuple(shapes), (*dataset.problems, *(Problem(name, message) for name in unused[:1])))


def _annotated(sources: tuple[str | Path, ...], scratch: Path | None, progress: Progress) -> ShapeSet:
    try:
        return labelled_shapes(load_dataset(*sources, scratch=scratch, progress=progress))
    except NoPhotos:  # Outlines need no photos.
        found = labelled_shapes(load_labels(*sources, scratch=scratch))
        return replace(found, shapes=tuple(replace(shape, photo=None) for shape in found.shapes))


def _listed(files: list[File], photos: list[File], problems: list[Problem], progress: Progress) -> list[Shape]:
    found: dict[File, list[Shape]] = {}
    photo_named = _photo_finder(photos)
    for number, file in enumerate(files):
        try:
            if (reader := _reader_of(file)) and (shapes := reader(file, problems, photo_named)):
                found[file] = [replace(shape, file=file.name) for shape in shapes]
        except Unreadable as error:
            # In a folder, a table with no points in it is most likely a list of specimens or a note.
            if file.named or not isinstance(error, NotShapes) or len(files) + len(photos) == 1:
                problems.append(Problem(file.name, error.cause, error.line))
        if number % 500 == 499:
            progress("Reading shapes", number / len(files))
    # Files of one shape each often give them all the same ID.
    names = Counter(shapes[0].name for shapes in found.values() if len(shapes) == 1)
    for file, shapes in found.items():
        if len(shapes) == 1 and names[shapes[0].name] > 1:
            shapes[0] = replace(shapes[0], name=file.name, photo=shapes[0].photo or photo_named(file.name))
    # A file of many shapes is a class. Files of one shape each are classed by their folder.
    classes = {file: file.stem if len(shapes) > 1 else file.folder for file, shapes in found.items()}
    return _classed(found, classes)


def _reader_of(file: File) -> Reader | None:
    if file.suffix in (".txt", ".dat"):
        return read_tps if re.search(rb"(?i)\bLM3?\s*=", file.start) else read_table
    return read_detections if is_detections(file) else _READERS.get(file.suffix)


def _passed_over(files: list[File], shapes: list[Shape]) -> Iterator[Problem]:
    """Notes on the pictures and label files that were not used because lists of points came with them."""
    used = {shape.file for shape in shapes} | {shape.photo.file_name for shape in shapes if shape.photo}
    pictures = [file for file in files if file.is_photo()]
    labels = [file for file in files if file.suffix in (".json", ".xml", ".mat")]
    for kind, some in ("picture", pictures), ("label file", labels):
        if unused := [file for file in some if file.name not in used]:
            message = f"Left out: {counted(len(unused), kind)}, as lists of points were given too."
            yield Problem(unused[0].name, f"{message} To use outlines from {kind}s, give those alone.")


def _silhouettes(files: list[File], problems: list[Problem], progress: Progress) -> list[Shape]:
    def read(file: File) -> tuple[list[Shape], list[Problem]]:
        notes: list[Problem] = []
        try:
            return read_silhouettes(file, notes), notes
        except (Unreadable, BadPhoto) as error:
            return [], [Problem(file.name, error.cause)]

    results = thread_map(read, files, progress if len(files) > 200 else quiet, "Tracing outlines")
    problems += [note for _, notes in results for note in notes]
    found = {file: shapes for file, (shapes, _) in zip(files, results, strict=True) if shapes}
    return _classed(found, {file: file.folder for file in found})


def _classed(found: dict[File, list[Shape]], classes: dict[File, str]) -> list[Shape]:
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
        if len(matches) > 1:  # Photos in several folders share the name, so the folder decides.
            matches = [file for file in matches if f"/{file.name}".endswith(f"/{name}")]
        if len(matches) != 1:
            return None
        try:
            header = read_header(matches[0].path)
        except BadPhoto:
            return None
        return Photo(matches[0].name, matches[0].path, header.width, header.height)

    return find
