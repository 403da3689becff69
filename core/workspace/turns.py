"""A first-come, first-served queue for heavy work that threads of one server do."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..base.progress import Progress


def place_text(place: int) -> str:
    """Describe a place in a queue, counted from 1."""
    return "Waiting: next in the queue" if place == 1 else f"Waiting: number {place} in the queue"


class Turns:
    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._tickets: list[object] = []
        self._changed = threading.Condition()

    @contextmanager
    def taken(self, progress: Progress) -> Iterator[None]:
        """Wait for a turn, telling `progress` the place in the queue. If `progress` raises, the place is given up."""
        with self._changed:
            self._tickets.append(ticket := object())
        try:
            while (place := self._place(ticket)) > 0:
                progress(place_text(place), 0)
                with self._changed:
                    self._changed.wait_for(lambda: self._place(ticket) <= 0, timeout=0.5)
            yield
        finally:
            with self._changed:
                self._tickets.remove(ticket)
                self._changed.notify_all()

    def _place(self, ticket: object) -> int:
        with self._changed:
            return self._tickets.index(ticket) + 1 - self._at_once
