"""Detections, labelled outlines, landmark files and plain photos, each read as specimens."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from ..base.progress import Progress, quiet, within
from ..data.counts import counted
from ..data.dataset import Dataset, Photo, Problem
from ..data.detections import Detections
from ..data.images import BadPhoto, load_photo
from ..data.shapes import Shape, ShapeSet
from ..formats.documents import read_json
from ..formats.files import File, list_files
from ..formats.load import NoPhotos, describe, load_dataset, load_labels
from ..formats.results import read_results
from ..formats.shapes.detections import THRESHOLD, is_detections
from ..formats.shapes.load import load_shapes
from ..formats.shapes.silhouettes import NOT_A_SILHOUETTE
from ..geometry.polylines import rings_of, signed_area
from ..geometry.tracing import without_stairs
from ..pipeline.detect import detect_photos
from ..pipeline.model import Model
from .pixels import map_photos
from .plain import NotPlain, Traced, trace_specimens
from .specimens import Specimen, Specimens

_DEBRIS = 0.2  # of the area of a photo's one specimen
_ENOUGH_PHOTOS = 5  # to tell that a study has one specimen a photo
_POINT_FILES = (".tps", ".pts")


def load_specimens(
    *sources: str | Path,
    model: Model | None = None,
    plain: str = "auto",
    scratch: Path | None = None,
    progress: Progress = quiet,
) -> Specimens:
    """The objects in any mix of files, folders and zips. `plain` is `MeasureSettings.specimens`."""
    results = [path for path in map(Path, sources) if is_results(path)]
    others = [path for path in map(Path, sources) if path not in results]
    if results:
        return _from_results(results, load_dataset(*others, scratch=scratch) if others else None)
    try:
        dataset = load_dataset(*others, scratch=scratch, progress=within(progress, 0, 0.1))
    except NoPhotos as error:
        if model:
            raise
        if error.has_labels and is_marked(labels := load_labels(*others, scratch=scratch)):
            return without_pixels(labelled_specimens(labels))
        return _from_shapes(load_shapes(*others, scratch=scratch, progress=progress))
    bare = not model and not is_marked(dataset)
    if bare and any(file.suffix in _POINT_FILES for file in list_files(others, scratch).files):
        return _from_shapes(load_shapes(*others, scratch=scratch, progress=progress))
    return specimens_of(dataset, model, plain, within(progress, 0.1, 1))


def load_any_shapes(
    *sources: str | Path, model: Model | None = None, scratch: Path | None = None, progress: Progress = quiet
) -> ShapeSet:
    """As `load_shapes`, and also what a model finds, and specimens on a plain background."""
    if model:
        return load_specimens(*sources, model=model, scratch=scratch, progress=progress).shapes()
    try:
        found = load_shapes(*sources, scratch=scratch, progress=progress)
    except ShapewrightError as error:
        try:
            return load_specimens(*sources, scratch=scratch, progress=progress).shapes()
        except ShapewrightError:
            raise error from None
    if any(problem.message == NOT_A_SILHOUETTE for problem in found.problems):
        try:
            traced = load_specimens(*sources, scratch=scratch, progress=progress).shapes()
        except ShapewrightError:
            return found
        return traced if len(traced.shapes) > len(found.shapes) else found
    return found


def specimens_of(
    dataset: Dataset, model: Model | None = None, plain: str = "auto", progress: Progress = quiet
) -> Specimens:
    """What the model finds; without one, the outlines and landmarks; without those, what stands on plain ground."""
    if model:
        return detected_specimens(dataset, detect_photos(model, dataset.photos, progress=progress))
    if is_marked(dataset):
        return labelled_specimens(dataset)
    if dataset.labels:
        raise ShapewrightError(
            "These objects have boxes but no outlines or landmarks. Train a model on them and measure what it finds; "
            "or, if the background is plain, give the photos without their labels."
        )
    return plain_specimens(dataset, plain, progress)


def labelled_specimens(dataset: Dataset) -> Specimens:
    found = [
        [
            Specimen(item.name, photo.file_name, item.label, _rings(item.polygons), item.landmarks, photo)
            for item in photo.objects
            if not item.ignore
        ]
        for photo in dataset.photos
    ]
    notes = []
    if ignored := sum(item.ignore for photo in dataset.photos for item in photo.objects):
        notes.append(f"Left out as crowds or difficult: {counted(ignored, 'object')}.")
    if unknown := sum(not photo.labelled or photo.partial for photo in dataset.photos):
        notes.append(f"Not labelled in full, so without a count: {counted(unknown, 'photo')}.")
    photos = [replace(photo, labelled=photo.labelled and not photo.partial) for photo in dataset.photos]
    return _gathered(found, photos, "labels", dataset.problems, notes)


def detected_specimens(dataset: Dataset, detections: Sequence[Detections]) -> Specimens:
    """`detections[i]` belongs to `dataset.photos[i]`."""
    found = [
        [
            Specimen("", photo.file_name, label, _rings(rings_of(outline)), landmarks, photo, score=float(score))
            for label, outline, landmarks, score in zip(
                own.labels, own.outlines, own.landmarks, own.scores, strict=True
            )
            if score >= THRESHOLD
        ]
        for photo, own in zip(dataset.photos, detections, strict=True)
    ]
    weak = sum(map(len, detections)) - sum(map(len, found))
    notes = [f"Left out as scored under {THRESHOLD}: {counted(weak, 'detection')}."] if weak else []
    photos = [replace(photo, labelled=True) for photo in dataset.photos]
    return _gathered(found, photos, "detections", dataset.problems, notes)


def plain_specimens(dataset: Dataset, plain: str = "auto", progress: Progress = quiet) -> Specimens:
    def traced(photo: Photo) -> Traced | Problem:
        try:
            return trace_specimens(load_photo(photo))
        except NotPlain as error:
            return Problem(photo.file_name, f"{error} Train a model on a few boxes, and measure what it finds.")
        except BadPhoto as error:
            return Problem(photo.file_name, error.cause)

    results = map_photos(traced, dataset.photos, progress, "Tracing specimens")
    counts = [len(result.figures) for result in results if isinstance(result, Traced)]
    solitary = len(counts) >= _ENOUGH_PHOTOS and counts.count(1) > len(counts) / 2
    least = 1 if plain == "largest" else _DEBRIS if plain == "auto" and solitary else 0
    found: list[list[Specimen]] = []
    small = 0
    for photo, result in zip(dataset.photos, results, strict=True):
        found.append([])
        if isinstance(result, Traced):
            kept = np.flatnonzero(result.areas >= least * result.areas.max(initial=0))
            small += result.specks + len(result.areas) - len(kept)
            in_rows = sorted((result.figures[n] for n in kept), key=lambda rings: tuple(rings[0].min(axis=0)[::-1]))
            found[-1] = [Specimen("", photo.file_name, "specimen", rings, photo=photo) for rings in in_rows]
    photos = [replace(photo, labelled=isinstance(r, Traced)) for photo, r in zip(dataset.photos, results, strict=True)]
    problems = [*(result for result in results if isinstance(result, Problem)), *dataset.problems]
    notes = [f"Left out as debris, being far smaller than the specimens: {counted(small, 'speck')}."] if small else []
    return _gathered(found, photos, "plain", problems, notes)


def without_pixels(specimens: Specimens) -> Specimens:
    note = "The photos were not given, so there is no intensity, colour or texture."
    objects = tuple(replace(item, photo=None) for item in specimens.objects)
    return replace(specimens, objects=objects, notes=(*specimens.notes, note))


def is_results(path: Path) -> bool:
    """Whether this is the JSON that `detect` writes."""
    return is_detections(File(path.name, path, ()))


def _from_results(files: list[Path], dataset: Dataset | None) -> Specimens:
    if len(files) > 1:
        raise ShapewrightError("Give one file of detections, with its photos.")
    if dataset:
        return detected_specimens(dataset, read_results(files[0], dataset.photos))
    names = dict.fromkeys(str(row.get("file_name")) for row in read_json(files[0]) if isinstance(row, dict))
    named = Dataset(tuple(Photo(name, files[0], 0, 0) for name in names))
    found = without_pixels(detected_specimens(named, read_results(files[0], named.photos)))
    return replace(found, notes=(*found.notes, "Photos in which nothing was found are not in the detections."))


def _from_shapes(found: ShapeSet) -> Specimens:
    def specimen(shape: Shape) -> Specimen:
        file_name = shape.photo.file_name if shape.photo else shape.name
        if shape.outline:
            return Specimen(shape.name, file_name, shape.label, _rings([shape.points]), photo=shape.photo)
        return Specimen(shape.name, file_name, shape.label, (), shape.points, shape.photo, shape)

    photos = {shape.photo.file_name: shape.photo for shape in found.shapes if shape.photo}
    return _gathered([[specimen(shape)] for shape in found.shapes], list(photos.values()), "points", found.problems, [])


def is_marked(dataset: Dataset) -> bool:
    return any(item.polygons or item.landmarks is not None for photo in dataset.photos for item in photo.objects)


def _rings(rings: Sequence[Array]) -> tuple[Array, ...]:
    known = (np.asarray(ring, float)[np.isfinite(ring).all(axis=1)] for ring in rings)
    return tuple(without_stairs(ring) for ring in known if len(ring) > 2 and signed_area(ring - ring[0]))


def _gathered(
    found: list[list[Specimen]], photos: Sequence[Photo], origin: str, problems: Sequence[Problem], notes: list[str]
) -> Specimens:
    """With a name each that no other has."""
    objects: dict[str, Specimen] = {}
    repeats: dict[str, int] = {}
    for own in found:
        for number, item in enumerate(own, 1):
            wanted = name = item.name or item.file_name + (f" ({number})" if len(own) > 1 else "")
            while name in objects:
                repeats[wanted] = repeats.get(wanted, 1) + 1
                name = f"{wanted} ({repeats[wanted]})"
            objects[name] = replace(item, name=name, given_name=item.name)
    bare = sum(not item.rings and item.landmarks is None for item in objects.values())
    if bare and bare == len(objects):
        raise ShapewrightError("None of the objects has an outline or landmarks. Detect them again, with outlines.")
    if bare:
        notes.append(f"Counted but not measured, having no outline or landmarks: {counted(bare, 'object')}.")
    if not objects and not any(photo.labelled for photo in photos):
        raise ShapewrightError("Nothing could be measured." + "".join(f" {describe(item)}" for item in problems[:1]))
    return Specimens(tuple(objects.values()), tuple(photos), origin, tuple(problems), tuple(notes))
