"""Uploaded files, kept on disk in a folder that only their session knows and that is deleted when it ends."""

import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.base.digest import digest
from core.base.errors import ShapewrightError
from core.base.text import markdown_text

from . import access

_MOST_LISTED = 50
_LONGEST_NAME = 26  # characters that fit the sidebar


class HeldFile(NamedTuple):
    name: str  # as the browser gave it
    path: Path
    digest: str


@dataclass(frozen=True, eq=False)
class Upload:
    """The files that one uploader holds, oldest first. Adding or removing a file makes a new `Upload` and folder."""

    folder: Path
    files: tuple[HeldFile, ...]
    _results: dict[str, Any] = field(default_factory=dict)

    def read[T](self, load: Callable[[Path], T], *depends_on: object) -> T:
        """`load(folder)`, computed once for these files and each `depends_on`, and forgotten with the files."""
        key = digest(depends_on)
        if key not in self._results:
            self._results[key] = load(self.folder)
        return self._results[key]

    def newest_among(self, paths: Sequence[Path]) -> int:
        """The index in `paths` of the file that was dropped last, or 0 if it is not among them."""
        return paths.index(self.files[-1].path) if self.files[-1].path in paths else 0


@dataclass
class _Slot:
    upload: Upload | None = None
    drops: int = 0
    problem: str = ""
    # A run that has been told to stop may overlap the next, and a drop must be taken by only one of them.
    taking: threading.Lock = field(default_factory=threading.Lock)


def uploader(label: str, key: str, *, help: str, single: bool = False) -> Upload | None:
    """A drop zone over the list of its files, each with a button that removes it. Gives None if it has no files.

    Streamlit's uploader forgets its files on a page switch, so each drop is moved to disk and the widget is emptied.
    uploads.js keeps files that arrive meanwhile. A drop adds to the earlier files, or with `single`, replaces them.
    """
    slot: _Slot = st.session_state.setdefault(f"upload:{key}", _Slot())
    with slot.taking:
        value: Any = st.session_state.get(f"upload:{key}:{slot.drops}")
        if dropped := [file for file in ([value] if single else value or ()) if isinstance(file, UploadedFile)]:
            _change(slot, lambda _: not single, dropped)
            slot.drops += 1
            release(dropped)
    with st.container(gap="xsmall"):
        many: Any = not single
        st.file_uploader(label, accept_multiple_files=many, key=f"upload:{key}:{slot.drops}", help=help)
        if slot.problem:
            st.warning(markdown_text(slot.problem))
        if slot.upload:
            _list(slot, slot.upload.files, key)
    return slot.upload


def held(key: str) -> Upload | None:
    """What the uploader with this key holds, whether or not it is drawn."""
    return st.session_state.get(f"upload:{key}", _Slot()).upload


def save_uploads(files: Iterable[UploadedFile]) -> Path:
    """A folder with exactly these files, sub-folders kept. The same uploads give the same folder."""
    files = list(files)
    with _disk_errors():
        folder = access.private_folder() / digest([file.file_id for file in files])
        if not folder.exists():
            partial = Path(tempfile.mkdtemp(dir=folder.parent))
            for file in files:
                _new_path(partial, file.name).write_bytes(file.getvalue())  # `getbuffer` would copy the bytes first
            partial.rename(folder)
    return folder


def release(files: Iterable[UploadedFile]) -> None:
    """Free the memory of uploads whose widget will not be drawn again. Streamlit keeps it until the session ends."""
    context: Any = get_script_run_ctx()
    for file in files:
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
        file.close()


def _change(slot: _Slot, keep: Callable[[HeldFile], bool], dropped: Sequence[UploadedFile] = ()) -> None:
    """Give the slot a new folder with the files to `keep` and those `dropped`. A file dropped twice is held once."""
    old, files = slot.upload, []
    new = {(file.name, digest(file.getvalue())): file for file in dropped}
    kept = [file for file in (old.files if old else ()) if keep(file) and (file.name, file.digest) not in new]
    try:
        with _disk_errors():
            folder = Path(tempfile.mkdtemp(dir=access.private_folder()))
            for file in kept:
                files.append(file._replace(path=_new_path(folder, file.name)))
                files[-1].path.hardlink_to(file.path)
            for (name, content), upload in new.items():
                files.append(HeldFile(name, _new_path(folder, name), content))
                files[-1].path.write_bytes(upload.getvalue())
    except ShapewrightError as error:
        slot.problem = str(error)
        return
    slot.upload, slot.problem = Upload(folder, tuple(files)) if files else None, ""
    if old:
        shutil.rmtree(old.folder, ignore_errors=True)


def _list(slot: _Slot, files: Sequence[HeldFile], key: str) -> None:
    def remove(gone: HeldFile) -> None:
        _change(slot, lambda file: (file.name, file.digest) != (gone.name, gone.digest))

    with st.container(horizontal=True, gap="xsmall", height=150 if len(files) > 6 else "content", border=False):
        for file in files[::-1][:_MOST_LISTED]:
            name = file.name if len(file.name) <= _LONGEST_NAME else f"…{file.name[1 - _LONGEST_NAME :]}"
            st.button(
                markdown_text(name), f"remove:{key}:{digest(file.name, file.digest)}", on_click=remove, args=(file,),
                icon=":material/close:", icon_position="right", help=f"Remove {markdown_text(file.name)}",
            )  # fmt: skip
    if len(files) > 1:
        st.button(
            f"Remove all {len(files):,} files", f"remove:{key}", on_click=_change, args=(slot, lambda _: False),
            icon=":material/delete:", type="tertiary",
        )  # fmt: skip


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ShapewrightError(f"Cannot keep the upload: {error.strerror}.") from error


def _new_path(folder: Path, name: str) -> Path:
    """Where to write an upload. A second file of one name gets a sub-folder, so that labels still find it by name."""
    parts = [re.sub(r'[\x00-\x1f:*?"<>|]', "_", part) for part in re.split(r"[/\\]", name)]
    parts = [part for part in parts if part.strip(". ")] or ["upload"]
    path, copy = folder.joinpath(*parts), 1
    while path.exists():
        copy += 1
        path = folder.joinpath(f"copy {copy}", *parts)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
