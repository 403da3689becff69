"""Work spread over the cores with threads: NumPy, OpenCV and our compiled loops all release the GIL."""

import os
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from .progress import Progress, quiet

A = TypeVar("A")
B = TypeVar("B")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_PREFIX = "shapewright-map"


def single_threaded_blas() -> None:
    """Our matrices are small and our threads fill the cores, so BLAS's own threads only get in the way.

    They also change the rounding. Other code may switch them back on, so every job asks afresh.
    """
    _libraries(len(sys.modules)).limit(limits=1, user_api="blas")


@lru_cache(maxsize=1)
def _libraries(_modules: int) -> ThreadpoolController:
    """Looking for BLAS libraries takes milliseconds, and only an import can bring a new one."""
    return ThreadpoolController()


def thread_map(work: Callable[[A], B], items: Iterable[A], progress: Progress = quiet, step: str = "") -> list[B]:
    """`work` on each item, in order. A call from inside another runs in its caller's thread."""
    items = list(items)
    single_threaded_blas()
    if len(items) < 2 or threading.current_thread().name.startswith(_PREFIX):
        return [work(item) for item in items]
    results = []
    pool = ThreadPoolExecutor(min(CORES, 8), _PREFIX)
    try:
        for result in pool.map(work, items):
            results.append(result)
            progress(step, len(results) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
