"""Which files a load takes in, and how many. Folders and archives follow the same rules."""

import re
from collections.abc import Iterable

from ..base.errors import ShapewrightError
from ..base.outputs import MARKS
from ..data import limits

_CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|~\$.*|@eaDir", re.I | re.S)


def is_clutter(parts: Iterable[str]) -> bool:
    return any(part != MARKS and _CLUTTER.fullmatch(part) for part in parts)


def check_count(count: int) -> None:
    if count > limits.MAX_FILES:
        raise ShapewrightError(f"There are more files than the limit of {limits.MAX_FILES:,}. Load a part of them.")
