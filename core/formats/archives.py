"""Zip and tar archives unpacked into numbered files, within the limits."""

import contextlib
import lzma
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from ..base.errors import ShapewrightError
from ..data import limits
from ..data.dataset import Problem
from .documents import Unreadable
from .files import File, Listing, check_count, is_clutter

_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
)


@dataclass(frozen=True)
class _Member:
    name: str
    size: int
    open: Callable[[], Any]

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(part for part in re.split(r"[/\\]", self.name) if part not in ("", ".", ".."))


def unpack(archive: File, listing: Listing, loose: set[tuple[str, int]]) -> list[tuple[tuple[str, ...], Path]]:
    """Each member's name, in parts, and its bytes. Nothing, if `loose` shows that the archive lies unpacked already."""
    try:
        with _members(archive, listing) as found:
            members = [member for member in found if member.parts and not is_clutter(member.parts)]
            if all((member.parts[-1], member.size) in loose for member in members):
                return []
            if max(len(member.parts) for member in members) > limits.MAX_FOLDER_DEPTH:
                raise ShapewrightError(f"{archive.name} nests folders beyond the limit of {limits.MAX_FOLDER_DEPTH}.")
            folder = listing.new_folder()
            if sum(member.size for member in members) > shutil.disk_usage(folder).free:
                raise ShapewrightError(f"There is not enough free disk space to unpack {archive.name}.")
            unpacked = {}
            for number, member in enumerate(members):
                suffix = re.search(r"\.[A-Za-z0-9]{1,12}\Z|\Z", member.name)
                path = folder / f"{number}{suffix[0] if suffix else ''}"
                try:
                    with member.open() as source:
                        _copy(source, path)
                    unpacked[member.parts] = path
                except _DAMAGE as error:
                    if "password" in str(error):
                        raise Unreadable("The archive needs a password. Unpack it first.") from error
                    listing.problems.append(Problem("/".join(member.parts), f"Its copy in {archive.base} is damaged."))
            return list(unpacked.items())
    except _DAMAGE as error:
        raise Unreadable("The archive is damaged or incomplete. Make or download it again.") from error


def _copy(source: IO[bytes], path: Path) -> None:
    with path.open("wb") as target:
        shutil.copyfileobj(source, target)  # both libraries stop at the size that the member declares


@contextlib.contextmanager
def _members(archive: File, listing: Listing) -> Iterator[list[_Member]]:
    """Ordinary files only: links and devices are passed over. All are counted before any is written."""
    members = []
    if zipfile.is_zipfile(archive.path) and (archive.suffix != ".tar" or archive.start.startswith(b"PK")):
        with zipfile.ZipFile(archive.path) as zipped:
            check_count(len(zipped.infolist()))
            for info in zipped.infolist():
                _spend(info.file_size, archive, listing)
                if not info.filename.endswith(("/", "\\")) and (info.external_attr >> 28) != 0o12:
                    members.append(_Member(_zip_name(info), info.file_size, partial(zipped.open, info)))
            yield members
    else:
        with tarfile.open(archive.path, errors="replace") as tar:
            for count, entry in enumerate(tar, 1):
                check_count(count)
                _spend(entry.size, archive, listing)
                if entry.isfile():
                    members.append(_Member(entry.name, entry.size, partial(tar.extractfile, entry)))
            yield members


def _zip_name(info: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without setting the flag that says so."""
    if not info.flag_bits & 0x800:
        with contextlib.suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


def _spend(size: int, archive: File, listing: Listing) -> None:
    listing.unpacked_bytes += size
    if listing.unpacked_bytes > limits.MAX_UNPACKED_BYTES:
        raise ShapewrightError(f"{archive.name} unpacks beyond the limit of {limits.MAX_UNPACKED_BYTES >> 30} GB.")
    if listing.unpacked_bytes > max(limits.UNPACK_ALLOWANCE, limits.MAX_UNPACK_RATIO * listing.packed_bytes):
        raise ShapewrightError(
            f"{archive.name} unpacks beyond the limit of {limits.MAX_UNPACK_RATIO} times its size. "
            "If you trust it, unpack it yourself and load the folder."
        )
