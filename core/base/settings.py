"""Settings as frozen dataclasses: the one home of defaults, ranges and help text.

Widgets, command-line flags, links, sweeps and the reference page all read the `Spec` of a field.
"""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, Self

from .errors import ShapewrightError

Value = bool | int | float | str

_SWITCH = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}


@dataclass(frozen=True)
class Spec:
    """What one setting means and which values it takes. Its type is that of its default."""

    default: Value
    label: str
    help: str
    low: float | None = None
    high: float | None = None
    step: float | None = None
    choices: tuple[str, ...] = ()
    advanced: bool = False

    @property
    def allowed(self) -> str:
        if isinstance(self.default, bool):
            return "true or false"
        if self.choices:
            return "one of " + ", ".join(self.choices)
        return f"a {'whole ' if isinstance(self.default, int) else ''}number from {self.low:g} to {self.high:g}"

    def parse(self, key: str, given: object) -> Value:
        """`given`, which may be text, as a checked value of this setting's type."""
        text = str(given).strip().lower()
        if isinstance(self.default, bool):
            if text in _SWITCH:
                return _SWITCH[text]
        elif self.choices:
            if text in self.choices:
                return text
        else:
            assert self.low is not None and self.high is not None
            try:
                number = float(text)
            except ValueError:
                number = float("nan")
            if self.low <= number <= self.high and (isinstance(self.default, float) or number.is_integer()):
                return type(self.default)(number)
        raise ShapewrightError(f"Setting {key} must be {self.allowed}, not {given!r}.")


def setting[V: (bool, int, float, str)](default: V, label: str, help: str, **limits: Any) -> V:
    """A dataclass field with a `Spec`. Numbers give `low` and `high`; text gives lower-case `choices`."""
    return field(default=default, metadata={"spec": Spec(default, label, help, **limits)})


@dataclass(frozen=True, repr=False)
class SettingsBase:
    """Fields are made by `setting`, or hold further settings, whose keys are then dotted: `edges.blur`."""

    def __post_init__(self) -> None:
        for item in fields(self):
            if "spec" in item.metadata:
                object.__setattr__(self, item.name, item.metadata["spec"].parse(item.name, getattr(self, item.name)))

    @classmethod
    @cache
    def specs(cls) -> dict[str, Spec]:
        # An outer class may give nested settings other defaults than their own.
        return {key: replace(spec, default=value) for key, spec, value in cls()._leaves()}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in self.changed().items())})"

    def values(self) -> dict[str, Value]:
        return {key: value for key, _, value in self._leaves()}

    def changed(self) -> dict[str, Value]:
        """The values that differ from their defaults."""
        return {key: value for key, value in self.values().items() if value != self.specs()[key].default}

    def updated(self, changes: Mapping[str, object]) -> Self:
        """A copy with the given dotted keys set."""
        specs, result = self.specs(), self
        for key, given in changes.items():
            if key not in specs:
                close = difflib.get_close_matches(key, specs, n=3, cutoff=0.4) or list(specs)
                raise ShapewrightError(f"There is no setting {key!r}. Did you mean {' or '.join(close)}?")
            result = result._with(key, specs[key].parse(key, given))
        return result

    def _with(self, key: str, value: Value) -> Self:
        name, _, rest = key.partition(".")
        return replace(self, **{name: getattr(self, name)._with(rest, value) if rest else value})

    def _leaves(self) -> list[tuple[str, Spec, Value]]:
        leaves = []
        for item in fields(self):
            value = getattr(self, item.name)
            if isinstance(value, SettingsBase):
                leaves += [(f"{item.name}.{key}", spec, leaf) for key, spec, leaf in value._leaves()]
            else:
                leaves.append((item.name, item.metadata["spec"], value))
        return leaves
