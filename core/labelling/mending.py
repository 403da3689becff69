"""A click mends an outline: outside it, the part under the click is added, and inside it, that part is taken away."""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely
from scipy.sparse import diags_array
from scipy.sparse.csgraph import dijkstra

from ..base.arrays import Array
from ..contours.edges import blurred, lab_colours
from ..geometry.polygons import area_of, pieces, rings_round
from ..segmentation.cut import colour_odds
from ..segmentation.flood import relax_cut
from .guessing import Window

_STEP = 0.3  # the length of a step between pixels of one colour; a usual change of colour adds 1
_LEAST_PART = 20  # pixels of the window
_MOST_TAKEN = 0.75  # of the object, by one click
_CRUMB = 30  # pixels of the window
_SIZES = 14  # of the regions that are tried
_PULL, _FIXED = 0.2, 9.0  # the gain of a pixel beside the click, and of one whose side is certain
# Of the terms in `_part`. They were fitted to simulated clicks on the lab benchmarks' training photos.
_WEIGHTS = 1.0, -7.0, -3.3, 1.9, 7.2, 2.5


def mended(rings: Sequence[Array], click: Array, window: Window, share: Array | None = None) -> tuple[Array, ...]:
    """The outline with the part at `click` added or taken away. Points away from that part stay exactly as they are.

    `share` is a network's new soft mask in the window. If it differs from the outline at the click, that is the part.
    """
    area, inside, point = area_of(rings), window.filled(rings), shapely.Point(click)
    adding = not area.contains(point)
    x, y = window.from_photo(click[None])[0].astype(int).clip(0, np.array(window.frame.size) - 1)
    inside[y, x] = not adding
    free = ~inside & window.cues.seen & (window.frame.outward < 1.02) if adding else inside
    free[y, x] = True
    if share is not None and (share[y, x] > 0.5) == adding:
        # Two outlines differ by a hair all the way round, and that must not join the part.
        differing = free & ((share > 0.5) == adding)
        thick = cv2.morphologyEx(differing.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8)).view(bool)
        part = _connected(differing & _grown(thick, 1), x, y)
    else:
        part = _part(window, free, inside, x, y)
    # The part reaches over the old outline, so that no seam or sliver is left along it.
    part |= _grown(part, 2) & (inside == adding)
    patch = area_of(window.traced(blurred(part.astype(np.float32), 0.7))) | point.buffer(1.5 * window.pixel, 4)
    patch &= shapely.box(0, 0, window.image.width, window.image.height)
    changed = _without_crumbs(area | patch if adding else area - patch, patch, point, window.pixel)
    return rings_round(changed) or tuple(rings)


def _part(window: Window, free: Array, inside: Array, x: int, y: int) -> Array:
    """Regions of many sizes grow from the click within `free` and settle on nearby edges. The likeliest is the part."""
    (height, width), cues, own = free.shape, window.cues, inside.astype(np.float32)
    distances = _geodesic(cues.pixels, free, x, y)
    costs = cues.costs * ~_borders(inside)  # The outline itself is a boundary that is already paid for.
    misfit = colour_odds(cues, own, 1 - own, local=0.5) * (1 - 2 * own)
    ordered, best, most = np.sort(distances[np.isfinite(distances)]), distances == 0, -np.inf
    for size in np.geomspace(min(_LEAST_PART, len(ordered)), len(ordered), _SIZES).round().astype(int):
        nearness = (1 - distances / (ordered[size - 1] + 1e-6)).clip(-2)
        gain = np.where(free, _PULL * nearness, -_FIXED).astype(np.float32)
        gain[y, x] = _FIXED
        share, flows = (gain > 0).astype(np.float32), np.zeros((2, (height + 1) * width), np.float32)
        relax_cut(gain.ravel(), costs[0].ravel(), costs[1].ravel(), share.ravel(), flows, width, 40)
        part = _connected(share > 0.5, x, y)
        cut, depths = costs[_borders(part)], cv2.distanceTransform(part.view(np.uint8), cv2.DIST_L2, 3)
        # An outline that is nearly empty is measured as a tenth of its window, or nothing large could join it.
        extent = part.sum() / (inside.sum() if inside[y, x] else max(inside.sum(), inside.size / 10))
        # A part is of modest size, is cut off along edges, has the click near its middle, and has the wrong colours.
        terms = (
            np.log(extent), extent, np.log(cut.sum() + 1), np.log(np.count_nonzero(cut) + 1),
            np.log((depths[y, x] + 1) / (depths.max() + 1)), misfit[part].mean(),
        )  # fmt: skip
        if (merit := np.dot(_WEIGHTS, terms)) > most and not (inside[y, x] and extent > _MOST_TAKEN):
            best, most = part, merit
    return best


def _geodesic(pixels: Array, free: Array, x: int, y: int) -> Array:
    """How much change of colour, and how far, a path from the click must cross to each pixel without leaving `free`."""
    lab, width = blurred(lab_colours(pixels, 2.0), 0.7).reshape(-1, 3), free.shape[1]
    within = (free & (np.arange(width) < width - 1)).ravel()  # No path wraps round from one row to the next.
    lengths = []
    for step in (1, width):
        jumps = np.linalg.norm(lab[step:] - lab[:-step], axis=1)
        lengths.append((_STEP + (jumps / max(jumps.mean(), 0.1)) ** 2) * within[step:] * within[:-step])
    graph = diags_array(lengths, offsets=(1, width), format="csr")
    graph.eliminate_zeros()
    return dijkstra(graph, directed=False, indices=y * width + x).reshape(free.shape)


def _borders(mask: Array) -> Array:
    """(2, height, width): whether the mask changes to the right of each pixel, and below it."""
    return np.array([np.diff(mask, axis=axis, append=mask.take([-1], axis)) for axis in (1, 0)])


def _connected(mask: Array, x: int, y: int) -> Array:
    """The pixel at (x, y), and those of the mask that are joined to it."""
    filled = mask.astype(np.uint8)
    filled[y, x] = 1
    labels = cv2.connectedComponents(filled, connectivity=4)[1]
    return labels == labels[y, x]


def _grown(mask: Array, pixels: int) -> Array:
    return cv2.dilate(mask.view(np.uint8), np.ones((3, 3), np.uint8), iterations=pixels).view(bool)


def _without_crumbs(
    area: shapely.Geometry, patch: shapely.Geometry, click: shapely.Point, pixel: float
) -> shapely.Geometry:
    """Without the specks and pinholes that the patch has left beside it. Those elsewhere, or clicked on, are meant."""

    def crumb(ring: shapely.LinearRing) -> bool:
        inner = shapely.Polygon(ring)
        return inner.area < _CRUMB * pixel**2 and ring.dwithin(patch, pixel / 10) and not inner.contains(click)

    kept = [piece for piece in pieces(area) if not crumb(piece.exterior)]
    return shapely.MultiPolygon([(one.exterior, [ring for ring in one.interiors if not crumb(ring)]) for one in kept])
