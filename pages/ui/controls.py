"""Widgets whose values are kept in the link, and so across pages and reloads."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.base.digest import digest
from core.base.errors import ShapewrightError
from core.base.settings import SettingsBase, Spec, Value
from core.base.text import markdown_text

from . import link

S = TypeVar("S", bound=SettingsBase)
T = TypeVar("T")
N = TypeVar("N", int, float)

_DRAWN = "page.controls"
_NAVIGATING = (".view", "stages.stage", "tour.step", "present")


def presenting() -> bool:
    return link.get("present") == "true"


def current(defaults: S, prefix: str) -> S:
    """The settings as the link has them, without drawing anything."""
    specs, base = _leaves(defaults)
    given = {key.removeprefix(f"{prefix}.") for key in (link.under(prefix) if prefix else link.values())}
    keys = sorted(given & specs.keys())
    return _updated(defaults, tuple((key, _read(_dotted(prefix, key), specs[key], base[key])) for key in keys))


def settings_panel(defaults: S, prefix: str, only: Collection[str] | None = None) -> S:
    """A widget for each setting, or for `only` some, with the advanced ones folded and a reset."""
    base = defaults.values()
    specs = {key: spec for key, spec in defaults.specs().items() if only is None or key in only}
    for key, spec in specs.items():
        if not spec.advanced:
            _setting(_dotted(prefix, key), spec, base[key])
    folded = [key for key, spec in specs.items() if spec.advanced]
    if folded and not presenting():
        with advanced():
            for key in folded:
                _setting(_dotted(prefix, key), specs[key], base[key])
    if specs:
        reset_button(*(_dotted(prefix, key) for key in specs))
    return current(defaults, prefix)


def slider(label: str, key: str, default: N, low: N, high: N, *, help: str, step: N | None = None) -> N:
    return _setting(key, Spec(default, label, help, low, high, step), default)


def toggle(label: str, key: str, default: bool = False, *, help: str) -> bool:
    return _setting(key, Spec(default, label, help), default)


def choice(
    label: str,
    key: str,
    options: Sequence[T],
    *,
    help: str,
    default: T | None = None,
    format: Callable[[T], str] = str,
    buttons: bool | None = None,
    pin: bool = False,
) -> T:
    """One of `options`: a row of buttons if they are few and short, else a list.

    `format` gives plain text. `pin` keeps even the default in the link, for options that change over time.
    """
    by_text = {str(option): option for option in options}
    first = str(options[0] if default is None else default)
    text = link.get(key) if link.get(key) in by_text else first
    names = {text: format(option) for text, option in by_text.items()}
    if buttons is None:
        buttons = 1 < len(names) <= 4 and sum(len(name) + 5 for name in names.values()) <= 34
    if pin:
        link.put(key, text)
    shared = {"help": help, **_kept(key, text, None if pin else first)}
    if buttons:
        st.segmented_control(
            label, list(names), format_func=lambda text: markdown_text(names[text]), required=True, wrap=True, **shared
        )
    else:
        st.selectbox(label, list(names), format_func=names.__getitem__, **shared)
    return by_text[text]


def stops(
    label: str, key: str, options: Sequence[N], *, help: str, default: N | None = None, format: Callable[[N], str] = str
) -> N:
    """A slider over uneven numbers. A linked number between the ends becomes one more stop."""
    first = options[0] if default is None else default
    kind: Any = float if any(isinstance(option, float) for option in options) else int
    value: Any = _read(key, Spec(kind(first), label, help, min(options), max(options)), first)
    st.select_slider(label, sorted({*options, value}), format_func=format, help=help, **_kept(key, value, first))
    return value


def several(
    label: str, key: str, options: Sequence[T], default: Sequence[T], *, help: str, format: Callable[[T], str] = str
) -> list[T]:
    """Any number of `options`, whose texts hold no comma."""
    by_text, first = {str(option): option for option in options}, ",".join(map(str, default))
    texts = [text for text in dict.fromkeys(link.get(key, first).split(",")) if text in by_text]
    st.multiselect(
        label, list(by_text), format_func=lambda text: format(by_text[text]), help=help, **_kept(key, texts, first)
    )
    return [by_text[text] for text in texts]


def interval(key: str, spec: Spec) -> tuple[float, float]:
    """A part of a number's range. At first, all of it."""
    kind: Any = type(spec.default)
    ends = whole = kind(spec.low), kind(spec.high)
    with suppress(ShapewrightError, ValueError):
        low, high = sorted(kind(spec.parse(key, text)) for text in link.get(key).split(","))
        ends = low, high
    st.slider(spec.label, *whole, whole, **_number(spec), help=spec.help, **_kept(key, ends, ",".join(map(str, whole))))
    return ends


def picker(label: str, names: dict[str, str], now: str, pick: Callable[[str], None], *, help: str) -> None:
    """A list of things that have ids and names, whose choice is `pick`'s to keep."""
    # A select box goes on showing an old name, so a new name makes a new box.
    widget = f"picker:{label}:{digest(names)}"
    _show(widget, now)
    st.selectbox(
        label, list(names), key=widget, format_func=names.__getitem__, help=help,
        on_change=lambda: pick(st.session_state[widget]),
    )  # fmt: skip


def advanced(label: str = "Advanced") -> DeltaGenerator:
    """A fold for controls that few people need. The presenter view hides it."""
    if not presenting():
        return st.expander(label, icon=":material/tune:")
    st.session_state.unseen = st.session_state.get("unseen", 0) + 1
    return st.container(key=f"unseen-{st.session_state.unseen}")


def reset_button(*prefixes: str) -> None:
    """Puts the controls with these keys, or keys under them, back to their defaults."""
    moved = [key for prefix in prefixes for key in link.under(prefix)]
    st.button(
        "Reset", key=f"reset:{prefixes[0]}", icon=":material/restart_alt:", type="tertiary", disabled=not moved,
        help="Put these controls back to their defaults.", on_click=link.drop, args=moved,
    )  # fmt: skip


def page_reset_button() -> None:
    """Puts back every control that the page has drawn, but for those that choose its view."""
    drawn = st.session_state.get(_DRAWN, ())
    if moved := [key for key in drawn if key in link.values() and not key.endswith(_NAVIGATING)]:
        st.button(
            "Reset this page", icon=":material/restart_alt:", type="tertiary", on_click=link.drop, args=moved,
            help="Put every control on this page back to its default.",
        )  # fmt: skip


def forget_drawn() -> None:
    st.session_state.pop(_DRAWN, None)


def _setting(key: str, spec: Spec, default: Value) -> Any:
    value = _read(key, spec, default)
    if spec.choices:
        return choice(spec.label, key, spec.choices, help=spec.help, default=str(default), format=_choice_name)
    if isinstance(default, bool):
        st.toggle(spec.label, help=spec.help, **_kept(key, value, default))
        return value
    assert spec.low is not None and spec.high is not None
    kind: Any = type(default)
    if spec.low < spec.high:
        draw: Any = st.number_input if kind is int and spec.high - spec.low > 100_000 else st.slider
        help = f"{spec.help} Default: {default:g}."
        draw(spec.label, kind(spec.low), kind(spec.high), help=help, **_number(spec), **_kept(key, value, default))
    return value


def _number(spec: Spec) -> dict[str, Any]:
    kind: Any = type(spec.default)
    return {"step": kind(spec.step) if spec.step else None, "format": "%g" if kind is float else None}


def _choice_name(text: str) -> str:
    return text.upper() if text in ("pca", "kpca", "rbf", "e2lsh") else text.replace("_", " ").capitalize()


def _read(key: str, spec: Spec, default: Value) -> Value:
    """A value that an old or mistyped link puts out of range is dropped, with a word to the user."""
    try:
        return spec.parse(key, link.get(key)) if key in link.values() else default
    except ShapewrightError:
        link.drop(key)
        st.toast(f"{markdown_text(spec.label)} must be {markdown_text(spec.allowed)}, so it is back at its default.")
        return default


def _kept(key: str, value: object, default: object) -> dict[str, Any]:
    """The arguments that tie a widget to the link."""
    widget = f"control:{key}"
    _show(widget, value)
    if default is not None:
        st.session_state.setdefault(_DRAWN, set()).add(key)

    def keep() -> None:
        moved = st.session_state[widget]
        link.put(key, ",".join(map(str, moved)) if isinstance(moved, list | tuple) else moved, default)
        link.publish()

    return {"key": widget, "on_change": keep}


def _show(widget: str, value: object) -> None:
    """Send the browser a widget's value, unless it has it: that would pull a slider back in the middle of a drag.

    A new page has new widgets, and what a run that was cut short sent them may never have arrived.
    """
    if not st.session_state.get("page.drawn") or st.session_state.get(widget) != value:
        st.session_state[widget] = value


@lru_cache(maxsize=256)
def _leaves(defaults: SettingsBase) -> tuple[dict[str, Spec], dict[str, Value]]:
    return defaults.specs(), defaults.values()


@lru_cache(maxsize=1024)
def _updated(defaults: Any, changes: tuple[tuple[str, Value], ...]) -> Any:
    return defaults.updated(dict(changes))


def _dotted(prefix: str, key: str) -> str:
    return f"{prefix}.{key}" if prefix else key
