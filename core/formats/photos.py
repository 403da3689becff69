"""Photo files opened just far enough to know that they are sound."""

from collections.abc import Sequence

from ..base.progress import Progress, quiet
from ..data.dataset import Problem
from ..data.images import BadPhoto, Header, read_header
from .files import File


def read_headers(files: Sequence[File], problems: list[Problem], progress: Progress = quiet) -> dict[File, Header]:
    """Those that are damaged go to `problems` instead."""
    headers = {}
    for count, file in enumerate(files, 1):
        try:
            headers[file] = read_header(file.path)
        except BadPhoto as error:
            problems.append(Problem(file.name, error.cause))
        if count % 500 == 0:
            progress("Checking photos", count / len(files))
    return headers
