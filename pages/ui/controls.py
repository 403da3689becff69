"""Widgets whose values are kept in the link, and so across pages and reloads.

A widget that is `live` starts no rerun. Draw those through `live.dials`, which lets the browser follow them.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.base.errors import ShapewrightError
from core.base.settings import SettingsBase, Spec, Value
from core.base.text import markdown_text

from . import link, watch

_DRAWN, _LIVE, _FOLDS, _WIDGETS = "page.controls", "page.live", "page.folds", "page.widgets"
_NAVIGATING = (".view", "stages.stage", "tour.step", "present")


def presenting() -> bool:
    return link.get("present") == "true"


def current[S: SettingsBase](defaults: S, prefix: str) -> S:
    """The settings as the link has them, without drawing anything."""
    specs, base = _leaves(defaults)
    given = {key.removeprefix(f"{prefix}.") for key in (link.under(prefix) if prefix else link.values())}
    keys = sorted(given & specs.keys())
    return _updated(defaults, tuple((key, _read(_dotted(prefix, key), specs[key], base[key])) for key in keys))


def settings_panel[S: SettingsBase](defaults: S, prefix: str, only: Collection[str] | None = None) -> S:
    """A widget for each setting, or for `only` some, with the advanced ones folded and a reset.

    The reset also covers those of the other settings that the page has drawn before this call.
    """
    base = defaults.values()
    specs = {
        _dotted(prefix, key): replace(spec, default=base[key])
        for key, spec in defaults.specs().items()
        if only is None or key in only
    }
    for key, spec in specs.items():
        if not spec.advanced:
            setting(key, spec)
    folded = [key for key, spec in specs.items() if spec.advanced]
    if folded and not presenting():
        with advanced():
            for key in folded:
                setting(key, specs[key])
    if specs:
        earlier = st.session_state.get(_DRAWN, set()) & {_dotted(prefix, key) for key in base}
        reset_button(*specs, *earlier)
    return current(defaults, prefix)


def slider[N: (int, float)](
    label: str, key: str, default: N, low: N, high: N, *, help: str, step: N | None = None, live: bool = False
) -> N:
    return setting(key, Spec(default, label, help, low, high, step), live)


def toggle(label: str, key: str, default: bool = False, *, help: str, live: bool = False) -> bool:
    return setting(key, Spec(default, label, help), live)


def choice[T](
    label: str,
    key: str,
    options: Sequence[T],
    *,
    help: str,
    default: T | None = None,
    format: Callable[[T], str] = str,
    buttons: bool | None = None,
    pin: bool = False,
    live: bool = False,
) -> T:
    """One of `options`: a row of buttons if they are few and short, else a list.

    `format` gives plain text, which may change from one run to the next. `pin` keeps even the default in the link,
    for options that change over time. A linked value that is not among the options is dropped from the link.
    """
    by_text = {str(option): option for option in options}
    first = str(options[0] if default is None else default)
    text = link.values().get(key, first)
    if text not in by_text:
        if f"control:{key}" not in st.session_state.get(_WIDGETS, ()):
            st.toast(f"{markdown_text(label)}: the link's choice is not on offer here, so it is back at its default.")
        link.drop(key)
        text = first
    if pin:
        link.put(key, text)
    names = _distinct({text: format(option) for text, option in by_text.items()})
    if buttons is None:
        buttons = 1 < len(names) <= 4 and sum(len(name) + 5 for name in names.values()) <= 34
    tie = _linked(key, text, None if pin else first, (names, buttons), live)
    _select(label, names, text, buttons, help=help, **tie)
    return by_text[text]


def picker(label: str, names: Mapping[str, str], now: str, pick: Callable[[str], None], *, help: str) -> None:
    """Like `choice`, for things with ids and names. It shows the id `now`, and calls `pick` with another."""
    names = _distinct(names)
    _select(label, names, now, False, help=help, **_bound(f"picker:{label}", now, pick, names))


def stops[N: (int, float)](
    label: str,
    key: str,
    options: Sequence[N],
    *,
    help: str,
    default: N | None = None,
    format: Callable[[N], str] = str,
    live: bool = False,
) -> N:
    """A slider over uneven numbers. A linked number between the ends becomes one more stop."""
    first = options[0] if default is None else default
    kind: Any = float if any(isinstance(option, float) for option in options) else int
    value: Any = _read(key, Spec(kind(first), label, help, min(options), max(options)), first)
    places: list[Any] = sorted({*options, value})
    names = _distinct({place: format(place) for place in places})
    st.select_slider(label, list(names), value, names.__getitem__, help=help, **_linked(key, value, first, names, live))
    return value


def several[T](
    label: str, key: str, options: Sequence[T], default: Sequence[T], *, help: str, format: Callable[[T], str] = str
) -> list[T]:
    """Any number of `options`, whose texts hold no comma."""
    by_text, first = {str(option): option for option in options}, _joined(default)
    texts = [text for text in dict.fromkeys(link.get(key, first).split(",")) if text in by_text]
    names = _distinct({text: format(option) for text, option in by_text.items()})
    st.multiselect(label, list(names), texts, names.__getitem__, help=help, **_linked(key, texts, first, names))
    return [by_text[text] for text in texts]


def interval(key: str, spec: Spec) -> tuple[float, float]:
    """A slider with two ends, for a part of a setting's range. By default it covers the whole range."""
    kind: Any = type(spec.default)
    ends = whole = kind(spec.low), kind(spec.high)
    with suppress(ShapewrightError, ValueError):
        low, high = sorted(kind(spec.parse(key, text)) for text in link.get(key).split(","))
        ends = low, high
    st.slider(spec.label, *whole, ends, **_number(spec), help=spec.help, **_linked(key, ends, _joined(whole)))
    return ends


def advanced(label: str = "Advanced") -> DeltaGenerator:
    """A fold for controls that few people need. The presenter view hides it."""
    if not presenting():
        return st.expander(label, icon=":material/tune:")
    st.session_state[_FOLDS] = st.session_state.get(_FOLDS, 0) + 1
    return st.container(key=f"unseen-{st.session_state[_FOLDS]}")


def reset_button(*prefixes: str) -> None:
    """Puts the controls with these keys, or keys under them, back to their defaults."""
    _reset("Reset", f"reset:{prefixes[0]}", prefixes, "Put these controls back to their defaults.")


def page_reset_button() -> None:
    """Resets every control that the page has drawn, except those that choose its view. It shows once one has moved."""
    keys = sorted(key for key in st.session_state.get(_DRAWN, ()) if not key.endswith(_NAVIGATING))
    if st.session_state.get(_LIVE) or link.values().keys() & keys:
        _reset("Reset this page", "page-reset", keys, "Put every control on this page back to its default.")


def forget_drawn() -> None:
    st.session_state.update({_DRAWN: set(), _LIVE: set(), _FOLDS: 0})


def setting(key: str, spec: Spec, live: bool = False) -> Any:
    """The widget that suits one setting: a choice, a switch, a slider or a number box."""
    value, default = _read(key, spec, spec.default), spec.default
    if spec.choices:
        return choice(spec.label, key, spec.choices, help=spec.help, default=str(default), format=_choice_name)
    if isinstance(default, bool):
        st.toggle(spec.label, bool(value), help=spec.help, **_linked(key, value, default, live=live))
        return value
    assert spec.low is not None and spec.high is not None
    kind: Any = type(default)
    if spec.low < spec.high:
        draw: Any = st.number_input if kind is int and spec.high - spec.low > 100_000 else st.slider
        help = f"{spec.help} Default: {default:g}."
        ends = kind(spec.low), kind(spec.high)
        draw(spec.label, *ends, value, help=help, **_number(spec), **_linked(key, value, default, ends, live))
    return value


def _reset(label: str, key: str, prefixes: Sequence[str], help: str) -> None:
    """Where it covers a live control, only the browser knows whether there is anything to reset."""

    def draw(disabled: bool) -> None:
        st.button(
            label, key, help, lambda: link.drop(*link.under(*prefixes)), icon=":material/restart_alt:", type="tertiary",
            disabled=disabled,
        )  # fmt: skip

    if any(f"{own}.".startswith(f"{prefix}.") for own in st.session_state.get(_LIVE, ()) for prefix in prefixes):
        with st.container(key=f"watched-{key}", gap=None, width="content"):
            draw(False)
            watch.mark("reset", prefixes)
    else:
        draw(not link.under(*prefixes))


def _number(spec: Spec) -> dict[str, Any]:
    kind: Any = type(spec.default)
    return {"step": kind(spec.step) if spec.step else None, "format": "%g" if kind is float else None}


def _choice_name(text: str) -> str:
    return text.upper() if text in ("pca", "kpca", "rbf", "e2lsh") else text.replace("_", " ").capitalize()


def _read(key: str, spec: Spec, default: Value) -> Value:
    """The linked value. One that is out of range is dropped from the link, and the user is told."""
    try:
        return spec.parse(key, link.get(key)) if key in link.values() else default
    except ShapewrightError:
        link.drop(key)
        st.toast(f"{markdown_text(spec.label)} must be {markdown_text(spec.allowed)}, so it is back at its default.")
        return default


def _select(label: str, names: dict[str, str], now: str, buttons: bool, **shared: Any) -> None:
    if buttons:
        st.segmented_control(
            label, list(names), default=now, format_func=lambda text: markdown_text(names[text]), required=True,
            wrap=True, **shared,
        )  # fmt: skip
    else:
        st.selectbox(label, list(names), list(names).index(now) if now in names else None, names.__getitem__, **shared)


def _distinct[T](names: Mapping[T, str]) -> dict[T, str]:
    """Number the names that repeat. The browser reports a choice by its name, so no two may be equal."""
    seen: Counter[str] = Counter()
    distinct = {}
    for option, name in names.items():
        while seen[name]:
            seen[name] += 1
            name = f"{name} ({seen[name]})"
        seen[name], distinct[option] = 1, name
    return distinct


def _linked(key: str, value: object, default: object, options: object = None, live: bool = False) -> dict[str, Any]:
    """The arguments that tie a widget to a key of the link. A `default` of None is never reset."""
    if default is not None:
        st.session_state.setdefault(_DRAWN, set()).add(key)
    if live:
        st.session_state.setdefault(_LIVE, set()).add(key)
        # After Back the server cannot tell what such a widget shows, so a new one replaces it.
        return _bound(f"control:{key}", value, None, (options, link.visits()))

    def keep(moved: object) -> None:
        link.put(key, _joined(moved) if isinstance(moved, list | tuple) else moved, default)
        link.publish()

    return _bound(f"control:{key}", value, keep, options)


def _bound(name: str, value: object, keep: Callable[[Any], None] | None, options: object) -> dict[str, Any]:
    """The key and callback of a widget that is given `value` as its default, and must show it.

    The browser holds on to a widget's value and label, and an update is lost if its run is cut short. So a widget is
    never updated: when its options change, or anything but the widget itself changes its value, a new one replaces it.
    """
    widgets, context = st.session_state.setdefault(_WIDGETS, {}), (st.session_state.get("page"), options)
    widget, count, drawn_in = widgets.get(name, (name, 0, context))
    if drawn_in != context or st.session_state.get(widget, value) != value:
        widget, count = f"{name}:{count + 1}", count + 1
    widgets[name] = widget, count, context
    return {"key": widget, "on_change": (lambda: keep(st.session_state[widget])) if keep else "ignore"}


def _joined(values: Sequence[object]) -> str:
    return ",".join(map(str, values))


@lru_cache(maxsize=256)
def _leaves(defaults: SettingsBase) -> tuple[dict[str, Spec], dict[str, Value]]:
    return defaults.specs(), defaults.values()


@lru_cache(maxsize=1024)
def _updated(defaults: Any, changes: tuple[tuple[str, Value], ...]) -> Any:
    return defaults.updated(dict(changes))


def _dotted(prefix: str, key: str) -> str:
    return f"{prefix}.{key}" if prefix else key
