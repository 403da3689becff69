"""Stages that a page has to learn wait their turn, which leaves the server time for those who only redraw."""

from collections.abc import Callable
from typing import NoReturn, TypeVar

import streamlit as st

from core.base.cache import Cache
from core.base.parallel import CORES
from core.workspace.turns import Turns

from . import waiting

T = TypeVar("T")
_PLACE = "queue.place"
# Whole trainings have a queue of their own, so that a quick stage does not wait behind them.
turns = Turns(max(CORES // 4, 1))


class _Missing(Exception):
    pass


def reserve_place() -> None:
    """Keep room for the place in the queue, so that showing it moves nothing else on the page."""
    st.session_state[_PLACE] = st.empty()


class QueuedCache:
    """Gives what is in the cache at once, and computes anything else in a turn. Make one for each run of a page."""

    def __init__(self, cache: Cache) -> None:
        self._cache, self._place, self._has_turn = cache, st.session_state.get(_PLACE), False

    def fetch(self, key: str, kind: type[T], compute: Callable[[], T]) -> T:
        if self._has_turn:
            return self._cache.fetch(key, kind, compute)
        try:
            # The wait must not be inside `fetch`, which locks its key: whoever has the turn may need that key.
            return self._cache.fetch(key, kind, _miss)
        except _Missing:
            pass
        with waiting.progress(self._place) as progress, turns.taken(progress):
            progress("Learning from the boxes", 0)
            self._has_turn = True
            try:
                return self._cache.fetch(key, kind, compute)
            finally:
                self._has_turn = False


def _miss() -> NoReturn:
    raise _Missing
