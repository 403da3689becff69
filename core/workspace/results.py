"""Runs read back: their settings, their differences and their table."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from ..base.digest import digest
from ..base.errors import ShapewrightError
from ..base.settings import Spec
from ..base.text import cell_text
from ..pipeline.settings import Settings
from .records import Run

METRICS = {"ap": "AP", "dr_0.3": "Found at 0.3 FPPI", "dr_0.4": "Found at 0.4 FPPI", "outline_f": "Outline F"}


@cache
def specs() -> dict[str, Spec]:
    return Settings().specs()


@cache
def label_of(key: str) -> str:
    """With its stage, if another setting has the same label."""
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


def settings_of(run: Run) -> Settings:
    """As far as this release still has them."""
    changes = {}
    for key, spec in specs().items():
        with suppress(ShapewrightError):
            if run.settings.get(key, spec.default) != spec.default:
                changes[key] = spec.parse(key, run.settings[key])
    return Settings().updated(changes)


def ranked(runs: Iterable[Run], metric: str = "ap") -> list[Run]:
    """Best first. Ties, which are common on few photos, go by the other scores."""
    return sorted(
        runs, key=lambda run: [-1 if run.problem else 0, *(run.score(m) or 0 for m in (metric, *METRICS))], reverse=True
    )


def differences(first: Run, second: Run) -> dict[str, tuple[str, str]]:
    """Everything that went into the two runs differently."""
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
