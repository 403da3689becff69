"""The support vector machine with squared hinge loss, solved exactly by an active-set Newton method.

It minimises `|w|^2 / 2 + sum(cost * slack^2) / 2`. On its support vectors that is one linear system, so a warm start
costs one or two small solves, and the optimum is smooth in the kernel (Chapelle, 2007).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array

# Gives the rows of the training kernel at the given indices.
KernelRows = Callable[[Array], Array]

_TOLERANCE = 1e-3
_MAX_STEPS = 100


@dataclass(frozen=True, eq=False)
class Solution:
    support: Array  # indices of the support vectors
    coefficients: Array  # alpha * y of each
    bias: float
    margins: Array  # the decision value of every row

    @property
    def objective(self) -> float:
        """The optimal value, primal and dual alike."""
        return float(np.abs(self.coefficients).sum() / 2)


def solve_svm(kernel_rows: KernelRows, signs: Array, costs: Array, start: Array | None = None) -> Solution:
    """Rows of cost 0 take no part but still get margins. `start` is a guess at the support vectors."""
    usable = costs > 0
    active = np.zeros(len(signs), bool)
    if start is not None:
        active[start] = usable[start]
    for sign in (1, -1):
        side = np.flatnonzero(usable & (signs == sign))
        if not active[side].any():
            active[side[:: len(side) // 48 + 1]] = True
    for step in range(_MAX_STEPS):
        support = np.flatnonzero(active)
        rows = kernel_rows(support)
        coefficients, bias = _fit_exactly(rows.take(support, axis=1), signs[support], costs[support])
        margins = coefficients.astype(rows.dtype) @ rows + bias
        slack = np.where(usable, 1 - signs * margins, -np.inf)
        entering = np.flatnonzero(~active & (slack > _TOLERANCE))
        leaving = support[coefficients * signs[support] < -_TOLERANCE]
        if not len(entering) and not len(leaving):
            break
        # Growing by the worst offenders keeps the systems small; ever smaller changes end any cycle.
        room = max(len(support) // 2, 64) if step < 20 else max(64 >> (step - 20) // 3, 1)
        active[entering[np.argsort(-slack[entering])[:room]]] = True
        active[leaving if step < 20 else leaving[np.argsort(slack[leaving])[:room]]] = False
    return Solution(support, coefficients, bias, margins)


def _fit_exactly(kernel: Array, signs: Array, costs: Array) -> tuple[Array, float]:
    """Solve `(K + 1 / cost) c + b = y` with `sum(c) = 0`."""
    system = kernel.astype(float)
    system.flat[:: len(system) + 1] += 1 / costs
    by_sign, by_one = np.linalg.solve(system.T, np.column_stack([signs, np.ones(len(signs))])).T
    bias = by_sign.sum() / by_one.sum()
    return by_sign - bias * by_one, float(bias)
