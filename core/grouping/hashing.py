"""2-stable hashing (Datar and others, 2004) and its tables: equations 4 to 7 of the E2LSH-MKL paper."""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array

PRIME = 2**32 - 5
# With keys and multipliers this small, sums of up to 32 products are exact in float64, which BLAS makes fast.
_KEY_LIMIT = 2**19
_MULTIPLIER_LIMIT = 2**29


@dataclass(frozen=True, eq=False)
class HashFamily:
    """L tables of k hashes `floor((a.v + b) / w)`."""

    directions: Array  # (L, k, d): each a
    offsets: Array  # (L, k): each b, from 0 to w
    width: float
    multipliers: Array  # (2, k): r' of hash1 and r'' of hash2

    @property
    def tables(self) -> int:
        return self.offsets.shape[0]

    @property
    def hashes(self) -> int:
        return self.offsets.shape[1]

    def keys(self, vectors: Array) -> Array:
        """The (L, k, n) whole numbers, held as floats."""
        keys = (self.directions.reshape(self.offsets.size, -1) / np.float32(self.width)) @ vectors.T
        keys += self.offsets.reshape(-1, 1) / np.float32(self.width)
        return np.floor(keys, out=keys).clip(-_KEY_LIMIT, _KEY_LIMIT, out=keys).reshape(*self.offsets.shape, -1)

    def addresses(self, vectors: Array, size: int) -> tuple[Array, Array]:
        """`hash1`, the slot in a table of `size` slots, and `hash2`, the key's fingerprint. Each is (L, n)."""
        sums = (self.multipliers.astype(float) @ self.keys(vectors).astype(float)).astype(np.int64)
        sums -= sums // PRIME * PRIME  # NumPy vectorises // but not %.
        return sums[:, 0] - sums[:, 0] // size * size, sums[:, 1]


def draw_family(dimensions: int, hashes: int, tables: int, width: float, rng: np.random.Generator) -> HashFamily:
    return HashFamily(
        rng.standard_normal((tables, hashes, dimensions), np.float32),
        (rng.random((tables, hashes)) * width).astype(np.float32),
        float(width),
        rng.integers(1, _MULTIPLIER_LIMIT, (2, hashes)),
    )


@dataclass(frozen=True, eq=False)
class Buckets:
    """The keys seen in every table, numbered through all tables. Keys that share a slot lie side by side."""

    family: HashFamily
    size: int  # The number of slots in each table.
    starts: Array  # (L * size + 1,): the first bucket of each slot
    fingerprints: Array  # The second hash of each bucket, which tells apart keys that share a slot.

    def __len__(self) -> int:
        return len(self.fingerprints)

    def find(self, vectors: Array) -> Array:
        """The (L, n) bucket of each vector in each table, or -1 where its key was never seen."""
        slots, prints = self.family.addresses(vectors, self.size)
        slots, prints = (slots + self.size * np.arange(len(slots))[:, None]).ravel(), prints.ravel()
        found, ends = self.starts.take(slots), self.starts[1:].take(slots)
        pending = np.flatnonzero((self.fingerprints.take(found, mode="clip") != prints) | (found == ends))
        while len(pending):
            found[pending] += 1
            ended = found[pending] >= ends[pending]
            found[pending[ended]] = -1
            pending = pending[~ended]
            pending = pending[self.fingerprints[found[pending]] != prints[pending]]
        return found.reshape(self.family.tables, -1)


def fill_buckets(family: HashFamily, vectors: Array) -> tuple[Buckets, Array]:
    """The buckets that the vectors open, and the (L, n) bucket of each vector."""
    size = len(vectors) | 1
    slots, prints = family.addresses(vectors, size)
    codes = (slots + size * np.arange(family.tables)[:, None]) << 32 | prints
    seen, members = np.unique(codes, return_inverse=True)
    starts = np.concatenate([[0], np.bincount(seen >> 32, minlength=family.tables * size).cumsum()])
    return Buckets(family, size, starts.astype(np.int32), (seen & 0xFFFFFFFF).astype(np.uint32)), members


def collision_chance(distance: Array | float, width: float, hashes: int = 1, tables: int = 1) -> Array:
    """The closed-form chance that two points this far apart share a bucket in at least one table."""
    ratio = width / np.maximum(distance, 1e-12 * width)
    single = np.vectorize(math.erf, otypes=[float])(ratio / math.sqrt(2))
    single = single + math.sqrt(2 / math.pi) * np.expm1(-(ratio**2) / 2) / ratio
    return 1 - (1 - single**hashes) ** tables


def width_for(distance: float, chance: float, hashes: int) -> float:
    """The width at which points this far apart share a key with the given chance."""
    ratios = np.geomspace(0.05, 500, 80)
    return distance * float(np.interp(chance, collision_chance(1 / ratios, 1.0, hashes), ratios))
