"""A folder a class: each photo is labelled by the folder that holds it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..base.errors import ShapewrightError
from ..data.dataset import Photo, Problem
from .files import FileList
from .photos import read_headers
from .splits import SPLIT_WORDS, split_of
from .tables import csv_text


@dataclass(frozen=True, eq=False)
class ClassFolders:
    photos: tuple[Photo, ...]
    labels: tuple[str, ...]  # one for each photo
    problems: tuple[Problem, ...] = ()


def classes_in(listing: FileList) -> ClassFolders:
    """Folders named `train`, `val` or `test` set `Photo.split` and are no class."""
    problems = listing.problems
    headers = read_headers([file for file in listing.files if file.is_photo()], problems)
    if not headers:
        cause = (
            f" {problems[0].file}: {problems[0].message}" if problems else " Give a folder of photos for each class."
        )
        raise ShapewrightError(f"No photos were found.{cause}")
    parents = {file.place[:depth] for file in headers for depth in range(len(file.place))}
    photos, labels = [], []
    for file, header in headers.items():
        if "/" not in file.name and file.place in parents:
            problems.append(Problem(file.name, "The photo lies beside the class folders, so it has no class."))
            continue
        label = next((part for part in reversed(file.place) if part.lower() not in (*SPLIT_WORDS, "images")), "object")
        split = split_of(file.name.split("/")[:-1])
        photos.append(
            Photo(
                file.name,
                file.path,
                header.width,
                header.height,
                labelled=False,
                split=split,
                calibration=header.calibration,
                folder=file.folder,
            )
        )
        labels.append(label)
    return ClassFolders(tuple(photos), tuple(labels), tuple(problems))


def classes_csv(photos: Sequence[Photo], labels: Sequence[str], scores: Sequence[float] | None = None) -> str:
    """One row a photo: its name, its class and, for predictions, the score."""
    columns: dict[str, Sequence[object]] = {"file_name": [photo.file_name for photo in photos], "label": labels}
    if scores is not None:
        columns["score"] = [round(float(score), 6) for score in scores]
    return csv_text([list(columns), *zip(*columns.values(), strict=True)])
