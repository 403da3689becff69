"""The array type of every annotation, and even samples."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]


def spread(count: int, most: int) -> Array:
    """At most `most` of the numbers below `count`, at even steps."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def spaced(rows: Array, most: int) -> Array:
    """At most `most` of the rows, at even steps."""
    return rows if len(rows) <= most else rows[spread(len(rows), most)]
