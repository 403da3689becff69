"""What every command checks before it starts work that ends in writing."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..base.errors import ShapewrightError
from ..base.outputs import sort_out
from ..base.storage import is_stored
from ..formats.files import File, walk
from ..formats.labels.class_lists import is_class_list


def check_outputs(*outputs: Path | None, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse outputs that share a name, cannot be written, or would replace an input or a file in an input folder.

    Earlier results may be replaced, unless they are named as inputs. For a folder of results, give each file in it.
    """
    given, sources = [path for path in outputs if path], [path for path in inputs if path]
    names = [os.path.realpath(path).casefold() for path in given]  # most disks of Windows and macOS ignore case
    for path, name in zip(given, names, strict=True):
        if sum(Path(other).is_relative_to(name) for other in names) > 1:
            raise ShapewrightError(f"Two outputs would be written to {path}. Give each a name of its own.")
        _check_writable(path)
    existing = [path for path in given if path.is_file()]
    data = set(map(_identity, _data_in(sources))) if existing else set()
    for path in existing:
        if _is_input(path, sources) or (_identity(path) in data and not is_stored(path)):
            raise ShapewrightError(f"Writing {path} would overwrite an input. Choose another name.")


def _check_writable(path: Path) -> None:
    try:
        with suppress(FileNotFoundError):
            path.stat()  # `exists` hides why a name cannot be used
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise ShapewrightError(f"Cannot write {path}: it is no ordinary file.")
        if path.exists() and not os.access(path, os.W_OK):
            raise ShapewrightError(f"Cannot write {path}: it is read-only.")
        folder = path if path.is_dir() else next(above for above in path.absolute().parents if above.exists())
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ShapewrightError(f"Cannot write {path}: {error.strerror}.") from error


def _is_input(path: Path, sources: list[Path]) -> bool:
    if any(map(path.samefile, sources)):
        return True
    # A label file reaches the photos and class lists near it, and no command writes one of those by itself.
    file = File(path.name, path, path.parent.parts, named=True)
    return file.is_photo() or is_class_list(file)


def _identity(path: Path) -> tuple[int, int]:
    """The same for every link to a file, and for every spelling of its name."""
    status = path.stat()
    return status.st_dev, status.st_ino


def _data_in(sources: list[Path]) -> Iterator[Path]:
    for folder in filter(Path.is_dir, sources):
        files = {file.name: file.path for file in walk(folder, [])}
        yield from (files[name] for name in sort_out(files)[0])
