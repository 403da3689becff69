"""The least-squares SVM (Suykens and Vandewalle, 1999), for graded targets: every row is a support vector."""

import numpy as np

from ..base.arrays import Array
from .svm import KernelRows, Solution, SupportSystem


def solve_least_squares(kernel_rows: KernelRows, targets: Array, costs: Array, start: Array | None = None) -> Solution:
    """Called as `solve_svm` is, though it has no use for a start."""
    support = np.flatnonzero(costs > 0)
    system = SupportSystem(*kernel_rows(support), support, targets[support], 1 / costs[support])
    return system.solution(np.zeros(len(support)))


def leave_photo_out(kernel: Array, targets: Array, costs: Array, photos: Array) -> Array:
    """Each row's margin from a fit without its photo, all from one inverse (An, Liu and Venkatesh, 2007)."""
    system = kernel.astype(float)
    system.flat[:: len(system) + 1] += 1 / costs
    root = _inverse_root(system)
    ones = root @ root.sum(0)
    coefficients = root @ (targets @ root) - ones * (ones @ targets) / ones.sum()
    margins = targets - coefficients / costs
    order = np.argsort(photos, kind="stable")
    blocks = np.split(order, np.flatnonzero(photos[order][1:] != photos[order][:-1]) + 1)
    for rows in blocks if len(blocks) > 1 else ():
        block = root[rows] @ root[rows].T - np.outer(ones[rows], ones[rows]) / ones.sum()
        margins[rows] = targets[rows] - np.linalg.solve(block, coefficients[rows])
    return margins


def _inverse_root(matrix: Array) -> Array:
    """R with `R R' = inv(matrix)`, by halves: matrix products make this thrice as fast as NumPy's inverse."""
    if len(matrix) <= 48:
        values, vectors = np.linalg.eigh(matrix)
        return vectors / np.sqrt(np.abs(values))
    half, root = len(matrix) // 2, np.zeros_like(matrix)
    root[:half, :half] = first = _inverse_root(matrix[:half, :half])
    side = matrix[half:, :half] @ first
    root[half:, half:] = second = _inverse_root(matrix[half:, half:] - side @ side.T)
    root[:half, half:] = -first @ (side.T @ second)
    return root
