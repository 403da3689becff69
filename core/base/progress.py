"""How long work reports on itself."""

from collections.abc import Callable

# Called with what is being done and the share of the whole that is finished, 0 to 1.
Progress = Callable[[str, float], None]


def quiet(step: str, done: float) -> None:
    """Report nothing."""


def within(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a sub-task that fills `start` to `end` of its parent."""
    return lambda step, done: progress(step, start + done * (end - start))
