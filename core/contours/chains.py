"""Edge pixels linked into chains, across small gaps."""

import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled
from .edges import Edges


def link_chains(edges: Edges, gap: int) -> tuple[Array, Array]:
    """The (row, column) of every edge pixel, chain after chain, and where each chain ends."""
    reach = gap + 1
    strength = np.pad(edges.strength, reach)
    width = strength.shape[1]
    dy, dx = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    length = np.hypot(dx, dy)
    near = (length > 0) & (length <= reach + 0.5)
    steps = np.column_stack([dx[near] / length[near], dy[near] / length[near], length[near]])
    seeds = np.flatnonzero(strength)
    seeds = seeds[np.argsort(-strength.ravel()[seeds], kind="stable")]
    order, ends = np.empty(len(seeds), np.int64), np.empty(len(seeds), np.int64)
    angle = np.pad(edges.angle, reach).ravel()
    count = _follow(strength.ravel() > 0, angle, seeds, (dy * width + dx)[near], steps, order, ends)
    return np.column_stack(np.divmod(order, width)) - reach, ends[:count]


@compiled()
def _follow(free: Array, angle: Array, seeds: Array, offsets: Array, steps: Array, order: Array, ends: Array) -> int:
    """From each unused seed, strongest first, walk both ways along the nearest and straightest continuation."""
    used = chains = 0
    for seed in seeds:
        if not free[seed]:
            continue
        free[seed], order[used], start = False, seed, used
        used += 1
        for way in (1.0, -1.0):
            here, x, y = seed, way * np.cos(angle[seed]), way * np.sin(angle[seed])
            while True:
                best, least = -1, 1e9
                for k in range(len(offsets)):
                    if free[here + offsets[k]]:
                        ahead = steps[k, 0] * x + steps[k, 1] * y
                        cost = steps[k, 2] - 0.5 * ahead
                        if ahead > (0.0 if steps[k, 2] < 1.5 else 0.8) and cost < least:
                            best, least = k, cost
                if best < 0:
                    break
                here += offsets[best]
                free[here], order[used] = False, here
                used += 1
                x, y = np.cos(angle[here]), np.sin(angle[here])
                if x * steps[best, 0] + y * steps[best, 1] < 0:
                    x, y = -x, -y
            for k in range((used - start) // 2):
                order[start + k], order[used - 1 - k] = order[used - 1 - k], order[start + k]
        ends[chains] = used
        chains += 1
    return chains
