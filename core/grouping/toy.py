"""E2LSH on a few blobs in the plane, where the hashes are lines that can be drawn."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from .groups import Groups, GroupSettings, fit_groups

_BLOBS = (((-2.3, -1.2), (0.75, 0.45), 70), ((2.1, -1.3), (0.5, 0.55), 50), ((0.2, 1.7), (0.9, 0.4), 60))


@dataclass(frozen=True, eq=False)
class Toy:
    points: Array  # centred, as they were hashed
    groups: Groups

    def lines(self, table: int, reach: float) -> list[Array]:
        """For each hash of the table, the (n, 2, 2) lines within `reach` on which its value steps."""
        family, result = self.groups.buckets.family, []
        for direction, offset in zip(family.directions[table], family.offsets[table], strict=True):
            length = np.linalg.norm(direction)
            most = int(reach * length / family.width) + 1
            feet = np.outer(np.arange(-most, most + 1) * family.width - offset, direction / length**2)
            along = reach * np.array([-direction[1], direction[0]]) / length
            result.append(np.stack([feet - along, feet + along], axis=1))
        return result

    def cell(self, table: int, point: Array, reach: float) -> Array:
        """The polygon of all places within `reach` that share the point's bucket."""
        family = self.groups.buckets.family
        polygon = reach * np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])
        keys = family.keys(point[None])[table, :, 0]
        for direction, offset, key in zip(family.directions[table], family.offsets[table], keys, strict=True):
            low = key * family.width - offset
            polygon = _clipped(_clipped(polygon, direction, low), -direction, -low - family.width)
        return polygon


def flat_toy(width: float, hashes: int, tables: int, seed: int = 0) -> Toy:
    rng = np.random.default_rng(0)
    points = np.concatenate([rng.normal(centre, spread, (count, 2)) for centre, spread, count in _BLOBS])
    settings = GroupSettings(width=width, hashes=hashes, tables=tables, max_groups=len(_BLOBS), pick_count=False)
    groups = fit_groups(points, settings, rng=np.random.default_rng(seed))
    return Toy(groups.projection(points), groups)


def _clipped(polygon: Array, normal: Array, least: float) -> Array:
    """The part of a convex polygon where `normal . x >= least`."""
    kept, heights = [], polygon @ normal - least
    for index, point in enumerate(polygon):
        before, height = heights[index - 1], heights[index]
        if (before < 0) != (height < 0):
            kept.append(point + (polygon[index - 1] - point) * height / (height - before))
        if height >= 0:
            kept.append(point)
    return np.reshape(kept, (-1, 2))
