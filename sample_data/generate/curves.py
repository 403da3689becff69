"""The rings from which everything in the scenes is drawn. Points are (x, y), y down."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline, PchipInterpolator

from core.base.arrays import Array


def heading(degrees: ArrayLike) -> Array:
    radians = np.radians(degrees)
    return np.stack([np.cos(radians), np.sin(radians)], axis=-1)


def place(points: ArrayLike, origin: ArrayLike, degrees: float = 0, scale: ArrayLike = 1) -> Array:
    """The points scaled, turned clockwise and moved to `origin`."""
    return np.multiply(points, scale) @ heading([degrees, degrees + 90]) + np.asarray(origin)


def spline(knots: ArrayLike, *, closed: bool = False, count: int = 120) -> Array:
    knots = np.asarray(knots, float)
    knots = np.concatenate([knots, knots[:1]]) if closed else knots
    curve = CubicSpline(np.linspace(0, 1, len(knots)), knots, bc_type="periodic" if closed else "natural")
    return curve(np.linspace(0, 1, count, endpoint=not closed))


def oval(centre: ArrayLike, radii: ArrayLike, degrees: float = 0, *, squareness: float = 2) -> Array:
    circle = heading(np.arange(0, 360, 6))
    return place(np.sign(circle) * np.abs(circle) ** (2 / squareness), centre, degrees, radii)


def rectangle(x0: float, y0: float, x1: float, y1: float) -> Array:
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])


def normals(spine: Array) -> Array:
    tangents = np.gradient(spine, axis=0)
    return tangents[:, ::-1] * (-1, 1) / np.linalg.norm(tangents, axis=1, keepdims=True)


def tube(knots: ArrayLike, radii: ArrayLike) -> Array:
    """A limb along a spline. The radii are spread evenly over its length."""
    spine, radii = spline(knots), np.asarray(radii, float)
    widths = PchipInterpolator(np.linspace(0, 1, len(radii)), radii)(np.linspace(0, 1, len(spine)))
    offsets = normals(spine) * widths[:, None]
    return np.concatenate([spine + offsets, (spine - offsets)[::-1]])


def blade(base: ArrayLike, degrees: float, length: float, width: float, curl: float = 0) -> Array:
    """A pointed leaf, petal or feather."""
    knots = place([(0, 0), (0.5, -curl / 2), (1, 0)], base, degrees, length)
    return tube(knots, np.array([0.08, 0.8, 1, 0.85, 0.5, 0.01]) * width)


def turned(profile: ArrayLike) -> Array:
    """A pot seen from the side, from its (radius, y) profile."""
    profile = np.asarray(profile, float)
    side = PchipInterpolator(np.arange(len(profile)), profile)(np.linspace(0, len(profile) - 1, 80))
    return np.concatenate([side, side[::-1] * (-1, 1)])
