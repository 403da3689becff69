"""A command's time and peak memory, measured in a process of its own."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

ROOT = Path(__file__).resolve().parents[1]


def script_figures(*command: str | Path) -> dict[str, float]:
    """The JSON that a peer's driver or a scorer prints."""
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    started = perf_counter()
    return work(), perf_counter() - started


def measured(*arguments: str | Path) -> tuple[str, float, int]:
    """What `python -m ARGUMENTS` prints, its seconds and its peak megabytes.

    A child's peak starts at its parent's, which is why callers keep their own memory small.
    """
    started = perf_counter()
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(command)} failed: {output}")
    return output, perf_counter() - started, usage.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)
