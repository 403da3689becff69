"""The sizes and simple shape measures of outlines and landmarks, in the units of their coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..base.arrays import Array
from ..geometry.polylines import arc_lengths, closed_up, resample, signed_area
from .midlines import find_midlines
from .specimens import Specimen

# The power of the unit of length in each measure.
DIMENSIONS = {
    "area": 2, "perimeter": 1, "length": 1, "width": 1, "centroid_size": 1,
    "angle": 0, "bend": 0, "solidity": 0, "circularity": 0, "aspect": 0,
}  # fmt: skip
RING_POINTS = 256
_SIZE_POINTS = 100  # an outline's centroid size is that of this many evenly spaced points
_ENOUGH, _MOSTLY = 10, 0.8  # a class of this many, with midlines in this share, is one of slender bodies
_SOLID = 0.9
_NO_AXIS = 1.1  # below this ratio of its second moments, a shape's principal axis is mostly noise


@dataclass(frozen=True, eq=False)
class SizeColumns:
    columns: dict[str, Array]  # `DIMENSIONS`, x and y; NaN where an object has no such measure
    midlines: list[Array]  # the (k, 2) line along which each length was taken


def measure_sizes(specimens: Sequence[Specimen]) -> SizeColumns:
    columns = {name: np.full(len(specimens), np.nan) for name in ("x", "y", *DIMENSIONS)}
    lines = [np.empty((0, 2))] * len(specimens)
    outlined = np.flatnonzero([bool(item.rings) for item in specimens])
    for number, item in enumerate(specimens):
        values, lines[number] = _of_rings(item) if item.rings else _of_landmarks(item.landmarks)
        for name, value in values.items():
            columns[name][number] = value
    # A solid shape with no midline is straight. Of a lobed or a coiled one, the bend is unknown.
    columns["bend"][columns["solidity"] > _SOLID] = 0
    if len(outlined):
        rings = [clockwise(specimens[number].ring) for number in outlined.tolist()]
        even = evenly_spaced(rings, RING_POINTS)
        columns["centroid_size"][outlined] = even.std(axis=1) * np.sqrt(_SIZE_POINTS)
        midlines = find_midlines(rings, even, np.array([signed_area(ring) for ring in rings]))
        # The midline of one piece would leave the others out.
        valid = midlines.valid & (midlines.lengths > 0.9 * columns["length"][outlined])
        slender, points, lengths = outlined[valid], midlines.points[valid], midlines.lengths[valid]
        columns["length"][slender], columns["width"][slender] = lengths, midlines.widths[valid]
        columns["bend"][slender] = np.maximum(1 - np.abs(points[:, -1] - points[:, 0]) / lengths, 0).round(6)
        # Among worms, the span of one that has no midline would pass for its length.
        labels = np.array([specimens[number].label for number in outlined.tolist()])
        for label in set(labels):
            if (own := labels == label).sum() >= _ENOUGH and valid[own].mean() >= _MOSTLY:
                coiled = outlined[own & np.isnan(columns["bend"][outlined])]
                columns["length"][coiled] = columns["width"][coiled] = np.nan
        for number, line in zip(slender, points, strict=True):
            lines[number] = np.column_stack([line.real, line.imag])
    for number, item in enumerate(specimens):
        if item.landmarks is not None:  # NaN if one is missing, as the size would then be too small
            columns["centroid_size"][number] = np.linalg.norm(item.landmarks - item.landmarks.mean(axis=0))
    columns["circularity"] = 4 * np.pi * columns["area"] / columns["perimeter"] ** 2
    columns["aspect"] = columns["length"] / np.where(columns["width"] > 0, columns["width"], np.nan)
    return SizeColumns(columns, lines)


def clockwise(ring: Array) -> Array:
    return np.ascontiguousarray(ring if signed_area(ring) >= 0 else ring[::-1], float)


def evenly_spaced(rings: Sequence[Array], count: int) -> Array:
    """(n, count) complex points."""
    return np.array([resample(ring, count, closed=True) for ring in rings]).view(complex)[..., 0]


def _of_rings(item: Specimen) -> tuple[dict[str, float], Array]:
    corners = np.concatenate(item.rings)
    # OpenCV works in single precision, so it gets coordinates near 1.
    origin, unit = corners.mean(axis=0), np.ptp(corners, axis=0).max()
    rings = [((ring - origin) / unit).astype(np.float32) for ring in item.rings]
    moments = np.zeros(6)
    for ring in rings:
        own = cv2.moments(ring)
        moments += (-1) ** _depth(ring, rings) * np.array([own[k] for k in ("m00", "m10", "m01", "m20", "m11", "m02")])
    area, (x, y, xx, xy, yy) = moments[0], moments[1:] / max(moments[0], 1e-12)
    hull = cv2.convexHull(np.concatenate(rings))[:, 0]
    values, line = _extents(hull * unit + origin, np.array([[xx - x * x, xy - x * y], [xy - x * y, yy - y * y]]))
    return values | {
        "x": origin[0] + x * unit,
        "y": origin[1] + y * unit,
        "area": area * unit**2,
        "perimeter": sum(arc_lengths(closed_up(ring))[-1] for ring in item.rings),
        "solidity": min(area / max(cv2.contourArea(hull), 1e-12), 1),
    }, line


def _depth(ring: Array, rings: list[Array]) -> int:
    """How many of the other rings enclose this one."""
    probes = ring[:: max(len(ring) // 5, 1)].tolist()
    return sum(
        all(cv2.pointPolygonTest(other, probe, False) >= 0 for probe in probes)
        and cv2.contourArea(other) > cv2.contourArea(ring)
        for other in rings
        if other is not ring
    )


def _of_landmarks(landmarks: Array | None) -> tuple[dict[str, float], Array]:
    if landmarks is None or len(landmarks) < 2 or not np.isfinite(landmarks).all():
        return {}, np.empty((0, 2))
    values, line = _extents(landmarks, np.cov(landmarks.T))
    return values | dict(zip("xy", landmarks.mean(axis=0), strict=True)), line


def _extents(points: Array, covariance: Array) -> tuple[dict[str, float], Array]:
    """The extents along and across the principal axis, or the sides of the smallest rectangle if there is no axis."""
    (xx, xy), (_, yy) = covariance
    turn, gap = np.arctan2(2 * xy, xx - yy) / 2, np.hypot(2 * xy, xx - yy)
    if xx + yy + gap < _NO_AXIS * (xx + yy - gap):
        centred = (points - points[0]) / np.ptp(points, axis=0).max()
        _, (first, second), degrees = cv2.minAreaRect(centred.astype(np.float32))
        turn = np.radians(degrees + 90 * (second > first))
    axes = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    turned = points @ axes.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    line = np.array([[low[0], (low[1] + high[1]) / 2], [high[0], (low[1] + high[1]) / 2]]) @ axes
    return {"length": high[0] - low[0], "width": high[1] - low[1], "angle": np.degrees(-turn) % 180}, line
