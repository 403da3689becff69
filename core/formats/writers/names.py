"""The names of an export's files."""

import re
from collections import Counter
from collections.abc import Sequence

from ...data.dataset import Photo
from ..locate import bare, folded, name_parts
from ..splits import split_of

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.I)  # Windows opens these as devices.


def stem_of(photo: Photo) -> str:
    return bare((name_parts(photo.file_name) or [""])[-1])


def safe_stems(photos: Sequence[Photo], *, flat: bool) -> list[str]:
    """A path without suffix for each photo, that any system can store and no other shares.

    It is the base name, under the photo's split if it has one. Namesakes keep their own folder too: with `flat` as
    a part of the name, since many readers list no subfolders.
    """
    bases = [_safe_part(stem_of(photo)) for photo in photos]
    counts = Counter((photo.split, folded(base)) for photo, base in zip(photos, bases, strict=True))
    stems, taken = [], Counter[str]()
    for photo, base in zip(photos, bases, strict=True):
        folders = [folder for folder in name_parts(photo.file_name)[:-1] if not split_of([folder])]
        if folders and counts[photo.split, folded(base)] > 1:
            base = f"{_safe_part(folders[-1], 40)}{'_' if flat else '/'}{base}"
        stems.append(unused(f"{_safe_part(photo.split)}/{base}" if photo.split else base, taken))
    return stems


def unused(wanted: str, taken: Counter[str]) -> str:
    """The name, with a number if `taken` has it already. It is then added to `taken`."""
    name = wanted
    while taken[folded(name)]:
        taken[folded(wanted)] += 1
        name = f"{wanted}-{taken[folded(wanted)]}"
    taken[folded(name)] += 1
    return name


def _safe_part(part: str, length: int = 200) -> str:
    part = part.encode(errors="replace")[-length:].decode(errors="ignore")
    part = re.sub(r'[\x00-\x1f<>:"|?*]', "_", part).strip(". ") or "_"
    return f"_{part}" if _RESERVED.fullmatch(part) else part
