"""A model file cut at the edges of its large arrays. The models of a sweep share most of these, and store them once."""

import hashlib
import io
import zipfile
from itertools import pairwise

_LARGE = 32 << 10


def cut(file: bytes) -> list[tuple[str, bytes]]:
    """Each piece with its digest. Joined in order, they are the file."""
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        edges = [member.header_offset for member in archive.infolist()] + [archive.start_dir]
    cuts = {edge for start, end in pairwise(edges) if end - start >= _LARGE for edge in (start, end)}
    pieces = [file[start:end] for start, end in pairwise(sorted(cuts | {0, len(file)}))]
    return [(hashlib.sha256(piece).hexdigest()[:32], piece) for piece in pieces]
