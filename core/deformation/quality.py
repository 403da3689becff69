"""Tests for whole specimens that are wrong: duplicates, cut-off outlines and outliers.

Each asks for much more than an unusual specimen shows, and a fault that several specimens share is taken for a real
group. Shapes are rows of complex points here, centred and of centroid size 1.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath

import numpy as np

from ..base.arrays import Array, spaced, spread
from ..data.shapes import Shape
from ..geometry.polylines import closed_up
from ..geometry.procrustes import align, align_all, as_complex, as_points, distances, normalise
from .components import fit_linear
from .review import Review

MIN_JUDGED = 6  # Fewer specimens do not show what is usual.
_POOL = 300  # Specimens are compared with at most this many others.
_ROUNDING = 1e-3  # Two files that round one specimen differently leave it within this Procrustes distance of itself.
_CUT_LENGTH = 0.2  # the share of an outline's diameter that must lie along the picture's edge
# An outlier's gap to the others, in upper-quartile distances to the mean. Few specimens give a poor quartile, so the
# second number, divided by their count, is added.
_GROSS, _GROSS_AMONG_FEW = 3.5, 15.0
_LEAST_GROSS = 0.1  # the smallest such gap, as a Procrustes distance
_FAR_OUT = 3  # interquartile ranges beyond the upper quartile: Tukey's "far out"
_DOMINANT = 0.25  # the share of all the variance from which one unusual specimen is named

# From two stacks of shapes to the matrix of distances between them.
Metric = Callable[[Array, Array], Array]


def flag_duplicates(review: Review, drawn: Callable[[int], Array]) -> None:
    """`drawn` gives a row's points for its flag. If nothing but copies were given, they all stay, with a note."""
    copies = {row: first for row, first in _copies(review.shapes) if row >= review.trusted}
    if review.trusted and len(copies) == len(review.shapes) - review.trusted:
        review.note(
            review.trusted, "It and every other test shape are also training shapes, so the errors are too low."
        )
    elif len(copies) < len(review.shapes) - 1:
        for row, first in sorted(copies.items()):
            original, own = review.shapes[first], review.shapes[row]
            source = f" of {original.file}" if original.file != own.file and original.file != original.name else ""
            which = "the training shape " if first < review.trusted else ""
            review.flag(row, "duplicate", f"It is a copy of {which}{original.name}{source}.", drawn(row))


def _copies(shapes: Sequence[Shape]) -> Iterator[tuple[int, int]]:
    """Each shape that repeats an earlier one, with the first of its kind."""
    from scipy.sparse import coo_array  # SciPy is slow to import.
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    alike = defaultdict(list)
    for row, shape in enumerate(shapes):
        alike[np.isfinite(shape.points).all(axis=1).tobytes()].append(row)
    for known, rows in alike.items():
        if len(rows) < 2:
            continue
        z = as_complex(normalise(np.array([shapes[row].points[np.frombuffer(known, bool)] for row in rows])))
        # Distances from the centroid do not depend on pose or reflection, so a few of them find the candidates.
        keys = np.abs(z[:, spread(z.shape[1], 8)])
        _, near = KDTree(keys).query(keys, k=4, distance_upper_bound=_ROUNDING)
        pairs = [
            (a, b) for a, others in enumerate(near) for b in others
            if a != b < len(rows) and _same(shapes[rows[a]], shapes[rows[b]], z[a], z[b])
        ]  # fmt: skip
        graph = coo_array((np.ones(len(pairs)), np.array(pairs, int).reshape(-1, 2).T), (len(rows), len(rows)))
        _, firsts, kinds = np.unique(connected_components(graph)[1], return_index=True, return_inverse=True)
        yield from ((row, rows[first]) for row, first in zip(rows, firsts[kinds], strict=True) if row != rows[first])


def _same(a: Shape, b: Shape, za: Array, zb: Array) -> bool:
    if np.array_equal(a.points, b.points, equal_nan=True):
        return True
    # Two formats may differ in units, in rounding and in the direction of y.
    if a.name == b.name or PurePosixPath(a.file).suffix != PurePosixPath(b.file).suffix:
        return bool(distances(np.stack([za, za.conj()]), zb[None]).min() < _ROUNDING)
    # Outlines and a few landmarks lie on whole pixels, where two specimens can have one shape by chance.
    return not a.outline and len(za) > 5 and bool(distances(za[None], zb[None]).item() < 1e-7)


def flag_cut_off(review: Review, drawn: Callable[[int], Array]) -> None:
    """Where half of the outlines or more run along an edge, the pictures were cropped to them, and none is flagged."""
    cut = [row for row in review.rows if _is_cut_off(review.shapes[row])]
    if 2 * len(cut) < len(review.rows):
        for row in cut:
            review.flag(row, "cut-off", "Its outline is cut off by the edge of its picture.", drawn(row))


def _is_cut_off(shape: Shape) -> bool:
    size = shape.picture_size or ((shape.photo.width, shape.photo.height) if shape.outline and shape.photo else None)
    if not size:
        return False
    ring = closed_up(shape.points)
    room = np.hstack([ring, size - ring])  # to the left, top, right and bottom edges
    diameter = np.ptp(ring, axis=0).max()
    if np.count_nonzero(room.min(axis=0) < 1 + 0.03 * diameter) > 2:  # The picture is a tight crop.
        return False
    along = np.linalg.norm(np.diff(ring, axis=0), axis=1) @ ((room[1:] <= 1) & (room[:-1] <= 1))
    # A round figure that merely touches an edge lies within a pixel of it for about twice the root of its diameter.
    return bool(along.max() > max(_CUT_LENGTH * diameter, 2.5 * np.sqrt(diameter)))


def medoid(z: Array, reflected: Array, metric: Metric = distances) -> int:
    """The shape that is nearest to most others, whichever way they face."""
    some = spread(len(z), 40)
    apart = np.minimum(metric(z[some], z[some]), metric(reflected[some], z[some]))
    return int(some[np.median(apart, axis=1).argmin()])


def far_out(apart: Array) -> Array:
    """Which of these distances from the mean are unusually large."""
    low, high = np.percentile(apart, [25, 75])
    return apart > high + _FAR_OUT * max(high - low, 0.1 * high)


def _off_the_modes(z: Array, ordinary: Array, mean: Array) -> Array:
    """Whether the main modes of the `ordinary` shapes leave much of each shape's difference unexplained.

    A specimen that only goes further in the ways that the others vary is an extreme one, and no mistake.
    """
    own, others = (align(as_points(some), as_points(mean)).reshape(len(some), -1) for some in (z, ordinary))
    pca = fit_linear(others, max(min(len(others), len(mean)) // 4, 1))
    unexplained = np.linalg.norm(own - pca.rows(pca.scores(own)), axis=1)
    return unexplained > 0.5 * np.linalg.norm(own - pca.centre, axis=1)


def flag_outliers(review: Review, points: Array) -> None:
    """`points` has a (p, 2) shape for every row of the review."""
    rows = np.array(review.rows)
    if len(rows) < MIN_JUDGED:
        return
    z = as_complex(normalise(points[rows]))
    apart = distances(z, z[[medoid(z, z)]])[:, 0]
    mean = as_complex(align_all(as_points(spaced(z[apart <= np.percentile(apart, 75)], 1000)))[1])
    apart = distances(z, mean[None])[:, 0]
    usual = np.percentile(apart, 75, method="lower")
    if usual < 1e-6:  # Most of the shapes are the same, so there is no measure of how far is too far.
        return
    far = np.flatnonzero(far_out(apart))
    pool = np.union1d(spread(len(z), _POOL), far[:_POOL])
    between = np.where(far[:, None] == pool, np.inf, distances(z[far], z[pool]))
    gaps = np.partition(between, 1, axis=1)[:, 1]  # The second nearest counts, as three alike are a group.
    gross = gaps > max((_GROSS + _GROSS_AMONG_FEW / len(z)) * usual, _LEAST_GROSS)
    if gross.any():
        gross &= _off_the_modes(z[far], spaced(np.delete(z, far, axis=0), 500), mean)
    _, classes, sizes = np.unique([review.shapes[row].label for row in rows], return_inverse=True, return_counts=True)
    if sizes.max() >= 3:  # A specimen that is labelled as a class of its own is meant to differ.
        gross &= sizes[classes[far]] >= 3
    variance = np.square(np.delete(apart, far[gross])).sum()
    for at, is_gross in zip(far, gross, strict=True):
        cause = f"It is {apart[at] / np.median(apart):.0f} times as far from the mean as the median specimen"
        if is_gross:
            review.flag(rows[at], "outlier", f"{cause}, and belongs to no group.", points[rows[at]])
        elif (share := apart[at] ** 2 / variance) > _DOMINANT:
            review.flag(rows[at], "unusual", f"{cause}, and holds {share:.0%} of the variance.", points[rows[at]])
