"""The numeric matrices of a small MATLAB file, version 5 to 7.

SciPy's reader is not used because a damaged file can crash the whole process in it, and the server with it.
"""

import struct
import zlib
from collections.abc import Iterator

import numpy as np

from ...base.arrays import Array
from ..documents import DAMAGE, Unreadable

_HEADER = 128
_MATRIX, _COMPRESSED = 14, 15
_NUMBERS = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_NUMERIC_CLASSES = range(6, 16)
_MAX_INFLATED = 1 << 20  # an outline takes a few kilobytes


def read_matrices(content: bytes, names: tuple[str, ...]) -> dict[str, Array]:
    """Those of `names` that the file holds."""
    matrices = {}
    try:
        order = {b"\0\1IM": "<", b"\1\0MI": ">"}[content[_HEADER - 4 : _HEADER]]
        for kind, body in _elements(memoryview(content)[_HEADER:], order):
            if kind == _COMPRESSED:
                inflater = zlib.decompressobj()
                inflated = inflater.decompress(body, _MAX_INFLATED)
                if len(inflated) == _MAX_INFLATED:
                    continue
                kind, body = next(_elements(memoryview(inflated), order))
            if kind == _MATRIX and len(body):
                parts = _elements(body, order)
                (_, flags), (_, shape), (_, name) = next(parts), next(parts), next(parts)
                numeric = struct.unpack_from(f"{order}I", flags)[0] & 0xFF in _NUMERIC_CLASSES
                if numeric and (key := bytes(name).decode("latin-1")) in names:
                    kind, values = next(parts)
                    sides = np.frombuffer(shape, f"{order}i4")
                    matrices[key] = np.frombuffer(values, order + _NUMBERS[kind]).reshape(sides, order="F")
    except (*DAMAGE, StopIteration, struct.error, zlib.error) as error:
        raise Unreadable("The MATLAB file is damaged, or is not of version 5 to 7.") from error
    return matrices


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """The type and the bytes of each. An element of up to four bytes shares one word between its type and size."""
    place = 0
    while place < len(data):
        kind, size = struct.unpack_from(f"{order}II", data, place)
        if kind >> 16:
            yield kind & 0xFFFF, data[place + 4 : place + 4 + (kind >> 16)]
            place += 8
        else:
            yield kind, data[place + 8 : place + 8 + size]
            place += 8 + size + (0 if kind == _COMPRESSED else -size % 8)
