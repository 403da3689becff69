"""Multivariate analysis of variance by permutation (Goodall 1991; Anderson 2001), for rows that come in units.

Rows of one unit, such as the objects of one photo, are not independent. A unit in which the predictor is constant
counts once, by its mean, and is permuted whole. A unit in which it varies is a block: its rows are compared, and
permuted, only among themselves.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from math import comb

import numpy as np

from ..base.arrays import Array

_BATCH = 2_000_000  # numbers of the permuted design held at once
_KEPT_VARIANCE = 0.999  # permutations of a large sample skip the axes that hold the rest
_LARGE = 100_000
_FEW = 40
_ROUNDING = 1e-10


@dataclass(frozen=True)
class Anova:
    r2: float  # the share of the variance between independent observations that the predictor explains
    f: float
    p: float
    df: tuple[int, int]  # of the predictor and of the residual
    z: float  # the effect size: log F in standard deviations of its permutation distribution


@dataclass(frozen=True)
class PairTest:
    first: int
    second: int
    test: Anova
    corrected_p: float


def anova(rows: Array, predictor: Array, units: Array, permutations: int, rng: np.random.Generator) -> Anova | None:
    """A test of (n, d) rows against an (n, q) predictor. None if nothing varies or no degree of freedom is left."""
    layout = _Layout(predictor, units)
    if not (fit := layout.fit(rows)):
        return None
    return _tested(*fit, layout.permuted_shares(_reduced(layout.centred(rows)), permutations, rng).sum(axis=1))


def anova_by_column(
    columns: Array, predictor: Array, units: Array, permutations: int, rng: np.random.Generator
) -> dict[int, tuple[Anova, float]]:
    """The test and corrected p of each of the (n, m) columns that can be tested, by its number. NaN is missing.

    The correction is Westfall and Young's (1993) step-down maximum, which does not punish measures for being alike.
    """
    fits = {
        number: fit
        for number, known in enumerate(np.isfinite(columns).T)
        if known.any() and (fit := _Layout(predictor[known], units[known]).fit(columns[known, number, None]))
    }
    if not fits:
        return {}
    layout = _Layout(predictor, units)
    centred = layout.centred(columns[:, list(fits)])
    shares = layout.permuted_shares(centred / np.linalg.norm(centred, axis=0), permutations, rng)
    order = np.argsort(shares[0])
    exceeded = (np.maximum.accumulate(shares[:, order], axis=1) >= shares[0, order] - _ROUNDING).mean(axis=0)
    corrected = np.maximum.accumulate(exceeded[::-1])[::-1][np.argsort(order)]
    return {n: (_tested(*fits[n], own), float(p)) for n, own, p in zip(fits, shares.T, corrected, strict=True)}


def indicators(groups: Array) -> Array:
    """The predictor for groups numbered from 0."""
    return np.eye(groups.max() + 1)[groups]


def pairwise_tests(
    rows: Array, groups: Array, units: Array, permutations: int, rng: np.random.Generator
) -> list[PairTest]:
    """Every two groups, tested on their own rows alone, with Holm's correction."""
    tested = []
    for first, second in combinations(range(groups.max() + 1), 2):
        own = (groups == first) | (groups == second)
        if test := anova(rows[own], (groups[own, None] == first) * 1.0, units[own], permutations, rng):
            tested.append((first, second, test))
    return [PairTest(*item, p) for item, p in zip(tested, holm([item[2].p for item in tested]), strict=True)]


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) step-down correction, which holds the chance of any false finding to the level asked."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1).tolist()


def means_by(rows: Array, numbers: Array) -> Array:
    """The mean of the (n, d) rows with each number. Every number below the largest must occur."""
    order, counts = np.argsort(numbers, kind="stable"), np.bincount(numbers)
    return np.add.reduceat(rows[order], np.cumsum(counts) - counts) / counts[:, None]


class _Layout:
    """The independent observations, sorted into strata: one of whole units, and one for each block."""

    def __init__(self, predictor: Array, units: Array) -> None:
        _, first, units = np.unique(units, return_index=True, return_inverse=True)
        is_block = np.bincount(units, (predictor != predictor[first][units]).any(axis=1))[units] > 0
        count = len(units)
        keys, self._numbers = np.unique(
            np.where(is_block, (units + 1) * count + np.arange(count), units), return_inverse=True
        )
        _, starts, self._strata = np.unique(keys // count, return_index=True, return_inverse=True)
        self._bounds = list(pairwise([*starts, len(keys)]))
        vectors, lengths, _ = np.linalg.svd(self.centred(predictor), full_matrices=False)
        self._basis = vectors[:, lengths > _ROUNDING * np.linalg.norm(predictor)]

    def centred(self, rows: Array) -> Array:
        """The observations less the mean of their stratum. One that is missing is 0."""
        observed = _known_means(rows, self._numbers)
        return np.nan_to_num(observed - _known_means(observed, self._strata)[self._strata])

    def fit(self, rows: Array) -> tuple[float, tuple[int, int]] | None:
        """R² and the degrees of freedom."""
        (count, rank), centred = self._basis.shape, self.centred(rows)
        df = rank, count - len(self._bounds) - rank
        if min(df) < 1 or np.linalg.norm(centred) <= _ROUNDING * np.linalg.norm(rows):
            return None
        return float(np.square(self._basis.T @ centred).sum() / np.square(centred).sum()), df

    def permuted_shares(self, centred: Array, permutations: int, rng: np.random.Generator) -> Array:
        """The sum of squares explained in each column, a row a permutation; first as observed.

        A permutation within strata leaves the basis centred and orthonormal, so no model is fitted again.
        """
        shares = []
        for orders in self._orders(permutations, rng):
            fitted = self._basis.T.take(orders, axis=1).reshape(-1, len(centred)) @ centred
            shares.append(np.square(fitted).reshape(-1, len(orders), centred.shape[1]).sum(axis=0))
        return np.concatenate(shares)

    def _orders(self, permutations: int, rng: np.random.Generator) -> Iterator[Array]:
        count = len(self._basis)
        first = np.isclose(self._basis, self._basis[0]).all(axis=1)
        two_groups = len(self._bounds) == 1 and np.allclose(self._basis[~first], self._basis[~first][0])
        if two_groups and count < _FEW and comb(count, int(first.sum())) <= permutations + 1:
            # There are so few ways to split the units that each is taken once, which makes p exact.
            splits = combinations(observed := np.argsort(~first, kind="stable").tolist(), int(first.sum()))
            orders = np.array([[*own, *(n for n in observed if n not in own)] for own in splits])
            yield np.array(observed)[np.argsort(orders, axis=1)]
            return
        batch = max(_BATCH // self._basis.size, 1)
        for done in range(0, permutations + 1, batch):
            orders = np.tile(np.arange(count), (min(batch, permutations + 1 - done), 1))
            for start, end in self._bounds:
                shuffled = orders[done == 0 :, start:end]
                rng.permuted(shuffled, axis=1, out=shuffled)
            yield orders


def _known_means(rows: Array, numbers: Array) -> Array:
    if (known := np.isfinite(rows)).all():
        return means_by(rows, numbers)
    with np.errstate(invalid="ignore"):
        return means_by(np.where(known, rows, 0), numbers) / means_by(known * 1.0, numbers)


def _reduced(centred: Array) -> Array:
    """On principal axes, of total variance 1. That is blind to the predictor, so a test on it is still exact."""
    vectors, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    enough = np.searchsorted(np.cumsum(lengths**2), _KEPT_VARIANCE * (lengths**2).sum()) + 1
    return (vectors * lengths / np.linalg.norm(lengths))[:, : enough if centred.size >= _LARGE else None]


def _tested(r2: float, df: tuple[int, int], shares: Array) -> Anova:
    logs = np.log(np.maximum(_f(shares, df), 1e-12))
    z = float((logs[0] - logs.mean()) / max(logs.std(), 1e-12))
    return Anova(r2, float(_f(np.array(r2), df)), float(np.mean(shares >= shares[0] - _ROUNDING)), df, z)


def _f(share: Array, df: tuple[int, int]) -> Array:
    return share / np.maximum(1 - share, 1e-12) * df[1] / df[0]
