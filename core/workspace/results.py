"""Runs read back: their settings, their differences and their table."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from ..base.digest import digest
from ..base.errors import ShapewrightError
from ..base.settings import Spec
from ..base.text import cell_text
from ..evaluation.scores import FIGURES, LOWER_IS_BETTER
from ..pipeline.settings import Settings
from .records import Run

METRICS = {name: FIGURES[name] for name in ("ap", "dr_0.3", "dr_0.4", "outline_f", "mask_ap", "count_error")}


@cache
def specs() -> dict[str, Spec]:
    return Settings().specs()


@cache
def label_of(key: str) -> str:
    """Return a setting's label, followed by its stage if another setting has the same label."""
    if key not in specs():
        return key
    label = specs()[key].label
    shared = sum(spec.label == label for spec in specs().values()) > 1
    return f"{label} ({key.partition('.')[0]})" if shared else label


def shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else str(value)


def describe(values: Mapping[str, object]) -> str:
    return ", ".join(f"{label_of(key)} {shown(value)}" for key, value in values.items())


def current_values(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of the stored settings that this release still has, with values that it still allows."""
    values = {}
    for key, spec in specs().items():
        with suppress(ShapewrightError, KeyError):
            values[key] = spec.parse(key, stored[key])
    return values


def settings_of(run: Run) -> Settings:
    values = current_values(run.settings)
    return Settings().updated({key: value for key, value in values.items() if value != specs()[key].default})


def merit(run: Run, metric: str) -> float:
    """Return the score, signed so that higher is always better. A run that lacks the score comes last."""
    score = run.score(metric)
    return -math.inf if score is None else -score if metric in LOWER_IS_BETTER else score


def ranked(runs: Iterable[Run], metric: str = "ap") -> list[Run]:
    """Return the runs best first.

    Ties are common on few photos. They go by the other scores, to two decimals, and then to the fastest run.
    """

    def order(run: Run) -> tuple[float, ...]:
        others = (-round(merit(run, other), 2) for other in METRICS)
        return bool(run.problem), -round(merit(run, metric), 9), *others, run.detect_seconds

    return sorted(runs, key=order)


def differences(first: Run, second: Run) -> dict[str, tuple[str, str]]:
    """Return each input that differs between the two runs, with both of its values."""
    one, other = _inputs(first), _inputs(second)
    pairs = {key: (one.get(key, "–"), other.get(key, "–")) for key in one | other}
    return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}


def row(run: Run) -> dict[str, Any]:
    return {
        "run": run.id,
        "name": run.name,
        **{key: run.settings.get(key) for key in run.varied},
        **{metric: run.score(metric) for metric in METRICS},
        "scored_on": run.scored_on,
        "train_seconds": round(run.train_seconds, 3),
        "detect_ms": round(1000 * run.detect_seconds, 1),
        "problem": run.problem,
    }


def csv_text(runs: Sequence[Run]) -> str:
    rows = [row(run) | {"data": run.data.name, "seed": run.seed} | run.settings for run in runs]
    with io.StringIO() as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for cells in rows for key in cells)), lineterminator="\n")
        writer.writeheader()
        writer.writerows({k: cell_text(v) if isinstance(v, str) else v for k, v in cells.items()} for cells in rows)
        return file.getvalue()


def _inputs(run: Run) -> dict[str, str]:
    return {
        **{label_of(key): shown(value) for key, value in run.settings.items()},
        "Data": run.data.name,
        "Version of the data": digest(run.data.listing, run.data.edits)[:6],
        "Classes": ", ".join(run.metrics.get("classes", ())),
        "Scored on": f"{len(run.scored_photos)} {run.scored_on} photos" if run.scored_on else "nothing",
        "Seed": str(run.seed),
        **{f"Version of {name}": number for name, number in run.versions.items()},
    }
