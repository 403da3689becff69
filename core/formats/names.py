"""File names as label files spell them."""

import unicodedata
from functools import lru_cache
from urllib.parse import unquote

from .files import PHOTO_SUFFIXES, split_suffix


def name_parts(name: str) -> list[str]:
    """The folders and the base of a name from any system, or of a web address."""
    if name.startswith(("http://", "https://")):
        name = name.partition("?")[0]
    return [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """The same for spellings that some file system or web server would take as the same."""
    return unicodedata.normalize("NFKC", unquote(name)).casefold()


def bare(base: str) -> str:
    """Without a photo's suffix; other dots belong to the name."""
    stem, suffix = split_suffix(base)
    return stem if suffix.lower() in PHOTO_SUFFIXES else base


def is_photo_name(name: str) -> bool:
    return bare(name) != name
