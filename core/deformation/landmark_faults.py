"""Mends specimens whose landmarks are mirrored, swapped, or far from where they belong.

Least squares would spread one wild landmark's error over all the others, so every fit here is a resistant one.
Shapes are rows of complex points, and a missing point is NaN.
"""

import numpy as np

from ..base.arrays import Array, spread
from ..geometry.procrustes import as_complex, as_points, distances, fit_similarity, normalise
from .handedness import facing_away, landmark_hands
from .outlines import MIRROR_GAIN, ring_distances
from .quality import MIN_JUDGED, medoid
from .review import Review

_MIN_LANDMARKS = 5  # With fewer, there is no telling which landmark is the wrong one.
_BASELINES = 10
_SYMMETRIC = 0.15  # A shape this near to its own mirror image, renumbered, is symmetric.
_POOL, _NEIGHBOURS = 200, 3
# A landmark's residual is measured in upper quartiles of that landmark's residuals in all the specimens.
_ASTRAY, _WILD = 3.0, 10.0
_LEAST_WILD, _BEYOND_ANY_TRAIT = 0.25, 3.0  # in root-mean-square radii of the shape
_CODED = 0.15  # A point that looks like a code for "missing" needs only to be this many radii out.


def mend_landmarks(review: Review, points: Array, *, mirror: bool, check: bool, renumbered: Array | None) -> Array:
    """The (n, p, 2) `points` with mirror images reflected, swaps undone and wild points made missing.

    `mirror` reflects every specimen that fits better so, and `check` does the rest. `renumbered` has the points in
    another order where that fits better, which for a symmetric shape does as well as a reflection.
    """
    rows, mended = np.array(review.rows), points.copy()
    z, coded = as_complex(points[rows]).copy(), _look_coded(points[rows])
    complete = np.asarray(np.isfinite(z).all(axis=1))
    sound: Array = complete & ~coded.any(axis=1)
    sound = sound if sound.sum() >= 3 else complete
    if len(rows) < 3 or not sound.any():
        return mended
    seen = _without(z, coded)
    hands = landmark_hands(seen)
    if mirror and not hands.any():
        typical = _typical(z[sound])
        given, turned = (_distance_to(_tamed(seen, way), way) for way in (typical, typical.conj()))
        hands = (given < MIRROR_GAIN * turned) * 1 - (turned < MIRROR_GAIN * given)
    away = facing_away(hands, review.trusted)
    if renumbered is not None and len(away):
        typical = _typical(np.where(np.isin(np.arange(len(z)), away)[:, None], z.conj(), z)[sound])
        reordered = _unit(as_complex(renumbered[rows[away]]))
        turned = _distance_to(_tamed(seen[away].conj(), typical), typical)
        changed = (renumbered[rows[away]] != np.nan_to_num(points[rows[away]])).any(axis=(1, 2))
        is_symmetric = ring_distances(typical[None, ::-1].conj(), typical[None]).item() < _SYMMETRIC
        away = away[~changed | ((turned < _distance_to(reordered, typical)) & (not is_symmetric))]
    for at in away:
        if mirror or review.flag(rows[at], "mirrored", "It is a mirror image of the others.", points[rows[at]]):
            mended[rows[at]] *= -1, 1
            z[at] = -z[at].conj()
    if check and z.shape[1] >= _MIN_LANDMARKS:
        templates = _templates(_tamed(_without(z, coded), _typical(z[sound])), sound)
        _mend_points(review, rows, mended, z, coded, templates)
    return mended


def _mend_points(review: Review, rows: Array, points: Array, z: Array, coded: Array, templates: Array) -> None:
    """Changes `points` in place. The other arrays have an entry for each of `rows`."""
    expected = resistant_fit(templates, _without(z, coded))
    # Residuals are turned into one frame, with the shape's radius as their unit, so that specimens can be compared.
    pose = np.sum((expected - expected.mean(axis=1, keepdims=True)) * templates.conj(), axis=1, keepdims=True)
    residuals = np.nan_to_num((z - expected) * np.sqrt(z.shape[1]) / np.where(pose == 0, 1, pose)) * (pose != 0)
    sizes = np.abs(residuals)
    usual = np.percentile(np.where(coded, 0, sizes), 75, axis=0, method="lower")
    usual = np.maximum(usual, max(np.median(usual), 1e-3))
    own = np.median(sizes, axis=1, keepdims=True)
    astray = (sizes > _ASTRAY * usual) & (sizes > _ASTRAY * own)
    wild = (sizes > np.maximum(_WILD * np.maximum(usual, own), _LEAST_WILD)) | (astray & coded & (sizes > _CODED))
    if len(z) < MIN_JUDGED:  # So few specimens show only the grossest faults.
        wild &= coded | (sizes > _BEYOND_ANY_TRAIT)
    for at in np.flatnonzero(astray.any(axis=1)).tolist():
        row, places = rows[at], np.flatnonzero(astray[at])
        moved, homes = _swaps(z[at, places], expected[at, places])
        moved, homes = places[moved], places[homes]
        if len(moved) and review.flag(row, "swapped", f"{_listed(moved)} are swapped.", points[row], moved):
            points[row, homes] = points[row, moved]
        witnesses = np.isfinite(z[at]) & ~coded[at]
        lost = [
            place for place in np.setdiff1d(np.flatnonzero(wild[at]), moved).tolist()
            if _moved_by_itself(residuals[at], templates[at], witnesses, place)
            and (coded[at, place] or sizes[at, place] > _BEYOND_ANY_TRAIT or _is_rare(residuals[:, place], at))
        ]  # fmt: skip
        if 0 < len(lost) <= z.shape[1] / 4 + coded[at, lost].sum():
            what = "coded as missing" if coded[at, lost].all() else "far out of place"
            cause = f"{_listed(lost)} {'is' if len(lost) == 1 else 'are'} {what}."
            if review.flag(row, "misplaced", cause, points[row], lost):
                points[row, lost] = np.nan


def resistant_fit(source: Array, target: Array) -> Array:
    """`source` laid over each of the (n, p) `target` shapes by the similarity that fits most of the landmarks.

    Least median of squares (Rousseeuw) chooses among fits to two landmarks, and least squares on its inliers refines
    the choice.
    """
    source, count = np.broadcast_to(source, target.shape), target.shape[1]
    known = np.isfinite(target)
    target, middle = np.where(known, target, 0), np.minimum(known.sum(axis=1) // 2 + 1, known.sum(axis=1) - 1)[:, None]

    def fitted(weights: Array) -> Array:
        return as_complex(fit_similarity(as_points(source), as_points(target), weights * 1.0))

    def judged(fit: Array) -> tuple[Array, Array]:
        errors = np.where(known, np.abs(fit - target), np.inf)
        return errors, np.take_along_axis(np.sort(errors, axis=1), middle, axis=1)

    best, least = judged(fitted(known))
    for a in spread(count, _BASELINES) if count >= _MIN_LANDMARKS else ():
        b = (a + count // 2 - 1) % count
        base = source[:, [b]] - source[:, [a]]
        factor = (target[:, [b]] - target[:, [a]]) / np.where(base == 0, 1, base)
        errors, median = judged((source - source[:, [a]]) * factor + target[:, [a]])
        best, least = np.where(median < least, errors, best), np.minimum(median, least)
    return fitted(best <= 3 * least)


def _look_coded(points: Array) -> Array:
    """Points such as (0, 0), (-1, -1) or (9999, 9999), unless nearly all specimens have one there, as on a baseline."""
    coded = np.abs(points[..., 0]) == np.abs(points[..., 1])
    others = np.where(coded[..., None], np.nan, points)
    low, high = np.fmin.reduce(others, axis=1, keepdims=True), np.fmax.reduce(others, axis=1, keepdims=True)
    coded &= ((points < low) | (points > high)).any(axis=2) | (points[..., 0] == 0)
    coded &= coded.mean(axis=0) < 0.8
    return coded & (np.sum(np.isfinite(points[..., 0]) & ~coded, axis=1, keepdims=True) >= max(3, coded.shape[1] / 2))


def _without(z: Array, unwanted: Array) -> Array:
    return np.where(unwanted, np.nan, z)


def _unit(z: Array) -> Array:
    return as_complex(normalise(as_points(z)))


def _typical(z: Array) -> Array:
    z = _unit(z)
    return z[medoid(z, z.conj())]


def _distance_to(z: Array, shape: Array) -> Array:
    return distances(z, shape[None])[:, 0]


def _tamed(z: Array, typical: Array) -> Array:
    """Normalised, with the typical shape's points in place of missing and wild ones."""
    fit = resistant_fit(typical, z)
    errors = np.abs(z - fit)
    return _unit(np.where(errors <= 6 * np.nanmedian(errors, axis=1, keepdims=True), z, fit))


def _templates(z: Array, sound: Array) -> Array:
    """What each specimen should look like: the median, landmark by landmark, of the others that are most like it."""
    pool = np.flatnonzero(sound if sound.sum() > _NEIGHBOURS else np.ones_like(sound))
    pool = pool[spread(len(pool), _POOL)]
    apart = np.where(np.arange(len(z))[:, None] == pool, np.inf, distances(z, z[pool]))
    near = z[pool[np.argpartition(apart, _NEIGHBOURS - 1, axis=1)[:, :_NEIGHBOURS]]]
    templates = _unit(as_complex(np.median(fit_similarity(as_points(near), as_points(z)[:, None]), axis=1)))
    return templates * np.exp(-1j * np.angle(templates @ templates[0].conj()))[:, None]


def _swaps(given: Array, expected: Array) -> tuple[Array, Array]:
    """Which points lie at each other's places, and the place of each."""
    apart = np.abs(given[:, None] - expected)
    homes = apart.argmin(axis=1)
    moved = np.flatnonzero(apart.min(axis=1) < apart.diagonal() / 3)
    while len(closed := moved[np.isin(moved, homes[moved]) & np.isin(homes[moved], moved)]) < len(moved):
        moved = closed
    return moved, homes[moved]


def _moved_by_itself(residuals: Array, template: Array, witnesses: Array, place: int) -> bool:
    """A long spine or a bent finger carries the neighbouring landmarks with it. A slip of the hand does not."""
    others = np.setdiff1d(np.flatnonzero(witnesses), place)
    near = others[np.argsort(np.abs(template[others] - template[place]))[:4]]
    return bool((np.abs(residuals[near] - residuals[place]) > 0.6 * abs(residuals[place])).all())


def _is_rare(residuals: Array, at: int) -> bool:
    """A displacement that three specimens share is a trait."""
    return bool(np.count_nonzero(np.abs(residuals - residuals[at]) < 0.4 * abs(residuals[at])) < 3)


def _listed(places: Array | list[int]) -> str:
    *most, last = (str(place + 1) for place in places)
    if len(most) > 7:
        return f"{len(places)} landmarks"
    return f"Landmarks {', '.join(most)} and {last}" if most else f"Landmark {last}"
