"""One SVM a class, each with its own kernel weights, trained on given base kernels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Array
from ..base.parallel import thread_map
from ..base.progress import Progress, quiet
from .combining import combine, geometric_mean, with_hadamard
from .least_squares import solve_least_squares
from .svm import KernelRows, Solution, rows_of, solve_svm
from .weights import Recipe, WeightProblem, learn_weights

_NEAR_MARGIN = 1.15  # rows inside this margin under equal weights are those that the weights are learnt on
_MAX_WEIGHT_ROWS = 1200
_MAX_GRADED_ROWS = 500
_BLOCK = 128


@dataclass(frozen=True, eq=False)
class Machine:
    """One class against the rest."""

    betas: Array  # (groups, kernels)
    support: Array
    coefficients: Array
    bias: float
    objectives: Array  # by iteration


@dataclass(frozen=True, eq=False)
class Task:
    base: Array  # (M, n, n)
    classes: Array  # of each row, from 0
    groups: Array
    balance: float  # 0 counts each row alike, 1 each side alike
    grades: Array | None = None  # targets for least squares, in place of two classes' signs

    @cached_property
    def targets(self) -> list[int]:
        """The classes that get a machine: two classes need only one."""
        return list(range(self.classes.max() + 1)) if self.classes.max() > 1 else [1]

    def sides(self, target: int, cost: float, used: Array) -> tuple[Array, Array]:
        """The sign and the cost of each row."""
        signs = np.where(self.classes == target, 1.0, -1.0)
        share = np.mean(signs[used] > 0)
        return signs, used * cost * (2 * np.maximum(np.where(signs > 0, share, 1 - share), 1e-9)) ** -self.balance


def train_machines(
    task: Task, recipe: Recipe, used: Array, progress: Progress = quiet, like: tuple[Machine, ...] = ()
) -> tuple[tuple[Machine, ...], Array]:
    """Train on the `used` rows, and give the (n, machines) margins of all. `like` lends its weights unchanged."""
    groups = task.groups if recipe.grouped else np.zeros_like(task.groups)
    equal = np.full((groups.max() + 1, len(task.base)), len(task.base) ** -0.5)
    if recipe.kernel >= 0:
        equal = np.eye(len(task.base))[[recipe.kernel]]
    learning = recipe.steps > 0 and len(task.base) > 1
    shared = None if learning and (like or task.grades is not None) else _equal_kernel(task.base, recipe)

    def train(target: int) -> tuple[Machine, Array]:
        signs, costs = task.sides(target, recipe.cost, used)
        model = like[task.targets.index(target)] if like else None
        betas, history = model.betas if model else equal, list[float]()
        if learning and task.grades is not None:
            problem = _sampled(task.base, task.grades, costs, groups, recipe, np.flatnonzero(used), _MAX_GRADED_ROWS)[0]
            betas, history, _ = learn_weights(replace(problem, solve=solve_least_squares), betas, None)
        rows = _weighted_rows(task.base, betas[groups], recipe) if shared is None else rows_of(shared)
        if task.grades is not None:
            solution = solve_least_squares(rows, task.grades, costs)
        else:
            solution = solve_svm(rows, signs, costs, model.support if model else None)
            if learning and not model:
                betas, history, solution = _reweigh(task.base, signs, costs, groups, recipe, betas, solution)
        objectives = np.array(history or [np.log(solution.objective)])
        betas = np.broadcast_to(betas, (task.groups.max() + 1, len(task.base))).copy()
        return Machine(betas, solution.support, solution.coefficients, solution.bias, objectives), solution.margins

    machines, margins = zip(*thread_map(train, task.targets, progress, "Learning kernel weights"), strict=True)
    return machines, np.column_stack(margins)


def held_out_margins(task: Task, recipe: Recipe, folds: Array, like: tuple[Machine, ...] = ()) -> Array:
    """Rows that can never be held out get the margins of a fit that saw them."""
    margins = np.empty((len(folds), len(task.targets)))
    for fold in np.unique(folds):
        used = (folds != fold) | (folds < 0)
        margins[folds == fold] = train_machines(task, recipe, used, like=like)[1][folds == fold]
    return margins


def _reweigh(
    base: Array, signs: Array, costs: Array, groups: Array, recipe: Recipe, betas: Array, solution: Solution
) -> tuple[Array, list[float], Solution]:
    """Learn the weights on the rows near the margin, then solve on all; again if that brought in other rows."""
    near = np.zeros(len(signs), bool)
    history: list[float] = []
    for _ in range(2):
        near |= (costs > 0) & (signs * solution.margins < _NEAR_MARGIN)
        if len(np.unique(signs[near])) < 2:
            break
        problem, rows = _sampled(base, signs, costs, groups, recipe, np.flatnonzero(near), _MAX_WEIGHT_ROWS)
        betas, values, local = learn_weights(problem, betas, np.flatnonzero(np.isin(rows, solution.support)))
        history += values
        if len(values) == 1 and len(history) == 1:
            break
        start = rows[local.support] if len(rows) == near.sum() else solution.support
        solution = solve_svm(_weighted_rows(base, betas[groups], recipe), signs, costs, start)
        if len(rows) < near.sum() or solution.objective < 1.02 * local.objective:
            break
    return betas, history, solution


def _sampled(
    base: Array, targets: Array, costs: Array, groups: Array, recipe: Recipe, rows: Array, most: int
) -> tuple[WeightProblem, Array]:
    """The problem on these rows, or on an even sample of each side if they are more than a few weights need."""
    shares = np.bincount(groups[costs > 0], minlength=groups.max() + 1) / np.count_nonzero(costs)
    if len(rows) > most:
        sides = rows[targets[rows] > 0], rows[targets[rows] <= 0]
        rows = np.concatenate([side[:: 2 * len(side) // most + 1] for side in sides])
    part = np.stack([kernel.take(rows, axis=0).take(rows, axis=1) for kernel in base], dtype=np.float32)
    return WeightProblem(part, targets[rows], costs[rows], groups[rows], shares, recipe), rows


def _equal_kernel(base: Array, recipe: Recipe) -> Array:
    """The kernel that every class starts from."""
    if recipe.kernel >= 0:
        return base[recipe.kernel].astype(np.float32, copy=False)
    kernel = np.empty(base.shape[1:], np.float32)
    for start in range(0, len(kernel), _BLOCK):
        part = base[:, start : start + _BLOCK]
        mean = geometric_mean(part) if recipe.product else part.mean(0, dtype=np.float32)
        kernel[start : start + _BLOCK] = with_hadamard(mean, recipe.hadamard)
    return kernel


def _weighted_rows(base: Array, betas: Array, recipe: Recipe) -> KernelRows:
    """Rows of the combined kernel, each made when first asked for: most are never needed."""
    made, places = np.empty(base.shape[1:], np.float32), np.full(base.shape[1], -1)  # untouched pages cost no memory

    def kernel_rows(rows: Array) -> tuple[Array, Array]:
        new, filled = rows[places[rows] < 0], places.max() + 1
        places[new] = filled + np.arange(len(new))
        for start in range(0, len(new), _BLOCK):
            block = new[start : start + _BLOCK]
            part = base.take(block, axis=1).astype(np.float32, copy=False)
            made[places[block]] = combine(part, betas[block], betas, recipe.hadamard)
        return made[: filled + len(new)], places[rows]

    return kernel_rows
