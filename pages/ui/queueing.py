"""What a page has to learn waits its turn, which leaves the server time for those who only redraw."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.base.cache import Cache
from core.base.parallel import CORES
from core.workspace.turns import Turns

from . import waiting

_PLACE = "queue.place"
_thread = threading.local()
# Whole trainings have a queue of their own, so that a quick stage does not wait behind them.
turns = Turns(max(CORES // 4, 1))


class _Missing(Exception):
    pass


def reserve_place() -> None:
    """Keep room for the place in the queue, so that showing it moves nothing else on the page."""
    st.session_state[_PLACE] = st.empty()


class QueuedCache:
    """Gives what is in the cache at once, and computes anything else in a turn."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def fetch[T](self, key: str, kind: type[T], compute: Callable[[], T]) -> T:
        # Only a page's own thread waits. Any other works for one that may have the turn already.
        if getattr(_thread, "has_turn", False) or not get_script_run_ctx(suppress_warning=True):
            return self._cache.fetch(key, kind, compute)
        with suppress(_Missing):
            # The wait must not be inside `fetch`, which locks its key: whoever has the turn may need that key.
            return self._cache.fetch(key, kind, _miss)
        with waiting.progress(st.session_state.get(_PLACE)) as progress, turns.taken(progress):
            progress("Learning", 0)
            _thread.has_turn = True
            try:
                return self._cache.fetch(key, kind, compute)
            finally:
                _thread.has_turn = False


def _miss() -> NoReturn:
    raise _Missing
