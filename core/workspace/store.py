"""The workspace: one folder that holds the projects, the jobs and the stage cache."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

from ..base.errors import ShapewrightError
from ..base.storage import replacing
from . import records
from .cache import DiskCache
from .jobs import Jobs
from .project import Project, checked_id, checked_name, holding, unused_name
from .records import ProjectEntry

FIRST_PROJECT = "My project"


def default_root() -> Path:
    return Path(os.environ.get("SHAPEWRIGHT_WORKSPACE") or "~/.shapewright").expanduser().absolute()


class Workspace:
    def __init__(self, root: str | Path | None = None) -> None:
        """Opens the workspace at `root`, making it if need be."""
        self.root = Path(root).expanduser().absolute() if root else default_root()
        marker = self.root / "workspace.json"
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not marker.exists():
                # The cache and the jobs are cleared of old files, so their folders must be ours alone.
                if any((self.root / name).exists() for name in ("cache", "jobs")):
                    raise ShapewrightError(f"{self.root} holds other things. Give the workspace a folder of its own.")
                with replacing(marker) as file:
                    file.write(json.dumps({"kind": "Shapewright workspace", "version": records.VERSION}).encode())
            newer = json.loads(marker.read_bytes())["version"] > records.VERSION
        except OSError as error:
            raise ShapewrightError(f"Cannot use {self.root} as a workspace: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError) as error:
            raise ShapewrightError(f"{marker} is damaged or is not Shapewright's.") from error
        if newer:
            raise ShapewrightError(f"{self.root} was made by a newer Shapewright. Upgrade to open it.")
        self.cache = DiskCache(self.root / "cache")
        self.jobs = Jobs(self.root)

    def projects(self, *, deleted: bool = False) -> list[Project]:
        """Oldest first. One damaged project hides only itself."""
        found = {}
        for path in self.root.glob("projects/[!.]*/project.zip"):
            with suppress(ShapewrightError):
                found[Project(path.parent)] = records.read(ProjectEntry, path)
        return sorted((p for p, entry in found.items() if entry.deleted == deleted), key=lambda p: found[p].created)

    def project(self, id: str) -> Project:
        return Project(self.root / "projects" / checked_id(id))

    def create(self, name: str) -> Project:
        """A new project. A name that is taken gets a number."""
        with holding(self.root / ".projects.lock"):
            return self._create(name)

    def named(self, name: str) -> Project:
        """The project of this name, made if there is none."""
        with holding(self.root / ".projects.lock"):
            return next((p for p in self.projects() if p.entry.name == checked_name(name)), None) or self._create(name)

    def unused_name(self, name: str) -> str:
        return unused_name(checked_name(name), (project.entry for project in self.projects()))

    def remove_for_good(self, project: Project) -> None:
        """Only a project that is in the bin. It vanishes at once, by a rename, and its files follow."""
        with holding(self.root / ".projects.lock"):
            if project in self.projects(deleted=True):
                project.folder.rename(project.folder.with_name(f".removed-{project.id}"))
            for folder in self.root.glob("projects/.removed-*"):
                shutil.rmtree(folder, ignore_errors=True)

    def _create(self, name: str) -> Project:
        entry = ProjectEntry(name=self.unused_name(name))
        project = self.project(entry.id)
        records.write(entry, project.path(ProjectEntry, entry.id))
        return project
