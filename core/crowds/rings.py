"""Many closed outlines at once, as (n, p) complex points x + iy. A pixel's centre has whole coordinates."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled


def perimeters(rings: Array) -> Array:
    return abs(np.roll(rings, -1, axis=-1) - rings).sum(axis=-1)


def signed_areas(rings: Array) -> Array:
    """Positive for a ring that runs clockwise on screen."""
    return (np.vecdot(rings[..., :-1], rings[..., 1:]) + rings[..., -1].conj() * rings[..., 0]).imag / 2


def thicknesses(rings: Array) -> Array:
    """Twice the area over the perimeter: a ribbon's width, or a disc's radius."""
    return 2 * abs(signed_areas(rings)) / (perimeters(rings) + 1e-9)


def outward_normals(rings: Array) -> Array:
    tangents = np.roll(rings, -1, axis=-1) - np.roll(rings, 1, axis=-1)
    return tangents / (abs(tangents) + 1e-9) * np.where(signed_areas(rings) < 0, 1j, -1j)[..., None]


def turning(rings: Array, step: int) -> Array:
    """The angle through which a ring turns at each point, seen over `step` points each way; positive where convex."""
    ahead, behind = np.roll(rings, -step, axis=-1) - rings, rings - np.roll(rings, step, axis=-1)
    return np.angle(ahead * behind.conj()) * np.sign(signed_areas(rings))[..., None]


def concavities(points: Array) -> list[Array]:
    """The deepest dent in each ring, and the deepest that faces another: two objects that touch leave such a pair."""
    dents = -turning(points, 3).clip(None, 0)
    opposite = np.max([np.roll(dents, points.shape[1] // 2 + step, axis=1) for step in range(-9, 10, 2)], axis=0)
    return [1.5 * dents.max(axis=1), 3 * np.minimum(dents, opposite).max(axis=1), 6 * dents.mean(axis=1)]


def ring_boxes(rings: Array) -> Array:
    """(n, 4) boxes, in which a pixel's corner has whole coordinates."""
    x, y = rings.real, rings.imag
    return np.stack([x.min(axis=-1), y.min(axis=-1), x.max(axis=-1), y.max(axis=-1)], axis=-1) + 0.5


def inside_of(rings: Array, shape: tuple[int, ...]) -> Array:
    """The rings with the points beyond an image of this shape moved onto its border."""
    return rings.real.clip(-0.5, shape[1] - 0.5) + 1j * rings.imag.clip(-0.5, shape[0] - 0.5)


def points_along(rings: Array, places: Array) -> Array:
    """The points at fractional indices, which wrap round."""
    low = np.floor(places).astype(int)
    first, second = (np.take_along_axis(rings, index % rings.shape[-1], axis=-1) for index in (low, low + 1))
    return first + (places - low) * (second - first)


def smoothing(count: int, sigma: float) -> Array:
    """The matrix that blurs `count` values round a ring by a Gaussian of `sigma` points."""
    apart = (np.arange(count)[:, None] - np.arange(count) + count / 2) % count - count / 2
    weights = np.exp(-0.5 * (apart / sigma) ** 2)
    return weights / weights.sum(axis=0)


def evenly_spaced(rings: Array, count: int) -> Array:
    out = np.empty((len(rings), count), complex)
    _space_all(np.ascontiguousarray(rings), out)
    return out


@compiled()
def _space_all(rings: Array, out: Array) -> None:
    for i in range(len(rings)):
        space_evenly(rings[i], out[i])


@compiled(error_model="numpy")
def space_evenly(ring: Array, out: Array) -> None:
    """Fill `out` with points at equal distances along the ring, from its first."""
    count, total = len(ring), 0.0
    for i in range(count):
        total += length(ring[i] - ring[i - 1])
    at, passed = 0, 0.0
    for k in range(len(out)):
        side = ring[(at + 1) % count] - ring[at]
        while passed + length(side) < total * k / len(out) and at < count - 1:
            passed, at = passed + length(side), at + 1
            side = ring[(at + 1) % count] - ring[at]
        out[k] = ring[at] + side * ((total * k / len(out) - passed) / (length(side) + 1e-12))


@compiled(fastmath=True, inline="always")
def length(z: complex) -> float:
    """Several times as fast as `abs`, which guards against overflow."""
    return np.sqrt(z.real * z.real + z.imag * z.imag)


@compiled(fastmath=True, inline="always")
def value_at(image: Array, z: complex) -> float:
    """Bilinear interpolation. Beyond the image its border repeats."""
    x, y = min(max(z.real, 0.0), image.shape[1] - 1.001), min(max(z.imag, 0.0), image.shape[0] - 1.001)
    left, top = np.uint32(x), np.uint32(y)
    u, v, right, bottom = x - left, y - top, left + np.uint32(1), top + np.uint32(1)
    upper = image[top, left] + u * (image[top, right] - image[top, left])
    return upper + v * (image[bottom, left] + u * (image[bottom, right] - image[bottom, left]) - upper)


def values_at(image: Array, points: Array) -> Array:
    out = np.empty(points.shape, np.float32)
    _values_at(image, np.ascontiguousarray(points).ravel(), out.ravel())
    return out


@compiled()
def _values_at(image: Array, points: Array, out: Array) -> None:
    for i in range(len(points)):
        out[i] = value_at(image, points[i])


class Runs(NamedTuple):
    """Filled rings as runs of pixels along rows, which take little room however thin and slanted the objects are."""

    starts: Array  # ring i has the runs from starts[i] to starts[i + 1]
    runs: Array  # (m, 2) flat indices of each run's first pixel and of the one after its last, rising within a ring
    shape: tuple[int, int]

    @property
    def areas(self) -> Array:
        return self._totals(self.runs[:, 1] - self.runs[:, 0])

    def means(self, image: Array) -> Array:
        """The mean of an image within each ring."""
        return _sums(self.starts, self.runs, image.ravel()) / np.maximum(self.areas, 1)

    def pixels(self, index: int) -> Array:
        """The flat indices of one ring's pixels."""
        first, after = self.runs[self.starts[index] : self.starts[index + 1]].T
        return np.arange((after - first).sum()) + np.repeat(after - np.cumsum(after - first), after - first)

    def counts(self) -> Array:
        """An image of how many rings cover each pixel."""
        counts = np.zeros(self.shape, np.int16)
        _count(self.runs, counts.ravel())
        return counts

    def shared(self, other: Runs, pairs: Array) -> Array:
        """For (m, 2) pairs of a ring here and one in `other`, the number of pixels in both."""
        return _shared(self.starts, self.runs, other.starts, other.runs, pairs)

    def _totals(self, values: Array) -> Array:
        return np.diff(np.concatenate([[0], np.cumsum(values)])[self.starts])


def filled(rings: Array, shape: tuple[int, int]) -> Runs:
    """The pixels of an image whose centres lie in each ring, by the even-odd rule."""
    rings = np.ascontiguousarray(rings)
    room = int(abs(np.ceil(rings.imag) - np.ceil(np.roll(rings.imag, 1, axis=1))).sum())
    starts, crossings = np.zeros(len(rings) + 1, np.int64), np.empty(room, np.int64)
    _cross(rings, shape[0], shape[1], starts, crossings)
    return Runs(starts, crossings[: 2 * starts[-1]].reshape(-1, 2), shape)


@compiled(error_model="numpy")
def _cross(rings: Array, height: int, width: int, starts: Array, crossings: Array) -> None:
    count, ends = 0, np.zeros(height + 1, np.int64)
    for index in range(len(rings)):
        ring, top, bottom = rings[index], height, 0
        # Count the crossings of each row, then put each in its row's place: a bucket sort.
        for placing in (False, True):
            for i in range(len(ring)):
                a, b = (ring[i - 1], ring[i]) if ring[i - 1].imag < ring[i].imag else (ring[i], ring[i - 1])
                for y in range(max(int(np.ceil(a.imag)), 0), min(int(np.ceil(b.imag)), height)):
                    if placing:
                        x = a.real + (y - a.imag) * (b.real - a.real) / (b.imag - a.imag)
                        crossings[ends[y]] = y * width + min(max(int(np.ceil(x)), 0), width)
                    ends[y] += 1
                    top, bottom = min(top, y), max(bottom, y + 1)
            for y in range(top, bottom):
                ends[y], count = (0, count) if placing else (count, count + ends[y])
        for i in range(2 * starts[index] + 1, count):
            while i > 2 * starts[index] and crossings[i - 1] > crossings[i]:
                crossings[i - 1], crossings[i] = crossings[i], crossings[i - 1]
                i -= 1
        starts[index + 1] = count // 2


@compiled(fastmath=True)
def _sums(starts: Array, runs: Array, values: Array) -> Array:
    sums = np.zeros(len(starts) - 1)
    for index in range(len(sums)):
        for run in range(starts[index], starts[index + 1]):
            for at in range(runs[run, 0], runs[run, 1]):
                sums[index] += values[at]
    return sums


@compiled()
def _count(runs: Array, counts: Array) -> None:
    for run in range(len(runs)):
        for at in range(runs[run, 0], runs[run, 1]):
            counts[at] += 1


@compiled()
def _shared(starts: Array, runs: Array, other_starts: Array, other_runs: Array, pairs: Array) -> Array:
    shared = np.zeros(len(pairs), np.int64)
    for k in range(len(pairs)):
        i, last = starts[pairs[k, 0]], starts[pairs[k, 0] + 1]
        j, other_last = other_starts[pairs[k, 1]], other_starts[pairs[k, 1] + 1]
        while i < last and j < other_last:
            shared[k] += max(min(runs[i, 1], other_runs[j, 1]) - max(runs[i, 0], other_runs[j, 0]), 0)
            first = runs[i, 1] < other_runs[j, 1]
            i, j = i + first, j + 1 - first
    return shared


def meeting(first: Array, second: Array) -> Array:
    """The (m, 2) pairs of a box of `first` and a box of `second` that intersect, without comparing all with all."""
    order = np.argsort(second[:, 0])
    widest = float((second[:, 2] - second[:, 0]).max(initial=0))
    low, high = (np.searchsorted(second[order, 0], side) for side in (first[:, 0] - widest, first[:, 2]))
    pairs = _meeting(np.ascontiguousarray(first), second[order], low, high)
    pairs[:, 1] = order[pairs[:, 1]]
    return pairs


@compiled()
def _meeting(first: Array, second: Array, low: Array, high: Array) -> Array:
    pairs = np.empty((0, 2), np.int64)
    for placing in (False, True):
        count = 0
        for i in range(len(first)):
            for j in range(low[i], high[i]):
                if second[j, 2] > first[i, 0] and second[j, 3] > first[i, 1] and second[j, 1] < first[i, 3]:
                    if placing:
                        pairs[count, 0], pairs[count, 1] = i, j
                    count += 1
        if not placing:
            pairs = np.empty((count, 2), np.int64)
    return pairs


def mask_ious(first: Array, second: Array, shape: tuple[int, int]) -> tuple[Array, Array]:
    """The pairs of rings whose boxes meet, and the intersection over union of each pair."""
    pairs, one, two = meeting(ring_boxes(first), ring_boxes(second)), filled(first, shape), filled(second, shape)
    shared = one.shared(two, pairs)
    return pairs, shared / np.maximum(one.areas[pairs[:, 0]] + two.areas[pairs[:, 1]] - shared, 1)
