"""Outlines as areas: joined, cut and thinned, with the points that a change does not reach left as they are."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import shapely

from ..base.arrays import Array

_TOLERANCE = 0.1  # pixels


def area_of(rings: Sequence[Array]) -> shapely.Geometry:
    """What the rings enclose by the even-odd rule, even if they cross."""
    shapes = [shapely.make_valid(shapely.Polygon(ring)) for ring in rings if len(ring) > 2]
    return reduce(
        shapely.symmetric_difference, (shapely.MultiPolygon(pieces(one)) for one in shapes), shapely.Polygon()
    )


def pieces(area: shapely.Geometry) -> list[shapely.Polygon]:
    """The separate pieces, largest first, without the stray lines and points that cutting can leave."""
    parts = shapely.get_parts(shapely.get_parts(area))
    return sorted((part for part in parts if part.area > 0), key=lambda part: -part.area)


def rings_round(area: shapely.Geometry) -> tuple[Array, ...]:
    """The rings of each piece, largest first: its outside, and then its holes."""
    return tuple(np.array(ring.coords[:-1]) for piece in pieces(area) for ring in shapely.get_rings(piece))


def simplified(ring: Array, tolerance: float = _TOLERANCE) -> Array:
    """Without the points that Douglas and Peucker's method finds needless."""
    fewer = shapely.get_coordinates(shapely.simplify(shapely.linearrings(ring), tolerance, preserve_topology=False))
    return fewer[:-1] if len(fewer) > 3 else ring
