"""The workspace: one folder that holds the projects, the jobs and the stage cache."""

import json
import os
import shutil
from pathlib import Path

from ..base.errors import ShapewrightError
from ..base.storage import replacing
from . import records
from .cache import DiskCache
from .jobs import Jobs
from .names import checked_name, unused_name
from .project import Project, checked_id, holding, projects_in
from .records import ProjectEntry

FIRST_PROJECT = "My project"


def default_root() -> Path:
    return Path(os.environ.get("SHAPEWRIGHT_WORKSPACE") or "~/.shapewright").expanduser().absolute()


class Workspace:
    def __init__(self, root: str | Path | None = None) -> None:
        """Open the workspace at `root`, making it if need be."""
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
        """Return the open projects, or those in the bin, oldest first."""
        return projects_in(self.root / "projects", deleted=deleted)

    def project(self, id: str) -> Project:
        return Project(self.root / "projects" / checked_id(id))

    def create(self, name: str) -> Project:
        """Make a new project. A name that is taken gets a number."""
        with holding(self.root / ".projects.lock"):
            return self._create(name)

    def named(self, name: str) -> Project:
        """Return the project of this name, making it if there is none."""
        with holding(self.root / ".projects.lock"):
            found = [project for project in self.projects() if project.entry.name == checked_name(name)]
            if len(found) > 1:
                raise ShapewrightError(f"{len(found)} projects are called “{name}”. Rename one on the Projects page.")
            return found[0] if found else self._create(name)

    def unused_name(self, name: str) -> str:
        return unused_name(checked_name(name), (project.entry for project in self.projects()))

    def move_to_bin(self, project: Project) -> None:
        """Mark the project as deleted, which refuses any further change to it, and cancel its jobs."""
        project.change(ProjectEntry(id=project.id, name=""), deleted=True)
        self.jobs.cancel(*(job.id for job in self.jobs.all() if job.active and self.jobs.works_on(job, project)))

    def remove_for_good(self, project: Project) -> None:
        """Remove a project if it is in the bin. It is renamed first, so that nobody sees it half removed."""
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
