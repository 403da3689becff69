"""Two compiled loops: the minimum barrier distance, and a convex relaxation of the minimum cut."""

import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled


def barrier_distance(colours: Array, seeds: Array) -> Array:
    """The least range of colour that a path from any seed must cross (Zhang and others 2015)."""
    distance = np.where(seeds, np.float32(0), np.float32(1e6))
    _scan(colours, colours.copy(), colours.copy(), distance)
    return distance


@compiled(fastmath=True)
def _scan(colours: Array, highest: Array, lowest: Array, distance: Array) -> None:
    height, width = distance.shape
    for way in (1, -1, 1):
        for row in range(height):
            y = row if way > 0 else height - 1 - row
            for column in range(width):
                x = column if way > 0 else width - 1 - column
                for j, i in ((y, x - way), (y - way, x)):
                    if 0 <= j < height and 0 <= i < width and distance[j, i] < distance[y, x]:
                        total = np.float32(0)
                        for c in range(3):
                            total += max(highest[j, i, c], colours[y, x, c]) - min(lowest[j, i, c], colours[y, x, c])
                        if total < distance[y, x]:
                            distance[y, x] = total
                            for c in range(3):
                                highest[y, x, c] = max(highest[j, i, c], colours[y, x, c])
                                lowest[y, x, c] = min(lowest[j, i, c], colours[y, x, c])


@compiled(fastmath=True)
def relax_cut(gain: Array, across: Array, down: Array, share: Array, flows: Array, width: int, steps: int) -> None:
    """Move `share` towards the region of most gain less boundary cost (Chambolle and Pock 2011).

    Images come flattened. `flows` is (2, pixels + width) and, like `share`, carries on from call to call.
    """
    f = np.float32
    ahead = share.copy()
    right, below = ahead[1:], ahead[width:]
    east, west, south, north = flows[0, width:], flows[0, width - 1 :], flows[1, width:], flows[1]
    for _ in range(steps):
        for i in range(len(right)):
            east[i] = min(max(east[i] + f(0.5) * (right[i] - ahead[i]), -across[i]), across[i])
        for i in range(len(below)):
            south[i] = min(max(south[i] + f(0.5) * (below[i] - ahead[i]), -down[i]), down[i])
        for i in range(len(share)):
            moved = min(max(share[i] + f(0.25) * (east[i] - west[i] + south[i] - north[i] + gain[i]), f(0)), f(1))
            ahead[i], share[i] = moved + moved - share[i], moved
