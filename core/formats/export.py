"""Labels or detections written out again, to a folder, a zip or one file."""

import re
import shutil
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ..base.errors import ShapewrightError
from ..base.progress import Progress, quiet
from ..base.storage import replacing
from ..data.colours import class_colours
from ..data.dataset import Photo
from ..data.found import Found, class_names
from . import overlays
from .files import PHOTO_SUFFIXES, split_suffix
from .labels import box_table, coco, voc, yolo
from .locate import bare, folded, name_parts
from .splits import split_of
from .tables import csv_text

# Each format's name, and what it holds.
FORMATS = {
    "coco": ("COCO", "One JSON file with boxes, outlines and scores."),
    "voc": ("Pascal VOC", "One XML file a photo, with boxes, outlines and scores."),
    "yolo": ("YOLO boxes", "One text file a photo, and data.yaml."),
    "yolo-polygons": ("YOLO polygons", "The same, with outlines for segmentation."),
    "csv": ("CSV", "One row an object, for a spreadsheet."),
    "masks": ("Masks", "One PNG a photo, in which object n has the value n, and a table of the objects."),
    "svg": ("SVG", "Outlines and boxes as curves that a drawing program can edit."),
    "png": ("PNG overlays", "Each photo at full size with its outlines and boxes drawn on."),
}
SINGLE_FILES = {"coco": "annotations.json", "csv": "annotations.csv"}
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.I)  # Windows opens these as devices

# A name within the export, and its content or the file to copy.
Member = tuple[str, str | bytes | Path]


def export(
    photos: Sequence[Photo], kind: str, out: str | Path, *, with_photos: bool = True, progress: Progress = quiet
) -> None:
    """Write to a zip if `out` ends in `.zip`, to one file if it ends in `.json` or `.csv`, else to a new folder."""
    out = Path(out)
    if kind not in FORMATS:
        raise ShapewrightError(f"There is no format {kind!r}. Choose from: {', '.join(FORMATS)}.")
    if out.suffix.lower() in (".json", ".csv"):
        if not SINGLE_FILES.get(kind, "").endswith(out.suffix.lower()):
            raise ShapewrightError(f"{FORMATS[kind][0]} does not go in a {out.suffix} file. Give a folder or a .zip.")
        with replacing(out) as file:
            file.write(single_file(photos, kind).encode())
    elif out.suffix.lower() == ".zip":
        with replacing(out) as file:
            write_zip(photos, kind, file, with_photos=with_photos, progress=progress)
    else:
        _write_folder(members(photos, kind, with_photos, progress), out)


def single_file(photos: Sequence[Photo], kind: str) -> str:
    """Unlabelled photos are left out of every format, or they would come back as background."""
    labelled = [photo for photo in photos if photo.labelled]
    return coco.write(labelled) if kind == "coco" else box_table.write(labelled)


def write_zip(
    photos: Sequence[Photo], kind: str, file: BinaryIO, *, with_photos: bool = True, progress: Progress = quiet
) -> None:
    with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
        for name, content in members(photos, kind, with_photos, progress):
            if isinstance(content, Path):
                archive.write(content, name)
            else:
                archive.writestr(name, content, zipfile.ZIP_DEFLATED if isinstance(content, str) else None)


def check_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ShapewrightError(f"{folder} is in use already. Give a new or an empty folder.")


def _write_folder(files: Iterator[Member], folder: Path) -> None:
    try:
        check_unused(folder)
        for name, content in files:
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                shutil.copyfile(content, path)
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise ShapewrightError(f"Cannot write in {folder}: {error.strerror or error}.") from error


def members(
    photos: Sequence[Photo], kind: str, with_photos: bool, progress: Progress, among: Sequence[Photo] = ()
) -> Iterator[Member]:
    """Each file of an export. Classes are numbered and coloured as `among` those photos, if given."""
    names = safe_names(photos)
    copying = with_photos and kind not in ("svg", "png")
    if copying:
        photos = [replace(photo, file_name=f"images/{name}") for photo, name in zip(photos, names, strict=True)]
    classes, colours = class_names(among or photos), class_colours(among or photos)
    legend: list[list[object]] = [["mask", "file_name", "value", "label", "score", "filled"]]
    for count, (photo, name) in enumerate(zip(photos, names, strict=True)):
        progress("Exporting", count / len(photos))
        stem = bare(name)
        if copying:
            yield photo.file_name, photo.source
        if kind == "png":
            yield f"{stem}.png", overlays.overlay_png(photo, colours)
        elif kind == "svg":
            yield f"{stem}.svg", overlays.overlay_svg(photo, colours, with_photo=with_photos)
        elif photo.labelled and kind == "voc":
            yield f"Annotations/{stem}.xml", voc.write(replace(photo, file_name=name.rpartition("/")[2]))
        elif photo.labelled and kind.startswith("yolo"):
            yield f"labels/{stem}.txt", yolo.write(photo, classes, polygons=kind != "yolo")
        elif photo.labelled and kind == "masks":
            yield f"masks/{stem}.png", overlays.mask_png(photo)
            for value, item in enumerate(photo.objects, 1):
                score, filled = item.score if isinstance(item, Found) else "", "outline" if item.polygons else "box"
                legend.append([f"masks/{stem}.png", photo.file_name, value, item.label, score, filled])
    if kind in SINGLE_FILES:
        yield SINGLE_FILES[kind], single_file(photos, kind)
    elif kind.startswith("yolo"):
        yield "data.yaml", yolo.data_yaml(classes, {photo.split for photo in photos})
    elif kind == "masks":
        yield "masks.csv", csv_text(legend)
    progress("Exporting", 1)


def safe_names(photos: Sequence[Photo]) -> list[str]:
    """A path for each photo that any system can store and no other shares, even without its suffix.

    It is the base name, under the photo's split if it has one. Namesakes keep their own folder too.
    """
    paths = [[_safe_part(part) for part in name_parts(photo.file_name) or [""]] for photo in photos]
    counts = Counter((photo.split, folded(bare(path[-1]))) for photo, path in zip(photos, paths, strict=True))
    names, taken = [], Counter[str]()
    for photo, (*folders, base) in zip(photos, paths, strict=True):
        stem, suffix = bare(base), split_suffix(base)[1]
        if suffix.lower() not in PHOTO_SUFFIXES:
            suffix = photo.source.suffix if photo.source.suffix.lower() in PHOTO_SUFFIXES else ".jpg"
        own = (
            [folder for folder in folders if not split_of([folder])][-1:]
            if counts[photo.split, folded(stem)] > 1
            else []
        )
        wanted = name = "/".join([*([_safe_part(photo.split)] if photo.split else []), *own, stem])
        while taken[folded(name)]:
            taken[folded(wanted)] += 1
            name = f"{wanted}-{taken[folded(wanted)]}"
        taken[folded(name)] += 1
        names.append(name + suffix)
    return names


def _safe_part(part: str) -> str:
    part = re.sub(r'[\x00-\x1f<>:"|?*]', "_", part.encode()[-200:].decode(errors="ignore")).strip(". ") or "_"
    return f"_{part}" if _RESERVED.fullmatch(part) else part
