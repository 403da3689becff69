"""The usual controls, moved without a rerun. Each gives a `Dial`, from which to make whatever depends on it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import streamlit as st

from core.figures.live import Dial

from .. import controls, link, watch
from . import source


def steps(key: str, low: float, high: float, step: float) -> Dial:
    return Dial(key, tuple(round(low + number * step, 10) + 0 for number in range(round((high - low) / step) + 1)))


def slider(label: str, dial: Dial, default: float, *, help: str, live: bool = True) -> Any:
    """Draw a slider over the `steps`, and give the value that the server knows. A linked value moves to a step."""
    low, high = dial.values[0], dial.values[-1]
    with suppress(ValueError):
        if low <= (linked := float(link.get(dial.key))) <= high:
            link.put(dial.key, min(dial.values, key=lambda value: abs(value - linked)), default)
    with st.container(gap=None):
        step = round(dial.values[1] - low, 10)
        value = controls.slider(label, dial.key, default, low, high, step=step, help=help, live=live)
        watch.mark("live", {"key": dial.key, "default": default, "value": value})
    return value


def toggle(label: str, key: str, default: bool = False, *, help: str) -> Dial:
    with st.container(gap=None):
        value = controls.toggle(label, key, default, help=help, live=True)
        watch.mark("live", {"key": key, "default": default, "value": value})
    return Dial(key, (False, True))


def buttons(label: str, key: str, options: Sequence[str], *, help: str, format: Callable[[str], str]) -> Dial:
    with st.container(gap=None):
        value = controls.choice(label, key, options, help=help, format=format, buttons=True, live=True)
        watch.mark("live", {"key": key, "default": options[0], "value": value, "options": options})
    return Dial(key, tuple(options))


def stops(label: str, key: str, options: Sequence[float], default: float, *, help: str) -> Dial:
    with st.container(gap=None):
        value = controls.stops(label, key, options, default=default, format="{:g}".format, help=help, live=True)
        places = sorted({*options, value})
        watch.mark("live", {"key": key, "default": default, "value": value, "options": places})
    return Dial(key, tuple(places))


def player(dial: Dial) -> None:
    """A button that sweeps the dial's slider to and fro."""
    component: Any = st.components.v2.component(
        "shapewright_player", html="<button>Play</button>", css=source("player.css"), js=source("player.js")
    )
    component(data={"key": dial.key}, key=f"player-{dial.key}", width="content")
