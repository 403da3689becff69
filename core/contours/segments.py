"""The contour segment network (Ferrari, Tuytelaars and Van Gool 2006): near-straight pieces and their links."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.settings import SettingsBase, setting
from .chains import link_chains
from .edges import Edges

_MOST_SEGMENTS = 600


@dataclass(frozen=True)
class SegmentSettings(SettingsBase):
    tolerance: float = setting(
        1.5, "Straightness", "A contour is cut where it strays this many pixels from a straight line.",
        low=0.8, high=6, step=0.1,
    )  # fmt: skip
    shortest: int = setting(5, "Shortest segment", "Shorter pieces are dropped, in pixels.", low=3, high=30)
    gap: int = setting(2, "Gap bridged", "Contours are followed across gaps of this many pixels.", low=0, high=6)


@dataclass(frozen=True, eq=False)
class Segments:
    points: Array  # (n, 2) edge pixels' centres, in order along their chains
    spans: Array  # (segments, 2): the first and last point of each
    strengths: Array
    links: Array  # (pairs, 2) adjacent segments

    @property
    def ends(self) -> Array:
        """(segments, 2, 2)."""
        return self.points[self.spans]

    def curve(self, segment: int) -> Array:
        first, last = self.spans[segment]
        return self.points[first : last + 1]


def find_segments(edges: Edges, settings: SegmentSettings) -> Segments:
    pixels, ends = link_chains(edges, settings.gap)
    points = (pixels[:, ::-1] + 0.5).astype(np.float32)
    chains = np.column_stack([ends - np.diff(ends, prepend=0), ends - 1])
    spans = _straight_spans(points, chains, settings)
    running = np.concatenate([[0], np.cumsum(edges.strength[tuple(pixels.T)], dtype=float)])
    totals = running[spans[:, 1] + 1] - running[spans[:, 0]]
    kept = np.sort(np.argsort(-totals, kind="stable")[:_MOST_SEGMENTS])
    spans = spans[kept]
    strengths = totals[kept] / (spans[:, 1] - spans[:, 0] + 1)
    return Segments(points, spans, strengths, _adjacent(points[spans], settings.gap + settings.shortest / 2))


def _straight_spans(points: Array, spans: Array, settings: SegmentSettings) -> Array:
    """Douglas and Peucker's splitting, on all chains at once."""
    straight = [np.empty((0, 2), np.int64)]
    places = points[:, 0] + 1j * points[:, 1]
    while len(spans := spans[spans[:, 1] - spans[:, 0] >= settings.shortest - 1]):
        counts = spans[:, 1] - spans[:, 0] + 1
        starts, owner = np.cumsum(counts) - counts, np.repeat(np.arange(len(spans)), counts)
        index = np.arange(len(owner)) - starts[owner] + spans[owner, 0]
        chord = (places[spans[:, 1]] - places[spans[:, 0]])[owner]
        offset = places[index] - places[spans[owner, 0]]
        stray = abs(offset - chord * (offset / chord).real.clip(0, 1))
        worst = np.maximum.reduceat(stray, starts)
        cut = np.maximum.reduceat(np.where(stray == worst[owner], index, 0), starts)
        bent = worst > settings.tolerance
        straight.append(spans[~bent])
        spans = np.column_stack([spans[bent, 0], cut[bent], cut[bent], spans[bent, 1]]).reshape(-1, 2)
    spans = np.concatenate(straight)
    return spans[np.argsort(spans[:, 0])]


def _adjacent(ends: Array, reach: float) -> Array:
    """Segments where one ends within reach of the other: along a chain, over a gap, or at a junction."""
    first, last = (ends[..., 0] + 1j * ends[..., 1]).T
    touching = np.zeros((len(ends), len(ends)), bool)
    for tip in (first, last):
        offset = tip[:, None] - first
        touching |= abs(offset - (last - first) * (offset * (1 / (last - first))).real.clip(0, 1)) <= reach
    return np.argwhere(np.triu(touching | touching.T, 1))
