"""Outlines as text, for the browser. A crowd's would take ten times as long to write and to read as JSON numbers."""

from base64 import b64decode, b64encode
from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError


def packed(rings: Sequence[Array]) -> str:
    """A word of base64 for each ring, holding x, y, x, y ... as 32-bit hundredths of a pixel."""
    return " ".join(b64encode(np.rint(ring * 100.0).astype("<i4").tobytes()).decode() for ring in rings)


def unpacked(text: str) -> tuple[Array, ...]:
    try:
        return tuple(np.frombuffer(b64decode(word), "<i4").reshape(-1, 2) / 100 for word in text.split())
    except ValueError as error:
        raise ShapewrightError("An outline arrived damaged.") from error
