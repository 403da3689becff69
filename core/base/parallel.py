"""Work spread over the cores with threads: NumPy, OpenCV and our compiled loops all release the GIL."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache

from threadpoolctl import LibController, OpenBLASController, ThreadpoolController

from .progress import Progress, quiet

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_PREFIX = "shapewright-map"

_lock = threading.Lock()
_holders = 0
_limits: dict[str, tuple[LibController, int]] = {}  # each BLAS by its file, with the threads that it had


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread, as a `with` block or a decorator. The last holder gives the program its own limit back.

    Our matrices are small and our threads fill the cores, so BLAS's own threads only get in the way. They also change
    the rounding. A BLAS that is first imported inside the block is held from the next such block on.
    """
    global _holders
    with _lock:
        for library in _libraries(len(sys.modules)):
            _limits.setdefault(library.filepath, (library, library.num_threads))
            _set_threads(library, 1)
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            while _limits and not _holders:
                _set_threads(*_limits.popitem()[1])


def _set_threads(library: LibController, threads: int) -> None:
    library.set_num_threads(threads)
    OpenBLASController.clear_controlling_thread()  # or else only this thread could change the limit again


@lru_cache(maxsize=1)
def _libraries(_modules: int) -> list[LibController]:
    """Looking for BLAS libraries takes milliseconds, and only an import can bring a new one."""
    return ThreadpoolController().select(user_api="blas").lib_controllers


@one_blas_thread()
def thread_map[A, B](work: Callable[[A], B], items: Iterable[A], progress: Progress = quiet, step: str = "") -> list[B]:
    """`work` on each item, in order. A call from inside another runs in its caller's thread."""
    items = list(items)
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
