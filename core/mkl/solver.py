"""Every method of the family on given base kernels: grouped, tuned, trained and calibrated inside the training rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..base.arrays import Array
from ..base.progress import Progress, quiet, within
from .gating import Gate, fit_gate
from .machines import Machine, Task, machine_kernel, train_machines
from .settings import MklSettings
from .validation import Calibration, calibrate, split_by_photo
from .weights import Recipe

_MAX_TUNING_ROWS = 2000


@dataclass(frozen=True, eq=False)
class KernelModel:
    """Its methods take (M, n, rows) base kernels between new items and the rows that it refers to."""

    recipe: Recipe
    gate: Gate | None
    groups: Array  # of each row
    machines: tuple[Machine, ...]  # one a class, or one for the second of two

    def assign(self, base: Array) -> Array:
        return self.gate.assign(base) if self.gate else np.zeros(base.shape[1], np.intp)

    def margins(self, base: Array) -> Array:
        """Equation 3: (n, machines)."""
        groups, columns = self.assign(base), []
        for machine in self.machines:
            left, right = machine.betas[groups], machine.betas[self.groups[machine.support]]
            kernel = machine_kernel(base.take(machine.support, axis=2), self.recipe, left, right)
            columns.append(kernel @ machine.coefficients + machine.bias)
        return np.column_stack(columns)

    def pruned(self) -> tuple[Self, Array]:
        """A model that refers only to the rows that it needs, and those rows."""
        needed = [machine.support for machine in self.machines] + ([self.gate.landmarks] if self.gate else [])
        rows = np.unique(np.concatenate(needed))
        gate = replace(self.gate, landmarks=rows.searchsorted(self.gate.landmarks)) if self.gate else None
        machines = tuple(replace(machine, support=rows.searchsorted(machine.support)) for machine in self.machines)
        return replace(self, gate=gate, groups=self.groups[rows], machines=machines), rows


def fit_model(
    base: Array, classes: Array, photos: Array, settings: MklSettings, rng: np.random.Generator,
    progress: Progress = quiet,
) -> KernelModel:  # fmt: skip
    """Train on (M, n, n) kernels with unit diagonals and classes numbered from 0."""
    gate, groups = None, np.zeros(len(classes), np.intp)
    if settings.method in ("gs-mkl", "e2lsh-mkl"):
        gate, groups = fit_gate(base, settings, rng)
    task = Task(base, classes, groups, settings.balance)
    recipes = candidates(settings, len(base))
    recipe = _best(task, recipes, photos, settings.folds, rng, within(progress, 0, 0.7)) if recipes[1:] else recipes[0]
    machines, _ = train_machines(task, recipe, np.ones(len(classes), bool), within(progress, 0.7, 1))
    return KernelModel(recipe, gate, groups, machines)


def cross_calibrate(
    model: KernelModel, base: Array, classes: Array, photos: Array, settings: MklSettings, rng: np.random.Generator
) -> tuple[Calibration, Array]:
    """The calibration, and each row's margins from SVMs that never saw its photo. The kernel weights stay as learnt."""
    folds = split_by_photo(classes, photos, settings.folds, rng)
    margins = _held_out(Task(base, classes, model.groups, settings.balance), model.recipe, folds, model.machines)
    return calibrate(margins[folds >= 0], classes[folds >= 0])[0], margins


def candidates(settings: MklSettings, kernels: int) -> list[Recipe]:
    """What cross-validation chooses among; the first wins a tie."""
    plain = Recipe(settings.cost, product=settings.method == "product")
    if settings.method == "single":
        return [replace(plain, kernel=kernel) for kernel in range(kernels)]
    if settings.method in ("average", "product"):
        return [plain]
    hadamard = settings.hadamard if settings.method == "e2lsh-mkl" else 0.0
    learnt = replace(plain, steps=settings.steps, grouped=settings.method != "mkl", hadamard=hadamard)
    factors = (1, 8, 1 / 8) if settings.tune and kernels > 1 and settings.shrinkage else (1,)
    return [replace(learnt, shrinkage=settings.shrinkage * f, group_shrinkage=settings.shrinkage * f) for f in factors]


def _best(
    task: Task, recipes: list[Recipe], photos: Array, count: int, rng: np.random.Generator, progress: Progress
) -> Recipe:
    """The recipe of least held-out log loss, with the weights learnt anew in every fold."""
    if len(photos) > _MAX_TUNING_ROWS:
        parts = split_by_photo(task.classes, photos, -(-len(photos) // _MAX_TUNING_ROWS), rng)
        rows = np.union1d(np.flatnonzero(parts <= 0), np.unique(task.classes, return_index=True)[1])
        base = np.stack([kernel[np.ix_(rows, rows)] for kernel in task.base], dtype=np.float32)
        task, photos = Task(base, task.classes[rows], task.groups[rows], task.balance), photos[rows]
    folds, losses = split_by_photo(task.classes, photos, count, rng), []
    for done, recipe in enumerate(recipes):
        progress("Tuning by cross-validation", done / len(recipes))
        losses.append(calibrate(_held_out(task, recipe, folds)[folds >= 0], task.classes[folds >= 0])[1])
    return recipes[int(np.argmin(losses))]


def _held_out(task: Task, recipe: Recipe, folds: Array, like: tuple[Machine, ...] = ()) -> Array:
    """Rows that can never be held out get the margins of a fit that saw them."""
    margins = np.empty((len(folds), len(task.targets)))
    for fold in np.unique(folds):
        used = (folds != fold) | (folds < 0)
        margins[folds == fold] = train_machines(task, recipe, used, like=like)[1][folds == fold]
    return margins
