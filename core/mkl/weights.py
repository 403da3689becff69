"""Kernel weights for one class against the rest: SVM solves alternate with projected gradient steps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from .combining import linear_part, objective_gradient, with_hadamard
from .svm import KernelRows, Solution, rows_of, solve_svm


@dataclass(frozen=True)
class Recipe:
    """One member of the family of methods."""

    cost: float
    kernel: int = -1  # use only this base kernel
    product: bool = False
    steps: int = 0  # of weight learning; with none the weights stay equal
    shrinkage: float = 0.0  # pulls the weights towards equal ones
    grouped: bool = False
    hadamard: float = 0.0


@dataclass(frozen=True, eq=False)
class WeightProblem:
    """Minimise the log of the SVM's optimal value, plus the shrinkage penalty, over the (G, M) betas."""

    base: Array  # (M, n, n)
    targets: Array
    costs: Array
    groups: Array
    shares: Array  # of all training rows in each group
    recipe: Recipe
    solve: Callable[[KernelRows, Array, Array, Array | None], Solution] = solve_svm

    def evaluate(self, betas: Array, start: Array | None = None) -> tuple[float, Array, Solution]:
        """The objective, its gradient and the SVM behind them."""
        own, recipe = betas[self.groups], self.recipe
        linear = linear_part(self.base, own, own)
        solution = self.solve(rows_of(with_hadamard(linear, recipe.hadamard)), self.targets, self.costs, start)
        coefficients = np.zeros(len(own))
        coefficients[solution.support] = solution.coefficients
        gradient = np.zeros_like(betas)
        np.add.at(gradient, self.groups, objective_gradient(self.base, own, linear, recipe.hadamard, coefficients))
        drift = betas - betas.shape[1] ** -0.5
        pull = recipe.shrinkage * self.shares[:, None] * drift
        value = np.log(solution.objective) + (pull * drift).sum() / 2
        return float(value), gradient / solution.objective + pull, solution


def learn_weights(problem: WeightProblem, betas: Array, start: Array | None) -> tuple[Array, list[float], Solution]:
    """The betas, the objective at the start and after each accepted step, and the last SVM."""
    value, gradient, solution = problem.evaluate(betas, start)
    history, scale = [value], np.maximum(problem.shares, 1e-9)[:, None]
    rate = 1 / (0.5 + problem.recipe.shrinkage)
    slope = _along_sphere(gradient, betas)
    for _ in range(problem.recipe.steps):
        trial = _project(betas - rate * slope / scale)
        move = trial - betas
        if -(slope * move).sum() < 3e-4:
            break
        trial_value, gradient, trial_solution = problem.evaluate(trial, solution.support)
        if trial_value >= value:
            rate /= 3
            continue
        trial_slope = _along_sphere(gradient, trial)
        # Barzilai and Borwein's step: the inverse of the curvature just seen.
        curvature = (move * (trial_slope - slope)).sum() / (scale * move**2).sum()
        rate = 1 / max(curvature, 0.25 / rate)
        betas, value, slope, solution = trial, trial_value, trial_slope, trial_solution
        history.append(value)
    return betas, history, solution


def _along_sphere(gradient: Array, betas: Array) -> Array:
    return gradient - betas * (gradient * betas).sum(1, keepdims=True)


def _project(betas: Array) -> Array:
    """Onto non-negative rows of unit length. A weight of exactly 0 would have no gradient to come back by."""
    betas = np.maximum(betas, 1e-3)
    return betas / np.linalg.norm(betas, axis=1, keepdims=True)
