"""The settings that a sweep varies, and the points that it tries."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.errors import ShapewrightError
from ..base.settings import SettingsBase, Spec, Value

MAX_POINTS = 400
STEPS = 5

Point = dict[str, Value]


@dataclass(frozen=True)
class Axis:
    key: str
    spec: Spec
    values: tuple[Value, ...]  # what a grid tries
    scale: str = ""  # "linear" or "log" if the values sample a range, anywhere in which a random sweep may land

    def at(self, share: float) -> Value:
        if not self.scale:
            return self.values[int(share * len(self.values))]
        return _between(self.spec, float(self.values[0]), float(self.values[-1]), self.scale, share, 100)


def span(key: str, spec: Spec, low: float, high: float, steps: int = STEPS, scale: str = "linear") -> Axis:
    low, high = sorted((low, high))
    if scale == "log" and low <= 0:
        raise ShapewrightError(f"A log range of {key} must start above 0.")
    values = (_between(spec, low, high, scale, share, steps) for share in np.linspace(0, 1, steps))
    return Axis(key, spec, tuple(dict.fromkeys(values)), scale)


def options(spec: Spec) -> tuple[Value, ...]:
    """Return every value of a switch or a choice, and nothing for a number."""
    return (False, True) if isinstance(spec.default, bool) else spec.choices


def parse_axis(text: str, settings: SettingsBase) -> Axis:
    """Parse `KEY` for its whole range, `KEY=A,B,C`, or `KEY=LOW:HIGH[:STEPS][:log]`."""
    key, _, given = (part.strip() for part in text.partition("="))
    if key not in settings.specs():
        settings.updated({key: given})  # This raises an error that suggests the nearest names.
    spec = settings.specs()[key]
    if options(spec) and not given:
        return Axis(key, spec, options(spec))
    if given and (":" not in given or options(spec)):
        return Axis(key, spec, tuple(dict.fromkeys(spec.parse(key, part) for part in given.split(",") if part.strip())))
    low, high, *rest = (given or f"{spec.low}:{spec.high}").split(":")
    scale = rest.pop() if rest[-1:] == ["log"] else "linear"
    steps = ":".join(rest) or str(STEPS)
    if not steps.isdecimal() or not 2 <= int(steps) <= MAX_POINTS:
        raise ShapewrightError(f"A range is LOW:HIGH[:STEPS][:log] with 2 to {MAX_POINTS} steps, not {given!r}.")
    return span(key, spec, float(spec.parse(key, low)), float(spec.parse(key, high)), int(steps), scale)


def points(axes: Sequence[Axis], settings: SettingsBase, draws: int | None = None, seed: int = 0) -> tuple[Point, ...]:
    """Return the whole grid, or random `draws`. Early stages change least often, so that their results are reused."""
    keys = [axis.key for axis in axes]
    if not axes or not all(axis.values for axis in axes):
        raise ShapewrightError("Choose at least one setting to vary, and a value of each.")
    if len(set(keys)) < len(keys):
        raise ShapewrightError(f"{max(keys, key=keys.count)} is varied twice.")
    count = draws or math.prod(len(axis.values) for axis in axes)
    if count > MAX_POINTS:
        raise ShapewrightError(
            f"That is {count} points; a sweep takes {MAX_POINTS}. Use fewer steps or a random sweep."
        )
    axes = sorted(axes, key=lambda axis: list(settings.specs()).index(axis.key))
    if draws:
        # A Latin hypercube covers each setting's range evenly, however few the draws.
        rng = np.random.default_rng(seed)
        columns = [map(axis.at, (rng.permutation(draws) + rng.random(draws)) / draws) for axis in axes]
        rows = sorted(set(zip(*columns, strict=True)))
    else:
        rows = list(itertools.product(*(axis.values for axis in axes)))
    return tuple({axis.key: value for axis, value in zip(axes, row, strict=True)} for row in rows)


def _between(spec: Spec, low: float, high: float, scale: str, share: float, steps: int) -> Value:
    number = low * (high / low) ** share if scale == "log" else low + share * (high - low)
    if isinstance(spec.default, int):
        return round(number)
    if share in (0, 1) or low == high:
        return high if share else low
    # The value is rounded to a short number, within a twentieth of a step.
    step = (number * math.log(high / low) if scale == "log" else high - low) / (steps - 1)
    return min(max(round(float(number), 1 - math.floor(math.log10(step))), low), high)
