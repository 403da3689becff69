"""Text files with one object on a line."""

import re
from pathlib import Path

from ...data.limits import MAX_LINES
from ..documents import Unreadable, read_text


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that are neither blank nor comments, stripped, with their numbers."""
    every = re.split("\r\n?|\n", read_text(path), maxsplit=MAX_LINES)
    if len(every) > MAX_LINES:
        raise Unreadable(f"The file has more lines than the limit of {MAX_LINES:,}.")
    lines = enumerate(map(str.strip, every), 1)
    return [(number, line) for number, line in lines if line.strip("\x1a\0") and not line.startswith("#")]


def fields_of(line: str) -> list[str]:
    """Cut at spaces or semicolons if it has them, since a comma may then be a decimal mark."""
    line = line.partition(" #")[0].strip(" ,;")
    fields = re.split(r",?[\s;]+", line)
    return fields if len(fields) > 1 else line.split(",")
