"""E2LSH beside k-means: the paper claims that it is cheaper, steadier and more even."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..base.arrays import Array
from .groups import GroupSettings, fit_groups
from .kmeans import kmeans, nearest_centre


@dataclass(frozen=True)
class GroupingScore:
    """One method's figures, each a mean over seeds."""

    method: str
    groups: float
    seconds: float
    balance: float  # The entropy of the group sizes, as a share of that of equal groups.
    purity: float  # The share of items that are of their group's commonest class.
    stability: float  # The adjusted Rand index between the groups of two seeds.


def compare_groupings(
    points: Array, classes: Array, settings: GroupSettings, seeds: int = 5
) -> tuple[GroupingScore, GroupingScore]:
    """Score E2LSH and k-means. Both are asked for the number of groups that E2LSH finds with seed 0."""
    count = fit_groups(points, settings, rng=np.random.default_rng(0)).count
    fixed = replace(settings, max_groups=count, pick_count=False)

    def hashed(seed: int) -> Array:
        return fit_groups(points, fixed, rng=np.random.default_rng(seed)).labels

    def by_means(seed: int) -> Array:
        return nearest_centre(points, kmeans(points, count, np.random.default_rng(seed), rounds=100))

    return score_grouping("E2LSH", hashed, classes, seeds), score_grouping("k-means", by_means, classes, seeds)


def score_grouping(method: str, group: Callable[[int], Array], classes: Array, seeds: int) -> GroupingScore:
    """`group` gives the labels for a seed."""
    start = time.perf_counter()
    runs = [group(seed) for seed in range(seeds)]
    seconds = (time.perf_counter() - start) / seeds
    tables = [_contingency(run, classes) for run in runs]
    shares = [table.sum(1) / len(classes) for table in tables]
    return GroupingScore(
        method,
        float(np.mean([len(table) for table in tables])),
        seconds,
        float(np.mean([-(s @ np.log(s)) / np.log(len(s)) if len(s) > 1 else 1 for s in shares])),
        float(np.mean([table.max(1).sum() / len(classes) for table in tables])),
        float(np.mean([adjusted_rand(*pair) for pair in combinations(runs, 2)])),
    )


def adjusted_rand(first: Array, second: Array) -> float:
    """Hubert and Arabie's index: 1 for the same partition, about 0 for unrelated ones."""
    table = _contingency(first, second).astype(float)
    both, rows, columns, total = (np.sum(n * (n - 1)) for n in (table, table.sum(1), table.sum(0), table.sum()))
    chance = rows * columns / max(total, 1)
    return float((both - chance) / room) if (room := (rows + columns) / 2 - chance) else 1.0


def _contingency(first: Array, second: Array) -> Array:
    (rows, first), (columns, second) = (np.unique(labels, return_inverse=True) for labels in (first, second))
    return np.bincount(first * len(columns) + second, minlength=len(rows) * len(columns)).reshape(len(rows), -1)
