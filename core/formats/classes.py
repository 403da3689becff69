"""A folder a class: each photo is labelled by the folder that holds it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..base.errors import ShapewrightError
from ..base.progress import quiet
from ..data.dataset import Photo, Problem
from .files import File, FileList
from .labels.label_images import read_masks
from .labels.pairing import Pairing
from .notes import collated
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
    headers = read_headers(_without_masks([file for file in listing.files if file.is_photo()], problems), problems)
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


def _without_masks(images: list[File], problems: list[Problem]) -> list[File]:
    """Only those named like `a_mask.png` are masks here, since a folder named `mask` may be a class."""
    pairs = {file: pair for file, pair in Pairing(images).masks.items() if pair.stem not in ("", file.stem)}
    masks = read_masks(pairs, (), images, quiet)[1]
    problems += collated(Problem(file.name, "Left out, since it is a photo's mask.") for file in pairs if file in masks)
    return [file for file in images if file not in masks]


def classes_csv(photos: Sequence[Photo], labels: Sequence[str], scores: Sequence[float] | None = None) -> str:
    """One row a photo: its name, its class and, for predictions, the score."""
    columns: dict[str, Sequence[object]] = {"file_name": [photo.file_name for photo in photos], "label": labels}
    if scores is not None:
        columns["score"] = [round(float(score), 6) for score in scores]
    return csv_text([list(columns), *zip(*columns.values(), strict=True)])
