"""The split that the name of a folder or of a label file announces."""

import re
from collections.abc import Iterable

SPLIT_WORDS = {
    "train": "train", "training": "train", "val": "val", "valid": "val", "validation": "val",
    "test": "test", "testing": "test",
}  # fmt: skip


def split_of(folders: Iterable[str]) -> str:
    """By the innermost folder that is named like `train` or `val2017`."""
    for folder in reversed(list(folders)):
        if split := SPLIT_WORDS.get(folder.lower().rstrip("0123456789_-")):
            return split
    return ""


def split_in(stem: str) -> str:
    """By the one such word in a name like `instances_val2017` or `Swans.test`."""
    found = {SPLIT_WORDS[word] for word in re.findall("[a-z]+", stem.lower()) if word in SPLIT_WORDS}
    return found.pop() if len(found) == 1 else ""
