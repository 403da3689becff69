"""Folders, archives and single files as one flat list. Names from an archive are never used as paths."""

import atexit
import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from ..base.errors import ShapewrightError
from ..base.outputs import sort_out
from ..data.dataset import Problem
from ..data.limits import MAX_ARCHIVE_DEPTH, MAX_FOLDER_DEPTH
from .admission import check_count, is_clutter
from .archives import Unpacker
from .documents import Unreadable

PHOTO_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif", ".avif", ".heic", ".heif"}
    | {".pgm", ".ppm", ".pbm", ".pnm"}
)
_PHOTO_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|II[*+]\0|MM\0[*+]|RIFF....WEBP|....ftyp(avif|hei|mif1)", re.S
)
# Formats of cameras and microscopes. Some are TIFF inside, but all that decodes is a thumbnail.
RAW_SUFFIXES = frozenset(
    {".dng", ".nef", ".cr2", ".cr3", ".arw", ".orf", ".raf", ".rw2", ".czi", ".nd2", ".lif", ".oib", ".vsi", ".dcm"}
)
VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".3gp", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv"})
_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.gz|tar\.bz2|tar\.xz)$", re.I)
_TEMPORARY = re.compile(r"tmp\w{8}|[0-9a-f]{32}")
# Edge maps and masks that ETHZ and VOC keep among their photos.
_BY_PRODUCT = re.compile(r"_edges\.tiff?$|_outlines\.pgm$|\.mask\.\d+\.png$|(^|/)Segmentation(Class|Object)/", re.I)


@dataclass(frozen=True)
class File:
    name: str  # relative to the folder or archive that was given, with `/`; for showing and matching
    path: Path  # where its bytes are
    place: tuple[str, ...]  # the folders above it, archives counted as folders
    named: bool = False  # given by itself, not found in a folder

    def __hash__(self) -> int:
        return hash((self.name, self.place))  # a path is slow to hash

    @property
    def base(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def folder(self) -> str:
        """The name of the folder or archive that holds it, unless that is a temporary folder, as of an upload."""
        return self.place[-1] if self.place and not _TEMPORARY.fullmatch(self.place[-1]) else ""

    @cached_property
    def suffix(self) -> str:
        return split_suffix(self.base)[1].lower()

    @property
    def stem(self) -> str:
        return split_suffix(self.base)[0]

    @cached_property
    def start(self) -> bytes:
        """The first bytes, by which a format is recognised."""
        try:
            with self.path.open("rb", buffering=0) as file:
                return file.read(512)
        except OSError:
            return b""

    def is_by_product(self) -> bool:
        return not self.named and bool(_BY_PRODUCT.search(self.name))

    def is_photo(self) -> bool:
        if self.is_by_product() or self.suffix in RAW_SUFFIXES:
            return False
        return self.suffix in PHOTO_SUFFIXES or bool(_PHOTO_START.match(self.start))


@dataclass
class FileList:
    files: list[File] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    scratch: Path | None = None

    def new_folder(self) -> Path:
        """For files that come out of other files."""
        return Path(tempfile.mkdtemp(prefix=".unpacked-", dir=self.scratch or _process_scratch()))


def split_suffix(base: str) -> tuple[str, str]:
    stem, dot, suffix = base.rpartition(".")
    return (stem, dot + suffix) if stem else (base, "")


def list_files(sources: Iterable[str | Path], scratch: Path | None = None) -> FileList:
    """Every file that matters, in name order. Archives unpack into `scratch`, or a folder that goes at exit."""
    listing = FileList(scratch=scratch)
    unpacker = Unpacker(listing.new_folder, listing.problems)
    for source in dict.fromkeys(Path(os.path.abspath(source)) for source in sources):  # noqa: PTH100 (keeps links)
        if source.is_dir():
            found = walk(source, listing.problems)
        elif source.is_file():
            found = [File(_printable(source.name), source, source.parent.parts, named=True)]
        else:
            raise ShapewrightError(f"There is no file or folder {source}.")
        listing.files += _expanded(found, listing, unpacker, 0)
        check_count(len(listing.files))
    named = {file.path: file for file in listing.files if file.named}
    listing.files = list(({file.path: file for file in listing.files} | named).values())
    return listing


def walk(root: Path, problems: list[Problem]) -> list[File]:
    files: list[File] = []
    pending, seen = [(root, "")], set()
    while pending:
        folder, prefix = pending.pop()
        if prefix.count("/") > MAX_FOLDER_DEPTH:
            raise ShapewrightError(f"Folders are nested deeper than the limit of {MAX_FOLDER_DEPTH}.")
        try:
            if (real := folder.resolve()) in seen:  # a link back to a folder already walked
                continue
            seen.add(real)
            with os.scandir(folder) as entries:
                for entry in entries:
                    if is_clutter([entry.name]):
                        continue
                    name = prefix + _printable(entry.name)
                    if entry.is_dir():
                        pending.append((folder / entry.name, name + "/"))
                    elif entry.is_file():
                        files.append(File(name, folder / entry.name, folder.parts))
                        check_count(len(files))
                    elif entry.is_symlink():
                        problems.append(Problem(name, "The link leads to no file."))
        except OSError as error:
            problems.append(Problem(prefix or root.name, f"The folder cannot be read: {error.strerror}."))
    return sorted(files, key=lambda file: file.name)


def _expanded(files: list[File], listing: FileList, unpacker: Unpacker, depth: int) -> list[File]:
    """Without Shapewright's own outputs, and with each archive replaced by what it holds."""
    kept, outputs = sort_out({file.name: file.path for file in files})
    files = [file for file in files if file.name in kept]
    listing.problems += [Problem(name, "Left out, since Shapewright wrote it. Name it to read it.") for name in outputs]
    archives = [file for file in files if _is_archive(file)]
    if not archives:
        return files
    if depth >= MAX_ARCHIVE_DEPTH:
        raise ShapewrightError(f"Archives are nested deeper than the limit of {MAX_ARCHIVE_DEPTH}. Unpack them first.")
    result = [file for file in files if not _is_archive(file)]
    loose = {(file.base, file.path.stat().st_size) for file in result}
    for archive in archives:
        if depth == 0:
            unpacker.packed_bytes += archive.path.stat().st_size
        try:
            members = unpacker.unpack(archive.path, archive.name, loose)
        except Unreadable as error:
            listing.problems.append(Problem(archive.name, error.cause))
            continue
        # A zip of a folder and a zip of its contents give the same names.
        wrapped = len({parts[0] for parts, _ in members}) == 1 and all(len(parts) > 1 for parts, _ in members)
        folder = _ARCHIVE.sub("", archive.name)
        prefix, place = folder + "/" if len(files) > 1 else "", (*archive.place, folder.rpartition("/")[2])
        inner = [File(prefix + "/".join(parts[wrapped:]), path, (*place, *parts[:-1])) for parts, path in members]
        result += _expanded(inner, listing, unpacker, depth + 1)
        check_count(len(result))
    return sorted(result, key=lambda file: file.name)


def _is_archive(file: File) -> bool:
    # Spreadsheets and models are zips too, so content alone decides only for a file with no suffix to go by.
    return bool(_ARCHIVE.search(file.name)) or (not file.suffix and file.start.startswith(b"PK\3\4"))


def _printable(name: str) -> str:
    """The same in any locale, and free of bytes that are not text."""
    return os.fsencode(name).decode(errors="replace")


@cache
def _process_scratch() -> str:
    folder = tempfile.mkdtemp(prefix="shapewright-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
