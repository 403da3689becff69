"""Every method of the family on given base kernels: grouped, tuned, trained and calibrated inside the training rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..base.arrays import Array
from ..base.progress import Progress, quiet, within
from .centring import Centring, centre_in_place
from .combining import combine, geometric_mean
from .gating import GroupGate, fit_gate
from .least_squares import leave_photo_out
from .machines import Machine, Task, held_out_margins, train_machines
from .settings import MklSettings
from .tuning import best_recipe
from .validation import PlattScaling, calibrate, split_by_photo
from .weights import Recipe


@dataclass(frozen=True, eq=False)
class MklModel:
    """Its methods take (M, n, rows) base kernels between new items and the rows that it refers to."""

    recipe: Recipe
    centring: Centring | None  # the product of kernels needs them as they are
    gate: GroupGate | None
    groups: Array  # of each row
    machines: tuple[Machine, ...]  # one a class, or one for the second of two

    def prepared(self, base: Array) -> tuple[Array, Array]:
        """The kernels as the machines saw them in training, and each item's group."""
        groups = np.zeros(base.shape[1], np.intp)
        if not self.centring:
            return base, groups
        base = self.centring(base)
        return base, self.gate.assign(base.take(self.centring.landmarks, axis=2)) if self.gate else groups

    def combined(self, prepared: Array, betas: Array, groups: Array, row_groups: Array) -> Array:
        if self.recipe.product:
            return geometric_mean(prepared)
        return combine(prepared, betas[groups], betas[row_groups], self.recipe.hadamard)

    def margins(self, base: Array) -> Array:
        """Equation 3: (n, machines)."""
        (base, groups), columns = self.prepared(base), []
        for machine in self.machines:
            part = base.take(machine.support, axis=2)
            kernel = self.combined(part, machine.betas, groups, self.groups[machine.support])
            columns.append(kernel @ machine.coefficients + machine.bias)
        return np.column_stack(columns)

    def contributions(self, base: Array) -> Array:
        """(n, machines, M): each kernel's part of each margin. With the bias they sum to the margin.

        A product of two kernels is shared equally between them, and the product of all among all.
        """
        (base, groups), parts, hadamard = self.prepared(base), [], self.recipe.hadamard
        for machine in self.machines:
            terms = base.take(machine.support, axis=2)
            if self.recipe.product:
                terms = np.broadcast_to(geometric_mean(terms) / len(terms), terms.shape)
            else:
                left, right = machine.betas[groups].T, machine.betas[self.groups[machine.support]].T
                terms = terms * left[:, :, None] * right[:, None]
                terms *= (1 + hadamard * terms.sum(0)) / (1 + hadamard)
            parts.append((terms @ machine.coefficients).T)
        return np.stack(parts, axis=1)

    def pruned(self) -> tuple[Self, Array]:
        """A model that refers only to the rows that it needs, and those rows."""
        centring = self.centring
        needed = [machine.support for machine in self.machines] + ([centring.landmarks] if centring else [])
        rows = np.unique(np.concatenate(needed))
        if centring:
            centring = Centring(rows.searchsorted(centring.landmarks), centring.offsets[:, rows], centring.scales)
        machines = tuple(replace(machine, support=rows.searchsorted(machine.support)) for machine in self.machines)
        return replace(self, centring=centring, groups=self.groups[rows], machines=machines), rows


class Solver:
    """Takes (M, n, n) base kernels, which it overwrites, classes numbered from 0, and the photo of each row."""

    def __init__(
        self,
        base: Array,
        classes: Array,
        photos: Array,
        settings: MklSettings,
        rng: np.random.Generator,
        grades: Array | None = None,
    ) -> None:
        # Streams of their own, so that every method is tuned on the same folds.
        self._settings, self._photos, (grouping, self._splitting) = settings, photos, rng.spawn(2)
        self._centring = None if settings.method == "product" else centre_in_place(base, grouping)
        self._gate, groups = None, np.zeros(len(classes), np.intp)
        if self._centring and settings.grouped:
            self._gate, groups = fit_gate(base, self._centring.landmarks, settings, grouping)
        self._task = Task(base, classes, groups, settings.balance, grades)

    def fit(self, progress: Progress = quiet) -> MklModel:
        task = self._task
        recipe = best_recipe(task, self._photos, self._settings, self._splitting, within(progress, 0, 0.7))
        machines, _ = train_machines(task, recipe, np.ones(len(task.classes), bool), within(progress, 0.7, 1))
        return MklModel(recipe, self._centring, self._gate, task.groups, machines)

    def calibrate(self, model: MklModel) -> tuple[PlattScaling, Array]:
        """The calibration, and each row's margins from SVMs that never saw its photo. The weights stay as learnt."""
        task, classes = self._task, self._task.classes
        if task.grades is not None:
            kernel = model.combined(task.base, model.machines[0].betas, task.groups, task.groups)
            costs = task.sides(1, model.recipe.cost, np.ones(len(classes), bool))[1]
            margins = leave_photo_out(kernel, task.grades, costs, self._photos)[:, None]
            return calibrate(margins, classes)[0], margins
        folds = split_by_photo(classes, self._photos, self._settings.folds, self._splitting)
        margins = held_out_margins(task, model.recipe, folds, model.machines)
        return calibrate(margins[folds >= 0], classes[folds >= 0])[0], margins
