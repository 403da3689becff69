"""Photo files brought into a project's folder. A file has its name there only once it is whole and on disk."""

import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..base.progress import Progress, quiet
from ..base.storage import replacing
from ..data.dataset import Photo
from .listings import file_of


def bring_in(photos: Sequence[Photo], folder: Path, progress: Progress = quiet, scratch: Path | None = None) -> None:
    """Nothing will write again to the files under `scratch`, so they are linked where that is possible, not copied."""

    def bring(photo: Photo) -> None:
        target = folder / file_of(photo)
        if not (target.exists() or (scratch and photo.source.is_relative_to(scratch) and _link(photo.source, target))):
            with replacing(target) as file, photo.source.open("rb") as source:
                shutil.copyfileobj(source, file, 1 << 20)

    # Far more threads than cores: each waits for the disk, and waits made together end together.
    pool = ThreadPoolExecutor(32)
    try:
        for count, _ in enumerate(pool.map(bring, photos), 1):
            progress("Storing photos", count / len(photos))
    finally:
        pool.shutdown(cancel_futures=True)


def _link(source: Path, target: Path) -> bool:
    """Not across disks, nor into a folder that the first copy has yet to make."""
    try:
        with source.open("r+b", buffering=0) as file:
            os.fsync(file.fileno())
        target.hardlink_to(source)
    except OSError:
        return False
    return True
