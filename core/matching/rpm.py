"""TPS-RPM (Chui and Rangarajan 2003): soft correspondences and a thin-plate spline, annealed together."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.settings import SettingsBase, setting
from .curves import Curves

# Takes points and a weight for each, and gives the nearest plausible shape.
Constraint = Callable[[Array, Array], Array]

_FEWEST_TARGETS = 250
_OUTLIER = 0.02  # the pull of "no match": a target further than about three reaches is left alone


@dataclass(frozen=True)
class MatchSettings(SettingsBase):
    stiffness: float = setting(
        1.0, "Stiffness", "How strongly the shape resists bending.", low=0.01, high=100, step=0.1
    )
    steps: int = setting(10, "Annealing steps", "How gradually the matches harden.", low=2, high=60)
    reach: float = setting(
        0.25, "First reach", "How far a point looks for its match at first, in radii of the shape.",
        low=0.05, high=1, step=0.05,
    )  # fmt: skip
    last_reach: float = setting(0.04, "Last reach", "How far it looks at the end.", low=0.005, high=0.2, step=0.005)
    orientation: float = setting(
        2.0, "Orientation weight", "How much a point prefers edges that run its own way.",
        low=0, high=8, step=0.5,
    )  # fmt: skip


@dataclass(frozen=True, eq=False)
class Targets:
    points: Array  # (n, 2)
    directions: Array  # unit complex tangents; zero where unknown
    weights: Array
    directed: bool = False  # whether tangents also tell inside from outside, as a region's do


@dataclass(frozen=True, eq=False)
class Match:
    steps: Array  # (steps + 1, p, 2): the start, then the shape after each step
    reaches: Array  # the square root of each step's temperature
    costs: Array  # the mean distance of each step's points from their soft matches
    support: Array  # (p,), 0 to 1: how well each point ended on a target

    @property
    def points(self) -> Array:
        return self.steps[-1]


def match_shape(
    shape: Curves, start: Array, targets: Targets, settings: MatchSettings, constraint: Constraint | None = None
) -> Match:
    """Deform `start`, whose points correspond to the shape's, onto the targets."""
    centre = start.mean(axis=0)
    radius = max(float(np.sqrt(((start - centre) ** 2).sum(axis=1).mean())), 1e-12)
    base = points = (start - centre) / radius
    goal = (targets.points - centre) / radius
    power = 1 if targets.directed else 2
    turned = targets.directions**power
    # Distance and orientation both factor into products, so one matrix product gives every affinity's logarithm.
    columns = np.array([*goal.T, (goal**2).sum(axis=1), turned.real, turned.imag, np.ones(len(goal))], np.float32)
    sums = np.column_stack([goal, np.ones(len(goal))]).astype(np.float32)
    weights = targets.weights.astype(np.float32)
    reaches = np.geomspace(settings.reach, min(settings.last_reach, settings.reach), settings.steps)
    rows, steps, costs = np.zeros((len(points), 6), np.float32), [points], []
    ones = np.ones(len(points), np.float32)  # a product with them is quicker than a sum
    turning = settings.orientation * bool(turned.any())
    for reach in reaches:
        sharpness = 0.5 / reach**2
        rows[:, :2], rows[:, 2] = 2 * sharpness * points, -sharpness
        rows[:, 5] = -sharpness * np.vecdot(points, points) - turning
        if turning:
            tangent = turning * shape.directions(points) ** power
            rows[:, 3], rows[:, 4] = tangent.real, tangent.imag
        # While matches are soft, a sample of many targets pulls as all would.
        some = slice(None, None, max(min(int(reach / reaches[-1] + 0.6), len(goal) // _FEWEST_TARGETS), 1))
        affinity = rows @ np.ascontiguousarray(columns[:, some])
        np.exp(affinity.clip(-30, 0, out=affinity), out=affinity)
        # Each target shares its weight among the points, so that they spread out and do not all take the best one.
        pulled = (affinity @ (sums[some] * (weights[some] / (ones @ affinity + _OUTLIER))[:, None])).astype(float)
        mass = pulled[:, 2]
        wanted = (pulled[:, :2] + 1e-6 * points) / (mass[:, None] + 1e-6)
        trust = np.minimum(mass / (mass.sum() / len(mass) + 1e-9), 2) + 1e-3
        if constraint:
            base = constraint(wanted, trust)
        # A thin-plate spline fits the residual. Its regularisation falls during annealing.
        points = base + shape.spline.fit(wanted - base, trust, settings.stiffness * reach**2)
        steps.append(points)
        costs.append(np.hypot(*(wanted - points).T) @ trust / trust.sum())
    support = np.multiply(affinity, weights, out=affinity).max(axis=1, initial=0)
    return Match(np.array(steps) * radius + centre, reaches * radius, np.array(costs) * radius, support)


def misfits(shapes: Array, targets: Targets) -> Array:
    """How far each of (n, p, 2) shapes lies from a boundary as it stands: the mean squared gap, both ways."""
    sparse, ring = shapes[:, ::3], targets.points[::6]
    gaps = (sparse[..., 0, None] - ring[:, 0]) ** 2 + (sparse[..., 1, None] - ring[:, 1]) ** 2
    return gaps.min(axis=1).mean(axis=1) + gaps.min(axis=2).mean(axis=1)
