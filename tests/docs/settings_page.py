"""Writes docs/settings.md from the settings dataclasses: `python -m tests.docs.settings_page`."""

from itertools import groupby
from pathlib import Path

import core

PAGE = Path(__file__).parents[2] / "docs" / "settings.md"

INTRODUCTION = """\
<!-- Generated from the settings dataclasses. To update it: python -m tests.docs.settings_page -->

# Settings

Each setting has one key, which the command line, links, sweeps and Python share.

| Where | How |
|---|---|
| Command line | `--set edges.blur=2`, repeated as needed |
| Sweep | `--vary edges.blur=1,2,3` |
| Link | `/stages?edges.blur=2` |
| Python | `core.Settings().updated({"edges.blur": 2})` |

A switch takes `true` or `false`, `on` or `off`, `yes` or `no`, 1 or 0. An unknown key or a value out of range is
refused; in a link, a value out of range is dropped with a message. A model keeps the settings that it was trained with.
The app folds away the controls marked †.
"""

DETECTION = """\
For `train`, `sweep`, `core.Settings`, and the Stages, Detect and Explore pages. The stages are in the order in which
they run."""
SHAPES = """\
For `modes` and `core.ShapeSettings`. The command also takes the [`modes` settings](#modes) above, without their prefix:
`--set sigma=1`. In a link these four begin with `reading.`."""
MEASURING = """\
For `measure`, `core.MeasureSettings` and the Measure page, which all take the settings of shape files too. In a link
they begin with `measuring.`."""
CLASSIFYING = """\
For `classify train`, `classify compare`, `core.ClassifySettings` and the Kernels page. The Clusters page has the
`mkl.groups` settings under `hashing.`, as in `/clusters?hashing.tables=32`."""


def render():
    parts = [
        INTRODUCTION.strip(),
        "## Learning and detection", DETECTION, *_by_stage(core.Settings),
        "## Shape files", SHAPES, _table(core.ShapeSettings.specs().items()),
        "## Measuring", MEASURING,
        _table(list(core.MeasureSettings.specs().items())[len(core.ShapeSettings.specs()) :]),
        "## Classification", CLASSIFYING, *_by_stage(core.ClassifySettings),
    ]  # fmt: skip
    return "\n\n".join(parts) + "\n"


def _by_stage(kind):
    stages = groupby(kind.specs().items(), lambda item: item[0].partition(".")[0])
    return [f"### `{stage}`\n\n{_table(specs)}" for stage, specs in stages]


def _table(specs):
    rows = [
        f"| `{key}` | {spec.label}{' †' * spec.advanced} | {_value(spec.default)} | {_range(spec)} | {spec.help} |"
        for key, spec in specs
    ]
    return "\n".join(["| Key | Control | Default | Values | Meaning |", "|---|---|---|---|---|", *rows])


def _value(value):
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"`{value}`" if isinstance(value, str) else f"{value:g}"


def _range(spec):
    if isinstance(spec.default, bool):
        return "on, off"
    if spec.choices:
        return ", ".join(map(_value, spec.choices))
    return f"{spec.low:g} to {spec.high:g}" + ", whole" * isinstance(spec.default, int)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
