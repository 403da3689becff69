"""Splits a model file into chunks at the edges of its large arrays, so that models can share them on disk."""

import hashlib
import io
import zipfile
from itertools import pairwise

_LARGE = 32 << 10


def split(file: bytes) -> list[bytes]:
    """Return the chunks which, joined in order, are the file."""
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        edges = [member.header_offset for member in archive.infolist()] + [archive.start_dir]
    cuts = {edge for start, end in pairwise(edges) if end - start >= _LARGE for edge in (start, end)}
    return [file[start:end] for start, end in pairwise(sorted(cuts | {0, len(file)}))]


def key_of(chunk: bytes) -> str:
    return hashlib.sha256(chunk).hexdigest()[:32]
