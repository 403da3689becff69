"""Fitting 100 points to 1,000, beside pycpd's coherent point drift."""

from pathlib import Path
from statistics import mean, median
from time import perf_counter

import numpy as np

from core.base.arrays import Array
from core.geometry.polylines import resample
from core.matching.curves import Curves
from core.matching.rpm import MatchSettings, Targets, match_shape

from .report import Cell, Table

_PROBLEMS = 12


def run(data: Path) -> list[Table]:
    rows: list[list[Cell]] = []
    for clutter in (0, 300):
        problems = [_problem(np.random.default_rng(seed), clutter) for seed in range(_PROBLEMS)]
        cells = []
        for fit in (_ours, _peer):
            times, errors = [], []
            for start, targets, truth in problems:
                began = perf_counter()
                fitted = fit(start, targets, clutter / len(targets))
                times.append(1000 * (perf_counter() - began))
                errors.append(float(np.linalg.norm(fitted - truth, axis=1).mean()))
            cells += [median(times), mean(errors)]
        rows.append([clutter, cells[0], cells[2], cells[0] / cells[2], 0.05, cells[1], cells[3]])
    method = (
        f"{_PROBLEMS} seeded closed curves of radius about 1, each smoothly bent, sampled with noise and mixed with "
        "uniform clutter to make 1,000 points. Both sides get bare points, without orientations. TPS-RPM runs at its "
        "defaults, building its spline each time; pycpd runs at most 50 iterations and is told the share of clutter. "
        "Time is the median, and error the mean distance of a point from where the bend took it."
    )
    columns = ["Clutter points", "Time, ms", "pycpd, ms", "Ratio", "Target ratio", "Error", "pycpd error"]
    return [Table("Fitting 100 points to 1,000", method, columns, rows)]


def _problem(rng: np.random.Generator, clutter: int) -> tuple[Array, Array, Array]:
    turn = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    radius = 1 + sum(rng.uniform(0.05, 0.2) * np.cos(lobes * turn + rng.uniform(0, 7)) for lobes in (2, 3, 5))
    curve = (np.array([np.cos(turn), np.sin(turn)]) * radius).T
    stretch, phase, shift = rng.uniform(0.85, 1.15, 2), rng.uniform(0, 7, 2), rng.normal(0, 0.06, 2)

    def bent(points: Array) -> Array:
        return points * stretch + 0.12 * np.sin(1.5 * points[:, ::-1] + phase) + shift

    start, seen = resample(curve, 100, closed=True), bent(resample(curve, 1000 - clutter, closed=True))
    targets = np.concatenate([seen + rng.normal(0, 0.01, seen.shape), rng.uniform(-1.8, 1.8, (clutter, 2))])
    return start, targets, bent(start)


def _ours(start: Array, points: Array, _clutter: float) -> Array:
    targets = Targets(points, np.zeros(len(points), complex), np.ones(len(points)))
    return match_shape(Curves(start, closed=True), start, targets, MatchSettings()).points


def _peer(start: Array, points: Array, clutter: float) -> Array:
    from pycpd import DeformableRegistration

    return DeformableRegistration(X=points, Y=start, max_iterations=50, w=clutter).register()[0]
