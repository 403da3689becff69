"""Active shape model fitting (Cootes, Taylor, Cooper and Graham, 1995) of many hypotheses at once.

Each point looks along its normal for the place where the object ends. A point that finds none, as where another object
crosses, has no weight, so the shape model completes that part.
"""

import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled
from .prior import MODES, ShapePrior, clockwise
from .rings import length, outward_normals, signed_areas, smoothing, thicknesses, value_at

_PROBES = 34  # about this many points of a ring look for its boundary
_UNKNOWNS = MODES + 4  # with the pose; a constant, so that the compiler unrolls the loops over them
_SIDE = 5  # samples along a normal, each way
_NOISE = 0.12  # how far a boundary may lie from the model's outline, in thicknesses
_FAINT = 0.15  # a smaller fall in the evidence is no boundary


def fit_rings(rings: Array, interior: Array, prior: ShapePrior, constraint: str, reach: float, steps: int) -> Array:
    """Numbered rings moved onto the evidence in some `steps`. A point looks `reach` times the ring's thickness away.

    Under "pca" a shape is held near the mean. Under "kpca" it is held, more tightly, near its own projection on the
    kernel modes. Under "none" it only has to deform smoothly.
    """
    rings, (size_mean, whitening) = rings.copy(), prior.size_prior
    shapes, factors = prior.aligned(clockwise(rings))
    if constraint == "none":
        centres, basis, whitening = shapes, prior.free_basis, 0 * whitening
    elif constraint == "pca":
        centres, basis = np.tile(prior.mean, (len(rings), 1)), prior.learnt_basis
    else:
        centres, basis = prior.projected(shapes, constraint), 0.6 * prior.learnt_basis
    axes = basis.view(float)
    scores = (shapes - centres).view(float) @ axes.T / (np.square(axes).sum(axis=1) + 1e-12)
    motions = np.stack([basis.real.T, basis.imag.T], axis=1).astype(np.float32, order="C")
    _fit(
        rings, signed_areas(rings) < 0, factors, centres, motions, scores.astype(np.float32), interior,
        np.maximum(reach * thicknesses(rings[:, ::4]), 2.0), size_mean, whitening, steps,
    )  # fmt: skip
    return rings


def snapped(rings: Array, interior: Array, reach: float) -> Array:
    """Each point moved along its normal to a clear boundary within `reach` pixels, keeping the outline smooth."""
    normals, moves, weights = outward_normals(rings), np.empty(rings.shape), np.empty(rings.shape)
    _probe_all(rings, normals, interior, reach, moves, weights)
    blur = smoothing(rings.shape[1], rings.shape[1] / 100)
    return rings + normals * ((weights**2 * moves) @ blur) / (weights**2 @ blur + 0.05)


@compiled()
def _probe_all(rings: Array, normals: Array, interior: Array, reach: float, moves: Array, weights: Array) -> None:
    profile = np.empty(2 * _SIDE + 3)
    for index in range(len(rings)):
        for i in range(rings.shape[1]):
            moves[index, i], weights[index, i] = _probe(interior, rings[index, i], normals[index, i], reach, profile)


@compiled(fastmath=True, error_model="numpy")
def _probe(interior: Array, point: complex, normal: complex, reach: float, profile: Array) -> tuple[float, float]:
    """How far along the normal the evidence falls most steeply, favouring near places, and by how much it falls."""
    step = max(reach / _SIDE, 0.8)
    side = min(int(reach / step + 0.5), _SIDE)
    for k in range(2 * side + 3):
        profile[k] = value_at(interior, point + normal * ((k - side - 1) * step))
    best, where = 0.0, 0
    for k in range(1, 2 * side + 2):
        fall = (profile[k - 1] - profile[k + 1]) * (1 - 0.6 * ((k - side - 1) / side) ** 2)
        if fall > best:
            best, where = fall, k
    if best < _FAINT:
        return 0.0, 0.0
    fall = profile[where - 1] - profile[where + 1]
    between = min(max((2 * profile[where] - profile[where - 1] - profile[where + 1]) / fall, -1), 1) / 2
    return (where - side - 1 + between) * step, best


@compiled(fastmath=True, error_model="numpy")
def _fit(
    rings: Array, flips: Array, factors: Array, centres: Array, basis: Array, scores: Array, interior: Array,
    reaches: Array, size_mean: Array, whitening: Array, steps: int,
) -> None:  # fmt: skip
    """Gauss-Newton steps on each ring's position, its complex scale and its mode scores, whose prior is N(0, I).

    `basis` is (points, 2, MODES): how each mode moves each point across and down.
    """
    points = len(basis)
    chosen = np.arange(0, points, max(round(points / _PROBES), 1))
    count = len(chosen)
    shape, slopes = np.empty(count, np.complex128), np.empty((count + 2, _UNKNOWNS), np.float32)
    gaps, profile = np.empty(count + 2, np.float32), np.empty(2 * _SIDE + 3)
    system, change = np.empty((_UNKNOWNS, _UNKNOWNS), np.float32), np.empty(_UNKNOWNS, np.float32)
    for index in range(len(rings)):
        ring, score, factor, flip = rings[index], scores[index], factors[index], flips[index]
        # A mirror image is fitted in the mirrored plane.
        middle = ring.mean().conjugate() if flip else ring.mean()
        for _ in range(steps):
            for i in range(count):
                shape[i] = factor * _deformed(centres[index], basis, score, chosen[i])
            perimeter, area = 1e-6, 1e-6
            for i in range(count):
                perimeter += length(shape[i] - shape[i - 1])
                area += (shape[i] * shape[i - 1].conjugate()).imag / 2
            area = max(area, 1.0)
            noise = max(_NOISE * 2 * area / perimeter, 0.5)
            slopes[:] = 0
            for i in range(count):
                behind, ahead = shape[i] - shape[i - 1], shape[(i + 1) % count] - shape[i]
                across = -0.5j * (behind + ahead)
                bend = behind / (length(behind) + 1e-9) - ahead / (length(ahead) + 1e-9)
                normal = across / (length(across) + 1e-9)
                point, facing = middle + shape[i], normal
                if flip:
                    point, facing = point.conjugate(), facing.conjugate()
                # The ends of a thin object have few points and far to go, so they look further.
                tip = (bend * normal.conjugate()).real > 0.9
                move, weight = _probe(interior, point, facing, reaches[index] * (2 if tip else 1), profile)
                if tip and not weight and value_at(interior, point) < 0.3:
                    move, weight = -reaches[index], 0.05
                if not (0 <= point.real <= interior.shape[1] - 1 and 0 <= point.imag <= interior.shape[0] - 1):
                    weight = 0.0
                weight = np.sqrt(weight / (1 + (move / (3 * noise)) ** 2)) / noise
                gaps[i] = weight * move
                _add_slopes(slopes, i, basis, chosen[i], factor, shape[i], weight * normal)
                for row in range(2):
                    growth = whitening[row, 0] / perimeter * bend + whitening[row, 1] / area * across
                    _add_slopes(slopes, count + row, basis, chosen[i], factor, shape[i], growth)
            longer, larger = size_mean[0] - np.log(1.02 * perimeter), size_mean[1] - np.log(1.02 * area)
            for row in range(2):
                gaps[count + row] = whitening[row, 0] * longer + whitening[row, 1] * larger
            system[:] = 0
            for k in range(_UNKNOWNS):
                # The pose has no prior, only damping, which holds it still where the evidence says nothing.
                system[k, k] = 1 if k < MODES else 1 / reaches[index] ** 2 if k < MODES + 2 else 40
                change[k] = -score[k] if k < MODES else 0
            for i in range(count + 2):
                for k in range(_UNKNOWNS):
                    slope = slopes[i, k]
                    change[k] += slope * gaps[i]
                    for j in range(_UNKNOWNS):
                        system[k, j] += slope * slopes[i, j]
            _solve(system, change)
            for k in range(MODES):
                score[k] += change[k]
            middle += complex(change[MODES], change[MODES + 1])
            factor *= np.exp(complex(min(max(change[MODES + 2], -0.3), 0.3), change[MODES + 3]))
        for i in range(points):
            point = middle + factor * _deformed(centres[index], basis, score, i)
            ring[i] = point.conjugate() if flip else point


@compiled(fastmath=True, inline="always")
def _add_slopes(
    slopes: Array, row: int, basis: Array, point: int, factor: complex, place: complex, direction: complex
) -> None:
    """Add to a row how far each unknown moves one point of a ring, at `place` from its middle, along `direction`."""
    own, turned = direction * factor.conjugate(), direction * place.conjugate()
    across, down = np.float32(own.real), np.float32(own.imag)
    for k in range(MODES):
        slopes[row, k] += basis[point, 0, k] * across + basis[point, 1, k] * down
    for k, slope in enumerate((direction.real, direction.imag, turned.real, turned.imag)):
        slopes[row, MODES + k] += slope


@compiled(fastmath=True, inline="always")
def _deformed(centre: Array, basis: Array, score: Array, point: int) -> complex:
    x = y = np.float32(0)
    for k in range(MODES):
        x, y = x + score[k] * basis[point, 0, k], y + score[k] * basis[point, 1, k]
    return centre[point] + complex(x, y)


@compiled(fastmath=True, error_model="numpy")
def _solve(system: Array, values: Array) -> None:
    """Gaussian elimination in place. A call to LAPACK would cost more than the arithmetic of so small a system."""
    for k in range(_UNKNOWNS):
        for i in range(k + 1, _UNKNOWNS):
            ratio = system[k, i] / system[k, k]
            values[i] -= ratio * values[k]
            for j in range(i, _UNKNOWNS):
                system[i, j] -= ratio * system[k, j]
    for k in range(_UNKNOWNS - 1, -1, -1):
        for j in range(k + 1, _UNKNOWNS):
            values[k] -= system[k, j] * values[j]
        values[k] /= system[k, k]
