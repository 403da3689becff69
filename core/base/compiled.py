"""Loops that numba compiles."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit` that releases the GIL, and keeps the machine code on disk if any cache folder can be written."""

    def decorate(loop: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, nogil=True, **options)(loop)
        except RuntimeError:
            return numba.njit(nogil=True, **options)(loop)

    return decorate
