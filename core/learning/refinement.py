"""Refinement: match the shape back to every window, align the matches, average them, and repeat."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.progress import Progress, quiet
from ..base.settings import SettingsBase, setting
from ..contours.edges import Edges
from ..data.frame import Frame, Windows
from ..geometry.polylines import arc_lengths, closed_up, points_at, resample
from ..geometry.procrustes import distance, fit_similarity
from ..matching.curves import Curves
from ..matching.rpm import Match, MatchSettings, Targets, match_shape, misfits
from ..matching.snapping import snap
from ..segmentation.foreground import Foreground
from .assembly import Assembly

_MOST_EDGELS = 700
_MUCH_NEARER = 2.5  # a ratio of squared gaps


@dataclass(frozen=True)
class RefinementSettings(SettingsBase):
    rounds: int = setting(3, "Rounds", "How often to match back and average.", low=1, high=8)
    points: int = setting(100, "Points", "How many points stand for the shape.", low=20, high=300, step=10)
    match: MatchSettings = field(default_factory=MatchSettings)


@dataclass(frozen=True, eq=False)
class Refinement:
    shape: Curves
    rounds: Array  # (rounds + 1, p, 2): the first shape, then the mean after each round
    fits: Array  # (rounds, windows, p, 2): the match to every window in each round
    annealings: tuple[Match, ...]  # the last round's, for each window
    quality: Array  # of each window's last match, 0 to 1
    kept: Array  # the windows whose matches were averaged

    @property
    def matches(self) -> Array:
        """The (kept, p, 2) shapes that the modes are learnt from."""
        return self.fits[-1, self.kept]


def edge_targets(edges: Edges, frame: Frame) -> Targets:
    rows, columns = np.nonzero(edges.strength * (frame.outward < 1.15))
    step = len(rows) // _MOST_EDGELS + 1
    rows, columns = rows[::step], columns[::step]
    points = frame.from_pixels(np.column_stack([columns, rows]) + 0.5)
    return Targets(points, np.exp(1j * edges.angle[rows, columns]), edges.strength[rows, columns])


@stage("Refining the shape", cost=8, per_group=True)
def refine(
    windows: Windows,
    regions: Foreground,
    edges: Sequence[Edges],
    assembly: Assembly,
    settings: RefinementSettings,
    progress: Progress = quiet,
) -> Refinement:
    frame = windows.frame
    shape = _first_shape(assembly, regions, windows, settings)
    targets = [ring or edge_targets(thin, frame) for ring, thin in zip(regions.boundaries, edges, strict=True)]
    rounds, fits = [shape.points], []
    for number in range(settings.rounds):
        progress("Refining the shape", number / settings.rounds)
        annealings, matches = _match_back(shape, targets, settings.match)
        # A match is good when it lies on edges and looks like the shape, or like another window's match.
        gaps = distance(matches[:, None], np.concatenate([matches, shape.points[None]]))
        np.fill_diagonal(gaps, np.inf)
        quality = np.array([match.support.mean() for match in annealings]) * np.exp(-((gaps.min(axis=1) / 0.3) ** 2))
        kept = np.flatnonzero(quality >= 0.6 * np.median(quality))
        # Unlike poses count for less, since their average would resemble none of them.
        weights = (quality * np.exp(-((gaps[:, -1] / 0.25) ** 2)))[kept] ** 2 + 1e-30
        mean = np.average(fit_similarity(matches[kept], shape.points), axis=0, weights=weights)
        mean = fit_similarity(mean, matches[kept].mean(axis=0))
        if shape.closed:
            mean, matches = _evened(mean, matches)
        shape = Curves(mean, shape.closed, shape.breaks)
        rounds.append(mean)
        fits.append(matches)
    return Refinement(shape, np.array(rounds), np.array(fits), tuple(annealings), quality, kept)


def _match_back(shape: Curves, targets: Sequence[Targets], settings: MatchSettings) -> tuple[list[Match], Array]:
    """Every window's annealing and final points.

    Annealing cannot follow a large bend. So boundaries are matched nearest first, and one that is much nearer to an
    earlier match than to the shape starts from that match.
    """
    starts = [shape.points] * len(targets)
    gaps = np.array([misfits(shape.points[None], ring)[0] / _MUCH_NEARER if ring.directed else 0 for ring in targets])
    annealings, matches, waiting = {}, np.empty((len(targets), *shape.points.shape)), list(range(len(targets)))
    while waiting:
        window = waiting.pop(int(gaps[waiting].argmin()))
        annealings[window] = match = match_shape(shape, starts[window], targets[window], settings)
        matches[window] = snap(shape, match.points, targets[window]) if targets[window].directed else match.points
        for other in waiting:
            if gaps[other] and (gap := misfits(matches[window, None], targets[other])[0]) < gaps[other]:
                gaps[other], starts[other] = gap, matches[window]
    return [annealings[window] for window in range(len(targets))], matches


def _evened(mean: Array, matches: Array) -> tuple[Array, Array]:
    """Points slid along all the rings together, until they are evenly spaced on the typical match."""
    index = np.arange(len(mean) + 1)
    lengths = np.mean([arc_lengths(closed_up(ring)) for ring in matches], axis=0)
    places = np.interp(np.linspace(0, lengths[-1], len(mean), endpoint=False), lengths, index)

    def slid(ring: Array) -> Array:
        return points_at(closed_up(ring), np.interp(places, index, arc_lengths(closed_up(ring))))

    return slid(mean), np.array([slid(ring) for ring in matches])


def _first_shape(assembly: Assembly, regions: Foreground, windows: Windows, settings: RefinementSettings) -> Curves:
    frame, rings = windows.frame, {window: ring for window, ring in enumerate(regions.boundaries) if ring is not None}
    if rings := {window: ring for window, ring in rings.items() if windows.outlines[window]} or rings:
        return _closed_shape(assembly, regions.objectness, rings, frame, settings)
    if assembly.curves:
        return _open_shape(assembly.curves, settings.points)
    turn = np.linspace(0, 2 * np.pi, settings.points, endpoint=False)
    return Curves(np.column_stack([np.cos(turn), np.sin(turn)]) * frame.box[2:], closed=True)


def _open_shape(curves: Sequence[Array], count: int) -> Curves:
    """Evenly spaced points along the assembled segments, at least two on each."""
    curves = sorted(curves, key=lambda curve: -arc_lengths(curve)[-1])[: count // 2]
    lengths = np.cumsum([arc_lengths(curve)[-1] for curve in curves])
    counts = 2 + np.diff(np.round(lengths / lengths[-1] * (count - 2 * len(curves))), prepend=0).astype(int)
    points = [resample(curve, share, closed=False) for curve, share in zip(curves, counts, strict=True)]
    return Curves(np.concatenate(points), closed=False, breaks=tuple(np.cumsum(counts)[:-1].tolist()))


def _closed_shape(
    assembly: Assembly, objectness: Array, rings: dict[int, Targets], frame: Frame, settings: RefinementSettings
) -> Curves:
    """The assembled segments have gaps. Close them with the most object-like boundary that runs along them."""
    fragments = _open_shape(assembly.curves, 2 * settings.points) if assembly.curves else None

    def suitability(window: int) -> float:
        ring, along = rings[window], 1.0
        if fragments:
            gaps = np.linalg.norm(fragments.points[:, None] - ring.points[::2], axis=2)
            near = np.exp(-((gaps / (0.06 * frame.aspect**0.5)) ** 2))
            along = near.max(axis=0).mean() + near.max(axis=1).mean()
        return np.exp(3 * objectness[window]) * along

    shape = Curves(resample(rings[max(rings, key=suitability)].points, settings.points, closed=True), closed=True)
    if not fragments:
        return shape
    targets = Targets(fragments.points, fragments.directions(fragments.points), np.ones(len(fragments.points)))
    gentle = settings.match.updated({"reach": 0.1, "stiffness": 10})
    return Curves(match_shape(shape, shape.points, targets, gentle).points, closed=True)
