"""Region hypotheses: every blob of foreground, its watershed basins, and the unions of basins between the two."""

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled
from ..segmentation.pixel_classifier import PixelEvidence
from .rings import space_evenly

_DISTINCT = 0.94  # a basin counts when the pass to its neighbour is lower than this share of its peak


def region_rings(evidence: PixelEvidence, points: int, least: float, most: float) -> tuple[Array, Array]:
    """The clockwise rings of the regions whose area in pixels lies in a range, and which of them are whole blobs."""
    foreground = np.pad(evidence.foreground, 1)
    distance = cv2.distanceTransform((evidence.interior > 0.5).view(np.uint8), cv2.DIST_L2, 5)
    # The cap keeps the distances finite in an image that is all foreground.
    landscape = np.pad(cv2.GaussianBlur(np.minimum(distance, 1e4) * (0.2 + evidence.depth), (5, 5), 1.0), 1).ravel()
    places = np.flatnonzero(foreground > 0.5)
    places = places[np.argsort(-landscape[places])]
    basins = np.full(foreground.size, -1, np.int32)
    parents, firsts, areas = _flood(places, landscape, foreground.shape[1], basins)
    wanted = np.flatnonzero((areas >= least) & (areas <= most))
    rings = np.empty((len(wanted), points), complex)
    _trace(basins, foreground.ravel(), foreground.shape[1], parents, wanted, firsts, areas, rings)
    return rings - (1 + 1j), parents[wanted] < 0


@compiled()
def _flood(places: Array, landscape: Array, width: int, basins: Array) -> tuple[Array, Array, Array]:
    """Label each pixel with its basin, highest pixel first, and merge basins into a tree as they meet.

    Returns each node's parent, first pixel and area. A parent always comes after its children.
    """
    parents, roots = np.full(2 * len(places), -1, np.int32), np.arange(2 * len(places))
    aliases, peaks, count = roots.copy(), np.zeros(len(roots), np.float32), 0
    for at in places:
        highest = -1
        for near in (at - 1, at + 1, at - width, at + width):
            if basins[near] >= 0 and (highest < 0 or landscape[near] > landscape[highest]):
                highest = near
        if highest < 0:
            basins[at], peaks[count], count = count, landscape[at], count + 1
            continue
        basins[at] = basins[highest]
        for near in (at - 1, at + 1, at - width, at + width):
            if basins[near] < 0:
                continue
            weak, strong = basins[at], basins[near]
            low, high = _find(roots, weak), _find(roots, strong)
            if low == high:
                continue
            if peaks[low] > peaks[high]:
                weak, strong, low, high = strong, weak, high, low
            if landscape[at] >= _DISTINCT * peaks[low] - 0.02 and low == _find(aliases, weak):
                aliases[low], roots[low] = _find(aliases, strong), high
            else:
                parents[low] = parents[high] = roots[low] = roots[high] = count
                peaks[count], count = peaks[high], count + 1
    firsts, areas = np.full(count, len(basins)), np.zeros(count, np.int64)
    for at in places:
        basin = _find(aliases, basins[at])
        basins[at], firsts[basin], areas[basin] = basin, min(firsts[basin], at), areas[basin] + 1
    for node in range(count):
        parent = parents[node]
        if parent >= 0:
            firsts[parent], areas[parent] = min(firsts[parent], firsts[node]), areas[parent] + areas[node]
    return parents[:count], firsts, areas


@compiled()
def _find(links: Array, node: int) -> int:
    while links[node] != node:
        links[node] = links[links[node]]
        node = links[node]
    return node


@compiled(error_model="numpy")
def _trace(
    basins: Array, foreground: Array, width: int, parents: Array, wanted: Array, firsts: Array, areas: Array, out: Array
) -> None:
    """Follow the cracks between each region and the rest, and place a point where the foreground falls to a half."""
    steps, moves = (1, width, -1, -width), (1 + 0j, 1j, -1 + 0j, -1j)
    for index, node in enumerate(wanted):
        ring, count, at, heading = np.empty(2 * areas[node] + 4, np.complex128), 0, firsts[node], 0
        while not count or at != firsts[node] or heading:
            left = (heading + 3) % 4
            beyond = at + steps[left]
            share = 0.5 if basins[beyond] >= 0 else (foreground[at] - 0.5) / (foreground[at] - foreground[beyond])
            ring[count], count = complex(at % width, at // width) + share * moves[left], count + 1
            if not _within(basins[at + steps[heading]], node, parents):
                heading = (heading + 1) % 4
            elif _within(basins[beyond + steps[heading]], node, parents):
                at, heading = beyond + steps[heading], left
            else:
                at += steps[heading]
        smooth = np.empty(count, np.complex128)
        for i in range(count):
            smooth[i] = 0.25 * (ring[(i - 1) % count] + ring[(i + 1) % count]) + 0.5 * ring[i]
        space_evenly(smooth, out[index])


@compiled()
def _within(basin: int, node: int, parents: Array) -> bool:
    while 0 <= basin < node:
        basin = parents[basin]
    return basin == node
