"""Position, size and rotation taken out of shapes. Points are complex numbers here, so a similarity is a product.

Shapes are (..., p, 2) arrays. Nothing is ever mirrored.
"""

import numpy as np

from ..base.arrays import Array

_TINY = 1e-300


def as_complex(shapes: Array) -> Array:
    return np.ascontiguousarray(shapes, dtype=float).view(complex)[..., 0]


def as_points(numbers: Array) -> Array:
    return np.ascontiguousarray(numbers)[..., None].view(float)


def normalise(shapes: Array) -> Array:
    """Centred, with centroid size 1. A shape whose points coincide stays at the origin."""
    z = as_complex(shapes)
    z = z - z[..., :1]  # Unlike subtracting the mean, this gives exact zeros for coincident points.
    z -= z.mean(axis=-1, keepdims=True)
    return as_points(z / np.maximum(np.linalg.norm(z, axis=-1, keepdims=True), _TINY))


def fit_similarity(source: Array, target: Array, weights: Array | None = None) -> Array:
    """`source` moved, scaled and turned onto `target` by least squares, with one weight a point if given."""
    a, b = as_complex(source), as_complex(target)
    share = shares(weights, a.shape[-1])
    a = a - (a * share).sum(axis=-1, keepdims=True)
    weighted = a.conj() * share
    spread = (weighted * a).real.sum(axis=-1, keepdims=True)
    factor = (weighted * b).sum(axis=-1, keepdims=True) / np.maximum(spread, _TINY)
    return as_points(a * factor + (b * share).sum(axis=-1, keepdims=True))


def shares(weights: Array | None, count: int) -> Array:
    """The weights scaled to sum to 1; equal if there are none or all are zero."""
    total = 0 if weights is None else weights.sum(axis=-1, keepdims=True)
    return weights / total if weights is not None and np.all(total > 0) else np.full(count, 1 / count)


def align(shapes: Array, reference: Array) -> Array:
    """Normalised, and turned to lie nearest to `reference`."""
    z = as_complex(normalise(shapes))
    turn = np.angle((z.conj() * as_complex(reference)).sum(axis=-1, keepdims=True))
    return as_points(z * np.exp(1j * turn))


def superimpose(shape: Array, target: Array, by: Array) -> Array:
    """A (p, 2) shape moved, scaled and turned so that its points `by` have the centroid, size and pose of the target's.

    Unlike a least-squares fit, this does not shrink a shape that fits badly.
    """
    a, b = as_complex(shape), as_complex(target)
    a, centre = a - a[by].mean(), b[by].mean()
    size = np.linalg.norm(b[by] - centre) / max(float(np.linalg.norm(a[by])), _TINY)
    return as_points(a * size * np.exp(1j * np.angle(np.vdot(a[by], b[by] - centre))) + centre)


def distance(a: Array, b: Array) -> Array:
    """The Procrustes distance: what is left between two shapes of centroid size 1 after the best rotation."""
    b = normalise(b)
    return np.sqrt(np.square(align(a, b) - b).sum(axis=(-2, -1)))


def distances(a: Array, b: Array) -> Array:
    """The (m, n) Procrustes distances between (m, p) and (n, p) normalised shapes, given as complex points."""
    return distance_of_fit(np.abs(a @ b.conj().T))


def distance_of_fit(fit: Array) -> Array:
    """The Procrustes distance between normalised shapes whose inner product has this modulus."""
    return np.sqrt(np.maximum(2 - 2 * fit, 0))


def align_all(shapes: Array) -> tuple[Array, Array]:
    """Generalised Procrustes alignment (Gower): the (n, p, 2) aligned shapes and their mean, all of size 1.

    The mean faces the way the shapes do on the whole, so that it is drawn upright.
    """
    z = as_complex(normalise(shapes))
    mean = z[np.argmax(np.linalg.norm(z, axis=1) > 0)]
    for _ in range(100):
        previous, mean = mean, np.exp(-1j * np.angle(z @ mean.conj())) @ z
        mean /= max(np.linalg.norm(mean), _TINY)
        if np.linalg.norm(mean - previous) < 1e-12:
            break
    upright = align(as_points(mean), as_points(z.sum(axis=0)))
    return as_points(z * np.exp(-1j * np.angle(z @ as_complex(upright).conj()))[:, None]), upright
