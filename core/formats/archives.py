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
from .admission import check_count, is_clutter
from .documents import Unreadable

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


@dataclass
class Unpacker:
    """Unpacks the archives of one load, whose sizes count together."""

    new_folder: Callable[[], Path]
    problems: list[Problem]
    packed_bytes: int = 0
    unpacked_bytes: int = 0

    def unpack(self, archive: Path, name: str, loose: set[tuple[str, int]]) -> list[tuple[tuple[str, ...], Path]]:
        """Each member's name, in parts, and its bytes. Nothing, if the `loose` files hold them all already."""
        try:
            with self._members(archive, name) as found:
                members = [member for member in found if member.parts and not is_clutter(member.parts)]
                if all((member.parts[-1], member.size) in loose for member in members):
                    return []
                if max(len(member.parts) for member in members) > limits.MAX_FOLDER_DEPTH:
                    raise ShapewrightError(f"{name} nests folders beyond the limit of {limits.MAX_FOLDER_DEPTH}.")
                folder = self.new_folder()
                if sum(member.size for member in members) > shutil.disk_usage(folder).free:
                    raise ShapewrightError(f"There is not enough free disk space to unpack {name}.")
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
                        self.problems.append(Problem("/".join(member.parts), f"Its copy in {name} is damaged."))
                return list(unpacked.items())
        except _DAMAGE as error:
            raise Unreadable("The archive is damaged or incomplete. Make or download it again.") from error

    @contextlib.contextmanager
    def _members(self, archive: Path, name: str) -> Iterator[list[_Member]]:
        """Ordinary files only: links and devices are passed over. All are counted before any is written."""
        members = []
        if _is_zip(archive):
            with zipfile.ZipFile(archive) as zipped:
                check_count(len(zipped.infolist()))
                for info in zipped.infolist():
                    self._spend(info.file_size, name)
                    if not info.filename.endswith(("/", "\\")) and (info.external_attr >> 28) != 0o12:
                        members.append(_Member(_zip_name(info), info.file_size, partial(zipped.open, info)))
                yield members
        else:
            with tarfile.open(archive, errors="replace") as tar:
                for count, entry in enumerate(tar, 1):
                    check_count(count)
                    self._spend(entry.size, name)
                    if entry.isfile():
                        members.append(_Member(entry.name, entry.size, partial(tar.extractfile, entry)))
                yield members

    def _spend(self, size: int, name: str) -> None:
        self.unpacked_bytes += size
        if self.unpacked_bytes > limits.MAX_UNPACKED_BYTES:
            raise ShapewrightError(f"{name} unpacks beyond the limit of {limits.MAX_UNPACKED_BYTES >> 30} GB.")
        if self.unpacked_bytes > max(limits.UNPACK_ALLOWANCE, limits.MAX_UNPACK_RATIO * self.packed_bytes):
            raise ShapewrightError(
                f"{name} unpacks beyond the limit of {limits.MAX_UNPACK_RATIO} times its size. "
                "If you trust it, unpack it yourself and load the folder."
            )


def _is_zip(path: Path) -> bool:
    """A tar file whose last member is a zip would pass for one."""
    with path.open("rb") as file:
        return (path.suffix.lower() != ".tar" or file.read(2) == b"PK") and zipfile.is_zipfile(file)


def _copy(source: IO[bytes], path: Path) -> None:
    with path.open("wb") as target:
        shutil.copyfileobj(source, target)  # both libraries stop at the size that the member declares


def _zip_name(info: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without setting the flag that says so."""
    if not info.flag_bits & 0x800:
        with contextlib.suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename
