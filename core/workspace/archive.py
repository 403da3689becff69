"""Exports a project as one file, a zip of its folder without the bin, and imports it again."""

import hashlib
import re
import shutil
import warnings
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ..base.errors import ShapewrightError
from ..base.storage import replacing
from . import records
from .cache import RESERVE_BYTES
from .listings import PHOTO_FILE
from .project import ID, Project, holding
from .records import Damaged, DataEntry, ProjectEntry, Run
from .store import Workspace

SUFFIX = ".shapewright"
MAX_FILES = 500_000
MAX_BYTES = 200 << 30

_MEMBER = re.compile(rf"project\.zip|(data|runs|listings)/{ID}\.zip|models/{ID}\.part|photos/{PHOTO_FILE}")


def export_project(project: Project, file: BinaryIO) -> None:
    """Damaged records and models are left out, so that the rest can be imported.

    A warning names them, and so do the notes of the exported project.
    """
    with project.adding(), zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
        # Only records ever change. They are read at one moment, and editing goes on while the rest is copied.
        with project.editing():
            own, entries, runs = project.entry, project.entries(DataEntry), project.entries(Run)
        lost = [f"{path.parent.name}/{path.name}" for path in project.damaged()]
        whole: list[DataEntry | Run] = [*entries]
        for run in runs:
            try:
                project.model_file(run)
                whole.append(run)
            except Damaged:
                lost.append(f"the run “{run.name}”")
        if lost:
            warnings.warn(note := f"These were damaged and left out of the export: {', '.join(lost)}.", stacklevel=2)
            own = replace(own, notes=f"{own.notes}\n{note}".strip())
        written = {project.path(type(entry), entry.id): entry for entry in (own, *whole)}
        for path, entry in written.items():
            archive.writestr(path.relative_to(project.folder).as_posix(), records.to_bytes(entry))
        for path in sorted(project.files_of(whole) - written.keys()):
            # Photos are compressed already.
            packing = zipfile.ZIP_STORED if path.parent.name == "photos" else zipfile.ZIP_DEFLATED
            archive.write(path, path.relative_to(project.folder).as_posix(), packing, compresslevel=1)


def import_project(workspace: Workspace, source: Path | BinaryIO) -> Project:
    """Add the file as a new project, which appears only once all of it has been checked."""
    name = Path(getattr(source, "name", "The file")).name
    with holding(workspace.root / ".import.lock"):
        for left in workspace.root.glob("projects/.import-*"):
            shutil.rmtree(left, ignore_errors=True)
        project = workspace.project(records.new_id())
        draft = Project(project.folder.with_name(f".import-{project.id}"))
        try:
            _unpack(source, draft.folder)
            _check(draft)
            entry = ProjectEntry(id=project.id, name=workspace.unused_name(draft.entry.name), notes=draft.entry.notes)
            records.write(entry, draft.path(ProjectEntry, project.id))
            draft.folder.rename(project.folder)
        except OSError as error:
            raise ShapewrightError(f"Cannot import {name}: {error.strerror or error}.") from error
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, ValueError, TypeError) as error:
            raise ShapewrightError(f"{name} is damaged or is not a Shapewright project.") from error
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)
    return project


def _unpack(source: Path | BinaryIO, folder: Path) -> None:
    with zipfile.ZipFile(source) as archive:
        archive.getinfo("project.zip")
        members = [member for member in archive.infolist() if _MEMBER.fullmatch(member.filename)]
        size = sum(member.file_size for member in members)
        if len(members) > MAX_FILES or size > MAX_BYTES:
            raise ShapewrightError(f"A project holds at most {MAX_FILES:,} files and {MAX_BYTES >> 30} GB.")
        folder.mkdir(parents=True)
        if size > shutil.disk_usage(folder).free - RESERVE_BYTES:
            raise ShapewrightError(f"The disk has too little room for this project, which takes {size / 1e6:,.0f} MB.")
        for member in members:
            with archive.open(member) as packed, replacing(folder / member.filename) as file:
                shutil.copyfileobj(packed, file)


def _check(project: Project) -> None:
    """Caches trust a file's name to be its digest, so a project that lied could spoil other projects' results."""
    for path in project.files(with_bin=True):
        if not path.exists():
            raise ValueError(f"{path.name} is missing")
        if path.parent.name in ("photos", "models"):
            with path.open("rb") as file:
                true_name = hashlib.file_digest(file, "sha256").hexdigest()[:32]
            if true_name != path.name[:32]:
                raise ValueError(f"{path.name} holds something else")
    for data in [*project.entries(DataEntry), *(run.data for run in project.entries(Run))]:
        project.dataset(data)
