"""Labels or detections written out again, to a folder, a zip or one file."""

import shutil
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ..base.errors import ShapewrightError
from ..base.outputs import mark_output
from ..base.parallel import CORES, thread_map
from ..base.progress import Progress, quiet, within
from ..base.storage import replacing
from ..data.colours import class_colours
from ..data.dataset import Dataset, Photo
from ..data.found import Found
from ..data.split import has_own_split
from . import overlays
from .files import split_suffix
from .writers import coco, masks, table, tps, voc, yolo
from .writers.kinds import FORMATS, losses
from .writers.names import safe_stems
from .writers.photos import photo_copy

# A name within the export, and its content.
Member = tuple[str, str | bytes]

_FILE_SUFFIXES = (".json", ".csv", ".tps")
_UNFINISHED = ".shapewright-unfinished"


def export(
    photos: Dataset | Sequence[Photo], kind: str, out: str | Path, *, with_photos: bool = True,
    progress: Progress = quiet,
) -> list[str]:  # fmt: skip
    """Write labels or detections in another format, and return a sentence for each thing that it loses.

    Args:
        photos: A `Dataset`, whose class numbers are kept, or photos alone, whose classes are numbered alphabetically.
        kind: One of `FORMATS`, such as "coco" or "yolo".
        out: A `.zip`, one `.json`, `.csv` or `.tps` file, or else a new or empty folder.
        with_photos: Whether a folder or a zip includes the photos.
    """
    dataset, out = _as_dataset(photos), Path(out)
    check_target(kind, out)
    if is_single_file(out):
        text, with_photos = single_file(dataset, kind), False
        with replacing(out) as file:
            file.write(text.encode())
    elif out.suffix.lower() == ".zip":
        with replacing(out) as file:
            write_zip(dataset, kind, file, with_photos=with_photos, progress=progress)
    else:
        _write_folder(members(dataset, kind, with_photos, progress), out)
    if FORMATS[kind].picture or any(isinstance(item, Found) for photo in dataset.photos for item in photo.objects):
        mark_output(out)
    return losses(dataset, kind, with_photos=with_photos)


def is_single_file(out: Path) -> bool:
    return out.suffix.lower() in _FILE_SUFFIXES


def check_target(kind: str, out: Path) -> None:
    """Refuse a format that does not fit the name, and a folder that holds anything but hidden files."""
    if kind not in FORMATS:
        raise ShapewrightError(f"There is no format {kind!r}. Choose from: {', '.join(FORMATS)}.")
    if is_single_file(out) and not FORMATS[kind].file.endswith(out.suffix.lower()):
        raise ShapewrightError(f"{FORMATS[kind].title} does not go in a {out.suffix} file. Give a folder or a .zip.")
    if is_single_file(out) or out.suffix.lower() == ".zip":
        if out.is_dir():
            raise ShapewrightError(f"{out} is a folder. Give another name.")
    elif out.is_file() or any(out.glob("[!.]*")):
        raise ShapewrightError(f"{out} is in use already. Give a new or an empty folder.")


def single_file(dataset: Dataset, kind: str) -> str:
    """The text of a format that needs one file only."""
    if kind != "tps":
        return coco.write(dataset) if kind == "coco" else table.write(dataset)
    text, *more = tps.files(dataset).values()
    if more:
        raise ShapewrightError("The counts of landmarks differ, and each needs a TPS file. Give a folder or a .zip.")
    return text


def write_zip(
    photos: Dataset | Sequence[Photo], kind: str, file: BinaryIO, *, with_photos: bool = True,
    progress: Progress = quiet,
) -> None:  # fmt: skip
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members(_as_dataset(photos), kind, with_photos, progress):
            packed = isinstance(content, str) or name.endswith(".tif")
            archive.writestr(name, content, zipfile.ZIP_DEFLATED if packed else None, compresslevel=3)


def members(dataset: Dataset, kind: str, with_photos: bool, progress: Progress = quiet) -> Iterator[Member]:
    """Each file of an export."""
    photos = list(dataset.photos)
    if FORMATS[kind].picture:
        yield from _pictures(photos, kind, with_photos, progress)
        return
    if kind == "tps":
        tps.files(dataset)  # This refuses before any photo is copied.
    if kind.startswith("yolo") and has_own_split(dataset):  # Every labelled photo lies in the folder of one split.
        photos = [replace(photo, split=photo.split or "train") for photo in photos]
    stems, share = safe_stems(photos, flat=with_photos), 0.8 * with_photos
    if with_photos:
        options = {"plain": FORMATS[kind].plain_photos, "hide_ignored": kind.startswith("yolo")}
        copies = _each(lambda photo: photo_copy(photo, **options), dataset.photos, within(progress, 0, share))
        for index, (suffix, content) in enumerate(copies):
            # Readers take a photo among the others that has no labels for background.
            name = f"{'images' if photos[index].labelled else 'unlabelled'}/{stems[index]}{suffix}"
            photos[index] = replace(photos[index], file_name=name)
            yield name, content
    stems = [stem for photo, stem in zip(photos, stems, strict=True) if photo.labelled]
    yield from _labels(replace(dataset, photos=tuple(photos)), stems, kind, within(progress, share, 1))
    progress("Exporting", 1)


def _labels(dataset: Dataset, stems: list[str], kind: str, progress: Progress) -> Iterator[Member]:
    """`stems` names the files of the labelled photos."""

    def counting() -> Iterator[str]:
        for count, stem in enumerate(stems):
            progress("Exporting", count / len(stems))
            yield stem

    photos = [photo for photo in dataset.photos if photo.labelled]
    named = zip(photos, counting(), strict=True)
    if kind == "tps":
        yield from tps.files(dataset).items()
    elif FORMATS[kind].file:
        yield FORMATS[kind].file, single_file(dataset, kind)
    elif kind == "masks":
        yield from masks.files(named)
    elif kind == "voc":
        yield from ((f"Annotations/{stem}.xml", voc.write(photo)) for photo, stem in named)
    elif kind == "rois":
        from .writers import rois

        yield from ((f"rois/{stem}.zip", rois.write(photo)) for photo, stem in named if photo.objects)
    else:
        indices, paths = yolo.class_indices(dataset), []
        for photo, stem in named:
            yield f"labels/{stem}.txt", yolo.write(photo, indices, polygons=kind != "yolo")
            paths.append(f"images/{stem}{split_suffix(photo.file_name)[1]}")
        yield from yolo.listings(photos, paths, indices)


def _pictures(photos: Sequence[Photo], kind: str, with_photos: bool, progress: Progress) -> Iterator[Member]:
    def draw(photo: Photo) -> str | bytes:
        if kind == "png":
            return overlays.overlay_png(photo, colours)
        return overlays.overlay_svg(photo, colours, with_photo=with_photos)

    colours = class_colours(photos)
    names = [f"{stem}.{kind}" for stem in safe_stems(photos, flat=False)]
    return zip(names, _each(draw, photos, progress), strict=True)


def _each[T](work: Callable[[Photo], T], photos: Sequence[Photo], progress: Progress) -> Iterator[T]:
    """Over the cores, a few at a time, so that all are never in memory at once."""
    for start in range(0, len(photos), step := 2 * min(CORES, 8)):
        progress("Exporting", start / len(photos))
        yield from thread_map(work, photos[start : start + step])


def _as_dataset(photos: Dataset | Sequence[Photo]) -> Dataset:
    return photos if isinstance(photos, Dataset) else Dataset(tuple(photos))


def _write_folder(files: Iterator[Member], folder: Path) -> None:
    """The files gather in a hidden folder, so that a killed export neither looks whole nor blocks the next."""
    unfinished = folder / _UNFINISHED
    try:
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        for name, content in files:
            (unfinished / name).parent.mkdir(parents=True, exist_ok=True)
            (unfinished / name).write_bytes(content.encode() if isinstance(content, str) else content)
        for path in list(unfinished.iterdir()):
            path.rename(folder / path.name)
    except OSError as error:
        raise ShapewrightError(f"Cannot write in {folder}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
