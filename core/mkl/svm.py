"""The support vector machine with squared hinge loss, solved by an active-set Newton method.

It minimises `|w|^2 / 2 + sum(cost * slack^2) / 2`. On its support vectors that is one linear system, so a warm start
costs one or two small solves, and the optimum is smooth in the kernel (Chapelle, 2007).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array

# Asked for some rows of the training kernel, gives a matrix that holds them and their places in it.
KernelRows = Callable[[Array], tuple[Array, Array]]

_TOLERANCE = 1e-3
_MAX_STEPS = 100
_MOST_DIRECT = 350  # larger systems are first tried by conjugate gradients


@dataclass(frozen=True, eq=False)
class Solution:
    support: Array  # indices of the support vectors
    coefficients: Array  # alpha * y of each
    bias: float
    margins: Array  # the decision value of every row
    objective: float  # the optimal value, primal and dual alike


def rows_of(kernel: Array) -> KernelRows:
    return lambda rows: (kernel, rows)


def solve_svm(kernel_rows: KernelRows, signs: Array, costs: Array, start: Array | None = None) -> Solution:
    """Rows of cost 0 take no part but still get margins. `start` is a guess at the support vectors."""
    usable, iterating = costs > 0, True
    active, latest = np.zeros(len(signs), bool), np.zeros(len(signs))
    if start is not None:
        active[start] = usable[start]
    for sign in (1, -1):
        side = np.flatnonzero(usable & (signs == sign))
        if not active[side].any():
            active[side[:: len(side) // 48 + 1]] = True
    for step in range(_MAX_STEPS):
        support = np.flatnonzero(active)
        system = SupportSystem(*kernel_rows(support), support, signs[support], 1 / costs[support])
        solution = system.solution(latest[support] if iterating else None)
        latest[support] = solution.coefficients
        iterating = system.converged or len(support) < 4 * _MOST_DIRECT
        slack = np.where(usable, 1 - signs * solution.margins, -np.inf)
        entering = np.flatnonzero(~active & (slack > _TOLERANCE))
        leaving = support[solution.coefficients * system.targets < -_TOLERANCE]
        if not len(entering) and not len(leaving):
            break
        # Growing by the worst offenders keeps the systems small; ever smaller changes end any cycle.
        room = max(len(support) // 2, 64) if step < 25 else max(256 >> (step - 25) // 3, 1)
        active[entering[np.argsort(-slack[entering])[:room]]] = True
        active[leaving if step < 25 else leaving[np.argsort(slack[leaving])[:room]]] = False
    return solution


class SupportSystem:
    """`(K + ridge) c + b = targets` with `sum(c) = 0`, on the support vectors."""

    def __init__(self, matrix: Array, places: Array, support: Array, targets: Array, ridge: Array) -> None:
        self.support, self.targets, self.ridge, self.converged = support, targets, ridge, False
        # Copying the rows out pays only if they are few.
        few = len(places) <= max(_MOST_DIRECT, len(matrix) // 3)
        self._matrix: Array = matrix[places] if few else matrix
        self._places: Array = np.arange(len(places)) if few else places

    def solution(self, guess: Array | None) -> Solution:
        """A large system is first iterated from the `guess`, if there is one."""
        coefficients = self._iterate(guess) if guess is not None and len(guess) > _MOST_DIRECT else None
        self.converged = coefficients is not None
        coefficients = self._solve() if coefficients is None else coefficients
        margins = self._outputs(coefficients)
        residuals = self.targets - margins[self.support] - self.ridge * coefficients
        bias = float(residuals.mean())
        objective = float(coefficients @ (self.targets + residuals - bias)) / 2
        return Solution(self.support, coefficients, bias, margins + bias, max(objective, 1e-12))

    def _outputs(self, coefficients: Array) -> Array:
        """Of every row, without the bias."""
        spread = np.zeros(len(self._matrix), self._matrix.dtype)
        spread[self._places] = coefficients
        return spread @ self._matrix

    def _solve(self) -> Array:
        system = self._matrix.take(self.support, axis=1)[self._places].astype(float)
        system.flat[:: len(system) + 1] += self.ridge
        by_target, by_one = np.linalg.solve(system.T, np.column_stack([self.targets, np.ones(len(system))])).T
        return by_target - by_target.sum() / by_one.sum() * by_one

    def _iterate(self, guess: Array) -> Array | None:
        """Conjugate gradients, given up once a direct solve would have been as quick."""

        def apply(vector: Array) -> Array:
            image = self._outputs(vector)[self.support] + self.ridge * vector
            return image - image.mean()

        coefficients = guess - guess.mean()
        direction = residual = self.targets - self.targets.mean() - apply(coefficients)
        size = residual @ residual
        for _ in range(40 + len(guess) // 40):
            if np.abs(residual).max() < _TOLERANCE / 5:
                return coefficients
            image = apply(direction)
            if (curvature := direction @ image) <= 0:  # rounding has made the kernel indefinite
                break
            coefficients += size / curvature * direction
            residual = residual - size / curvature * image
            size, before = residual @ residual, size
            direction = residual + size / before * direction
        return None
