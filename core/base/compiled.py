"""Loops that numba compiles."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _QuickCache(FunctionCache):
    """Numba's own cache first loads the whole compiler, and SciPy with it. Stored code needs only the runtime."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with suppress(OSError):
            return self._load_overload(sig, target_context)


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit` that releases the GIL, and keeps the machine code on disk if any cache folder can be written."""

    def decorate(loop: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(nogil=True, **options)(loop)
        with suppress(RuntimeError):
            dispatcher._cache = _QuickCache(loop)
        return dispatcher

    return decorate
