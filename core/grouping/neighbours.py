"""Near-neighbour queries: only the items that share a bucket with the query are measured."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..base.arrays import Array
from .hashing import Buckets, HashFamily, fill_buckets, width_for
from .space import squared_distances

SEARCH_TABLES = 24


@dataclass(frozen=True, eq=False)
class NeighbourIndex:
    points: Array
    buckets: Buckets
    members: Array  # (L, n): the bucket of each item in each table
    contents: Array  # The items of bucket 0, then those of bucket 1, and so on.
    ends: Array  # Where each bucket's items end in `contents`.

    @classmethod
    def build(cls, family: HashFamily, points: Array) -> Self:
        buckets, members = fill_buckets(family, points)
        contents = np.argsort(members.ravel(), kind="stable") % len(points)
        return cls(points, buckets, members, contents, np.bincount(members.ravel()).cumsum())

    def bucket(self, number: int) -> Array:
        return self.contents[self.ends[number - 1] if number else 0 : self.ends[number]]

    def table(self, table: int) -> list[Array]:
        """The items of each bucket of one table, the fullest first."""
        return sorted(map(self.bucket, np.unique(self.members[table])), key=len, reverse=True)

    def query(self, queries: Array, count: int) -> tuple[Array, Array]:
        """The (n, count) distances and items, nearest first. Where too few are found the rest are inf and -1."""
        distances, items = np.full((len(queries), count), np.inf), np.full((len(queries), count), -1)
        for row, found in enumerate(self.buckets.find(queries).T):
            if (found >= 0).any():
                candidates = np.unique(np.concatenate([self.bucket(number) for number in found[found >= 0]]))
                gaps = np.linalg.norm(self.points[candidates] - queries[row], axis=1)
                best = np.argsort(gaps, kind="stable")[:count]
                distances[row, : len(best)], items[row, : len(best)] = gaps[best], candidates[best]
        return distances, items


def search_hashes(count: int) -> int:
    return int(np.clip(np.log2(count), 2, 16))


def search_width(points: Array, hashes: int, tables: int, neighbours: int = 10) -> float:
    """The width at which a typical item meets the last of its neighbours nine times in ten.

    Searching wants far smaller buckets than grouping does, since whatever is met has to be measured.
    """
    squares = squared_distances(points[:: -(-len(points) // 100)], points)
    last = min(neighbours, len(points) - 1)
    radius = float(np.sqrt(np.median(np.partition(squares, last, axis=1)[:, last])))
    return width_for(radius or 1.0, 1 - 0.1 ** (1 / tables), hashes)


@dataclass(frozen=True, eq=False)
class SearchQuality:
    """Measured on a sample of the items as queries. Curves have a value for 1, 2, ... L tables."""

    recall: Array  # The share of the exact nearest neighbours that are met.
    examined: Array  # The share of all items that are met.
    neighbours: int
    distances: Array  # The centres of bins of pair distances.
    collisions: Array  # The share of tables in which the pairs of each bin meet.
    meetings: Array  # The share of each bin's pairs that meet in any table.


def search_quality(index: NeighbourIndex, neighbours: int = 10, queries: int = 100) -> SearchQuality:
    count, tables = len(index.points), len(index.members)
    rows = np.arange(count)[:: -(-count // queries)]
    others = rows[:, None] != np.arange(count)
    gaps = np.sqrt(squared_distances(index.points[rows], index.points))[others].reshape(len(rows), -1)
    meets = (index.members[:, rows, None] == index.members[:, None]).reshape(tables, -1)
    first = np.where(meets.any(0), meets.argmax(0), tables)[others.ravel()].reshape(gaps.shape)
    shares = meets.sum(0, dtype=np.uint8)[others.ravel()] / tables
    nearest = np.take_along_axis(first, np.argsort(gaps, axis=1)[:, :neighbours], axis=1)

    def by_tables(firsts: Array) -> Array:
        return np.bincount(firsts.ravel(), minlength=tables + 1)[:tables].cumsum() / max(firsts.size, 1)

    bins = (gaps.ravel() / (gaps.max(initial=0) + 1e-9) * 23.99).astype(int)
    sizes = np.bincount(bins)
    used = sizes >= min(10, int(sizes.max(initial=1)))
    means = [np.bincount(bins, values.ravel())[used] / sizes[used] for values in (gaps, shares, first < tables)]
    return SearchQuality(by_tables(nearest), by_tables(first), nearest.shape[1], *means)
