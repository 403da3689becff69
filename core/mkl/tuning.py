"""The choice among a method's variants, by cross-validation with the weights learnt anew in every fold."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Array
from ..base.progress import Progress
from .machines import Task, held_out_margins
from .settings import MklSettings
from .validation import calibrate, split_by_photo
from .weights import Recipe

_MAX_ROWS = 2000


def candidates(settings: MklSettings, kernels: int, groups: int) -> list[Recipe]:
    """The plainest comes first."""
    plain = Recipe(settings.cost, product=settings.method == "product")
    if settings.method == "single":
        return [replace(plain, kernel=kernel) for kernel in range(kernels)]
    if settings.method in ("average", "product"):
        return [plain]
    hadamard = settings.hadamard if settings.method == "e2lsh-mkl" else 0.0
    given = replace(plain, steps=settings.steps, shrinkage=settings.shrinkage, grouped=groups > 1, hadamard=hadamard)
    if not settings.tune or kernels == 1:
        return [given]
    shared, freer = replace(given, grouped=False), replace(given, shrinkage=settings.shrinkage / 4)
    return list(dict.fromkeys([replace(shared, hadamard=0.0), shared, given, freer]))


def best_recipe(
    task: Task, photos: Array, settings: MklSettings, rng: np.random.Generator, progress: Progress
) -> Recipe:
    """The variant of least held-out log loss. Any but the plainest must win by more than a standard error."""
    recipes = candidates(settings, len(task.base), task.groups.max() + 1)
    if len(recipes) == 1:
        return recipes[0]
    if len(photos) > _MAX_ROWS:
        parts = split_by_photo(task.classes, photos, -(-len(photos) // _MAX_ROWS), rng)
        rows = np.union1d(np.flatnonzero(parts <= 0), np.unique(task.classes, return_index=True)[1])
        base = np.stack([kernel[np.ix_(rows, rows)] for kernel in task.base], dtype=np.float32)
        grades = None if task.grades is None else task.grades[rows]
        task, photos = Task(base, task.classes[rows], task.groups[rows], task.balance, grades), photos[rows]
    folds, losses = split_by_photo(task.classes, photos, settings.folds, rng), []
    truth = task.classes[folds >= 0]
    if not len(truth):
        return recipes[0]
    for done, recipe in enumerate(recipes):
        progress("Tuning by cross-validation", done / len(recipes))
        margins = held_out_margins(task, recipe, folds)[folds >= 0]
        chances = calibrate(margins, truth)[0].probabilities(margins)
        losses.append(-np.log(chances[np.arange(len(truth)), truth] + 1e-12))
    best = int(np.mean(losses, axis=1).argmin())
    gains = losses[0] - losses[best]
    return recipes[best if settings.method == "single" or gains.mean() > gains.std() / len(gains) ** 0.5 else 0]
