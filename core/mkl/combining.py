"""The combined kernel `(S + h S∘S) / (1 + h)`, where `S = sum_m beta_m[c(x)] beta_m[c(x')] K_m`.

Each group's beta is non-negative and of unit length, so its squares are the convex weights of canonical MKL, and no
group's kernel is larger than another's. Sums and Hadamard products keep a kernel positive semidefinite.
"""

import numpy as np

from ..base.arrays import Array


def linear_part(base: Array, left: Array, right: Array) -> Array:
    """S from (M, a, b) base kernels and the (a, M) and (b, M) betas of their rows and columns."""
    left, right = left.T.astype(base.dtype), np.ascontiguousarray(right.T, base.dtype)
    return np.einsum("mab,ma,mb->ab", base, left, right)


def combine(base: Array, left: Array, right: Array, hadamard: float) -> Array:
    return with_hadamard(linear_part(base, left, right), hadamard)


def with_hadamard(linear: Array, hadamard: float) -> Array:
    if not hadamard:
        return linear
    kernel = linear * (hadamard / (1 + hadamard))
    kernel += 1 / (1 + hadamard)
    kernel *= linear
    return kernel


def geometric_mean(base: Array) -> Array:
    """The product of (M, a, b) kernels, each to the power 1/M, so that it is as wide as they are."""
    product = np.ones(base.shape[1:], np.float32)
    for kernel in base:
        product *= np.maximum(kernel, 0, dtype=np.float32) ** (1 / len(base))
    return product


def objective_gradient(base: Array, betas: Array, linear: Array, hadamard: float, coefficients: Array) -> Array:
    """The (n, M) derivative of the SVM's optimal value by each row's betas, at fixed coefficients (Danskin)."""
    pulls = (betas * coefficients[:, None]).T.astype(base.dtype)
    if hadamard:
        base = base * ((1 + 2 * hadamard * linear) / (1 + hadamard))
    return -coefficients[:, None] * (base @ pulls[:, :, None])[:, :, 0].T
