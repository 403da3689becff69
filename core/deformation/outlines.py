"""Closed outlines brought to one winding, start point and spacing, so that their points correspond."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array, spaced
from ..geometry.polylines import arc_lengths, closed_up, points_at, resample, signed_area
from ..geometry.procrustes import align_all, as_complex, as_points, distance, distance_of_fit, normalise

_DENSE = 256  # samples on which start points are compared
_COARSE = 128  # samples on which whole rings are compared
_WINDOW = 0.06  # how far, as a share of the perimeter, a start point that was given may slide
MIRROR_GAIN = 0.9  # A mirror image must be this much nearer to the mean.
_PLAINLY = 0.15  # Landmarks nearer than this to the typical shape are never renumbered on their own.
_SCRAMBLED = 0.15  # With this share of the shapes out of order, no given order is trusted.


def match_outlines(
    rings: Sequence[Array], count: int, *, ordered: bool, mirror: bool, reference: Array | None = None
) -> tuple[Array, Array]:
    """The rings as (n, count, 2) corresponding points where they lay, and which to mirror to face the rest.

    `ordered` rings may already start at matching places. That is kept where it holds, as it tells a worm's
    head from its tail. `reference` is a shape from an earlier call for these to correspond with.
    """
    rings = list(map(_clockwise, rings))
    dense = _evenly(rings, _DENSE)
    spectra = np.fft.fft(dense)
    if reference is None:
        target = _typical(dense) if ordered else _most_central(spectra)
    else:
        # By point number, not by length: the mean of evenly spaced rings is not evenly spaced.
        target = np.interp(np.arange(_DENSE) / _DENSE, np.arange(count) / count, as_complex(reference), period=1)
        target = as_complex(normalise(as_points(target)))
    given = _given_starts(spectra, target, anywhere=reference is not None) if ordered else None
    if given is None and ordered and reference is None:
        target = _most_central(spectra)
    for _ in range(6 if reference is None else 1):
        starts, mirrored = _best_starts(spectra, target, given, mirror)
        if reference is None:
            target = _mean_at(spectra, starts, mirrored)
    if reference is None:  # Start at the mean's farthest point, so that the order of the shapes does not matter.
        starts = starts + _peaks(np.abs(target)[None])[0]
    steps = (starts[:, None] / _DENSE + np.arange(count) / count) * np.where(mirrored, -1, 1)[:, None] % 1
    return np.array(list(map(_at_shares, rings, steps, strict=False))), mirrored


def match_to_landmarks(fixed: Array, rings: Sequence[Sequence[Array]], counts: Sequence[int]) -> list[Array]:
    """Each specimen's closed outlines as corresponding points, for specimens that also have (n, p, 2) `fixed` points.

    An outline begins where the whole specimen then best matches the first one, so the landmarks tell a symmetric
    outline's ends apart. Gives an (n, count, 2) array for each of `counts`.
    """
    wound = [[_clockwise(ring[np.isfinite(ring[:, 0])]) for ring in own] for own in rings]
    dense = np.array([[as_complex(resample(ring, _DENSE, closed=True)) for ring in own] for own in wound])
    anchors = np.hstack([as_complex(fixed), dense.mean(axis=2)])
    dense -= dense.mean(axis=2, keepdims=True)
    anchors = np.nan_to_num(anchors - np.nanmean(anchors, axis=1, keepdims=True))
    anchors /= np.maximum(np.linalg.norm(anchors, axis=1, keepdims=True), 1e-300)
    pose, reflected_pose = anchors @ anchors[0].conj(), anchors.conj() @ anchors[0].conj()
    # The outlines of a mirror image must run the other way, or reflecting it would not mend it.
    mirrored = distance_of_fit(np.abs(reflected_pose)) < distance_of_fit(np.abs(pose)) / 2 - 0.05
    matched = []
    for which, count in enumerate(counts):
        spectra = np.fft.fft(as_complex(normalise(as_points(dense[:, which]))))
        spectra = np.where(mirrored[:, None], spectra.conj(), spectra)
        fits = np.fft.ifft(spectra * spectra[0].conj()) + np.where(mirrored, reflected_pose, pose)[:, None]
        starts = _peaks(np.abs(fits))[:, None] / _DENSE
        steps = (starts + np.arange(count) / count) * np.where(mirrored, -1, 1)[:, None] % 1
        matched.append(np.array([_at_shares(own[which], step) for own, step in zip(wound, steps, strict=True)]))
    return matched


def both_ways(rings: Sequence[Array]) -> tuple[Array, Array]:
    """The rings, and their mirror images, in the form that `ring_distances` takes."""
    z = _evenly(list(map(_clockwise, rings)), _COARSE)
    return z, z[:, ::-1].conj()


def ring_distances(a: Array, b: Array) -> Array:
    """The (m, n) Procrustes distances between m and n rings, wherever they start."""
    spectra = np.fft.fft(a)
    return distance_of_fit(np.array([_fits(spectra, ring).max(axis=1) for ring in b]).T)


def renumber(shapes: Array, reference: Array | None = None) -> tuple[Array, Array]:
    """Landmarks along an outline, with those that plainly start elsewhere or run backwards put in order.

    Also gives which shapes changed.
    """
    z = as_complex(normalise(shapes))
    target = _typical(z) if reference is None else as_complex(normalise(reference))
    count = z.shape[1]
    spectra = [np.fft.fft(way) for way in (z, _reversed(z.T).T)]
    fits = np.concatenate([_fits(way, target) for way in spectra], axis=1)
    given, moves = distance_of_fit(fits[:, 0]), fits.argmax(axis=1)
    astray = (given > _PLAINLY) & (distance_of_fit(fits.max(axis=1)) < given / 2)
    astray = _without_lookalikes(z, astray, (moves >= count) | _half_turn(moves / count), given)
    if astray.mean() > _SCRAMBLED:  # With so many out of order, small offsets are errors too.
        target = as_complex(align_all(_in_order(shapes, moves))[1])
        moves = np.concatenate([_fits(way, target) for way in spectra], axis=1).argmax(axis=1)
        astray = moves > 0
    return _in_order(shapes, moves * astray), astray


def _in_order(shapes: Array, moves: Array) -> Array:
    """Each move is a start point, plus the point count if the shape runs backwards."""
    count = shapes.shape[1]
    backwards, start = np.divmod(moves[:, None], count)
    order = (start + np.arange(count)) * (1 - 2 * backwards) % count
    return np.take_along_axis(shapes, order[..., None], axis=1)


def _half_turn(shares: Array) -> Array:
    return np.abs(shares % 1 - 0.5) < 0.15


def _without_lookalikes(z: Array, astray: Array, end_for_end: Array, given: Array) -> Array:
    """`astray` without the shapes that only look reversed: a worm bent left, taken end for end, is a worm bent right.

    Such shapes are numbered rightly if they shade into the rest. Misnumbered ones stand apart.
    """
    if not (astray & end_for_end).any() or end_for_end.all():
        return astray
    gap = distance_of_fit(np.abs(spaced(z[end_for_end], 1000) @ spaced(z[~end_for_end], 1000).conj().T).max())
    return astray & ~end_for_end if gap < np.median(given[end_for_end]) / 4 else astray


def _clockwise(ring: Array) -> Array:
    return ring if signed_area(ring - ring[0]) >= 0 else _reversed(ring)


def _evenly(rings: Sequence[Array], count: int) -> Array:
    """The rings as normalised rows of `count` evenly spaced complex points."""
    return as_complex(normalise(np.array([resample(ring, count, closed=True) for ring in rings])))


def _at_shares(ring: Array, shares: Array) -> Array:
    """The points at these shares of the way round."""
    curve = closed_up(ring)
    return points_at(curve, shares * arc_lengths(curve)[-1])


def _reversed(ring: Array) -> Array:
    """The other way round, from the same start."""
    return np.roll(ring[::-1], 1, axis=0)


def _fits(spectra: Array, target: Array) -> Array:
    """How well each ring, at its best rotation, matches `target` when begun at each of its points. 1 is exact."""
    return np.abs(np.fft.ifft(spectra * np.fft.fft(target).conj()))


def _typical(z: Array) -> Array:
    """The shape nearest to the mean, with the points numbered as they are."""
    return z[distance(*align_all(as_points(z))).argmin()]


def _most_central(spectra: Array) -> Array:
    """The ring that best matches the others, wherever they start."""
    sample = spaced(spectra, 40)
    rings = np.fft.ifft(sample)
    return rings[np.argmax([_fits(sample, ring).max(axis=1).sum() for ring in rings])]


def _given_starts(spectra: Array, target: Array, *, anywhere: bool) -> Array | None:
    """Where to look for each start, or None if the given starts are evidently arbitrary.

    With `anywhere`, the rings agree with each other but `target` may begin elsewhere.
    """
    fits = _fits(spectra, target)
    shared = int(fits.sum(axis=0).argmax()) if anywhere else 0
    near = _only_near(fits, np.full(len(fits), shared))
    given, moves = distance_of_fit(near.max(axis=1)), fits.argmax(axis=1)
    astray = distance_of_fit(fits.max(axis=1)) < given / 2
    astray = _without_lookalikes(np.fft.ifft(spectra), astray, _half_turn((moves - shared) / _DENSE), given)
    return None if astray.mean() > _SCRAMBLED else np.where(astray, moves, shared)


def _only_near(fits: Array, starts: Array) -> Array:
    apart = (np.arange(_DENSE) - starts[:, None] + _DENSE // 2) % _DENSE - _DENSE // 2
    return np.where(np.abs(apart) <= _WINDOW * _DENSE, fits, 0)


def _best_starts(spectra: Array, target: Array, given: Array | None, mirror: bool) -> tuple[Array, Array]:
    fits = _fits(spectra, target)
    allowed = fits if given is None else _only_near(fits, given)
    starts, mirrored = _peaks(fits, allowed.argmax(axis=1)), np.zeros(len(fits), bool)
    if mirror:  # A ring that is mirrored and run backwards has the conjugate spectrum.
        other = _fits(spectra.conj(), target)
        mirrored = distance_of_fit(other.max(axis=1)) < MIRROR_GAIN * distance_of_fit(allowed.max(axis=1))
        starts = np.where(mirrored, _peaks(other), starts)
    return starts, mirrored


def _peaks(values: Array, at: Array | None = None) -> Array:
    """The maximum of each cyclic row, placed between samples by a parabola."""
    at = values.argmax(axis=1) if at is None else at
    before, peak, after = (values[np.arange(len(values)), (at + step) % _DENSE] for step in (-1, 0, 1))
    return at + np.clip((after - before) / np.maximum(2 * (2 * peak - before - after), 1e-12), -0.5, 0.5)


def _mean_at(spectra: Array, starts: Array, mirrored: Array) -> Array:
    facing = np.where(mirrored[:, None], spectra.conj(), spectra)
    shifted = spaced(facing, 1000) * np.exp(2j * np.pi * np.fft.fftfreq(_DENSE) * spaced(starts, 1000)[:, None])
    return as_complex(align_all(as_points(np.fft.ifft(shifted)))[1])
