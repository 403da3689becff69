"""Work done in the page: its progress, and its faults."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.base.errors import ShapewrightError
from core.base.progress import Progress
from core.base.text import markdown_text


@contextmanager
def progress(place: DeltaGenerator | None = None) -> Iterator[Progress]:
    """A bar that appears only if the work is slow, and goes when it is done. `place` is an `st.empty`."""
    bar, thread, due = place or st.empty(), threading.current_thread(), time.monotonic() + 0.3

    def show(step: str, done: float) -> None:
        nonlocal due
        if threading.current_thread() is thread and time.monotonic() > due:
            due = time.monotonic() + 0.1
            bar.progress(min(max(done, 0.0), 1.0), markdown_text(step))

    try:
        yield show
    except Exception:
        bar.empty()
        raise
    bar.empty()


@contextmanager
def advice_shown(then: Callable[[], None] = lambda: None) -> Iterator[None]:
    try:
        yield
    except ShapewrightError as error:
        st.warning(markdown_text(error), icon=":material/lightbulb:")
        then()
