"""Uploaded files put on disk, in a folder that only their session knows and that goes when the session does."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.base.digest import digest
from core.base.errors import ShapewrightError


def save_uploads(files: Iterable[UploadedFile]) -> Path:
    """A folder with exactly these files, sub-folders kept. The same uploads give the same folder."""
    files = list(files)
    try:
        if "uploads" not in st.session_state:
            st.session_state.uploads = tempfile.TemporaryDirectory(prefix="shapewright-uploads-")
        folder = Path(st.session_state.uploads.name, digest([file.file_id for file in files]))
        if not folder.exists():
            partial = Path(tempfile.mkdtemp(dir=folder.parent))
            for file in files:
                target = _free_path(partial, _safe_parts(file.name))
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(file.getvalue())  # `getbuffer` would copy the bytes first
            partial.rename(folder)
    except OSError as error:
        raise ShapewrightError(f"Cannot keep the upload: {error.strerror}.") from error
    return folder


def release(files: Iterable[UploadedFile]) -> None:
    """Free the memory of uploads whose widget will not be drawn again. Streamlit keeps it until the session ends."""
    context: Any = get_script_run_ctx()
    for file in files:
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
        file.close()


def _safe_parts(name: str) -> list[str]:
    parts = [re.sub(r'[\x00-\x1f:*?"<>|]', "_", part) for part in re.split(r"[/\\]", name)]
    return [part for part in parts if part.strip(". ")] or ["upload"]


def _free_path(folder: Path, parts: list[str]) -> Path:
    """A second file of one name goes in a folder of its own, so that it keeps the name that labels know it by."""
    path, copy = folder.joinpath(*parts), 1
    while path.exists():
        copy += 1
        path = folder.joinpath(f"copy {copy}", *parts)
    return path
