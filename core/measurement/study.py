"""Do the groups differ?"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.parallel import one_blas_thread, thread_map
from ..base.progress import Progress, quiet
from ..data.counts import counted
from ..statistics.anova import Anova, PairTest, anova, anova_by_column, indicators, means_by, pairwise_tests
from ..statistics.discriminant import Validation, cross_validate, discriminant
from .classifying import MOST_FOR_KERNELS, AppearanceScores, classify_by_appearance, deal_folds, shape_features
from .design import Advice, Design, plan_comparison
from .sizes import DIMENSIONS
from .table import Measurements

TRAITS = (*(name for name in DIMENSIONS if name != "angle"), "mean_intensity")
LEVEL = 0.05
_CHEATING = 0.1  # appearance that adds this much accuracy to shape's deserves a second look


@dataclass(frozen=True, eq=False)
class Trait:
    """One measure, compared between the groups."""

    means: Array  # of each group, every unit counting once
    test: Anova
    corrected_p: float  # for the number of measures tested


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    design: Design
    anova: Anova  # Procrustes ANOVA of shape by group
    pairs: tuple[PairTest, ...]
    means: Array  # (groups, p, 2) mean shapes, every unit counting once
    allometry: Anova | None  # shape on log centroid size; None without a scale
    traits: dict[str, Trait]
    shape: Validation | None  # discriminant analysis of shape alone; None if no unit can be held out
    appearance: AppearanceScores | None
    repeats: int  # of the cross-validation of shape
    notes: tuple[str, ...]

    @property
    def shape_accuracy(self) -> float | None:
        return self.shape.accuracy if self.shape else None

    def __repr__(self) -> str:
        return f"Comparison(by {self.design.by!r}, r2={self.anova.r2:.3f}, f={self.anova.f:.3g}, p={self.anova.p:.4f})"


@one_blas_thread()
def compare_groups(
    measured: Measurements, by: str, *, independent: str | None = None, seed: int = 0, progress: Progress = quiet
) -> Comparison:
    """Test whether groups differ in shape and in each measure, and how well they can be told apart.

    Args:
        measured: From `measure`.
        by: "folder", "label", or a column of the table of facts.
        independent: What is permuted and held out whole: "photo", "object" or a column. By default it is the photo,
            or the individual if the table has such a column.
    """
    design, settings = plan_comparison(measured, by, independent), measured.settings
    assert measured.space
    rows, groups, units = measured.space.rows[design.places], design.groups, design.units
    testing, measuring, sizing, pairing, dealing = np.random.default_rng(seed).spawn(5)
    tests: list[Callable[[], Any]] = [
        lambda: anova(rows, indicators(groups), units, settings.permutations, testing),
        lambda: _test_traits(measured, design, measuring),
        lambda: _test_allometry(measured, design, rows, sizing) if measured.scale.source else None,
        lambda: pairwise_tests(rows, groups, units, settings.permutations, pairing) if groups.max() > 1 else [],
    ]
    # Permuting seldom holds the GIL and classifying mostly does, so they share the cores well.
    with ThreadPoolExecutor(1) as pool:
        tested = pool.submit(thread_map, lambda test: test(), tests)
        folds = deal_folds(groups, units, settings.folds, dealing)
        shape, appearance = _classified(measured, design, folds, dealing, progress)
        progress("Permuting", 0.7)
        overall, traits, allometry, pairs = tested.result()
    if not overall:
        raise Advice(
            "The shapes in these groups are all alike, or too few are independent, so there is nothing to test."
        )
    pairs = pairs or [PairTest(0, 1, overall, overall.p)] * (len(design.names) == 2)
    notes = [*design.notes, *_about_units(design)]
    if not measured.scale.source:
        notes.append(
            "Sizes and allometry are not compared without a scale. Give one, or a scale of 1 if all the specimens "
            "are at one magnification."
        )
    if not shape:
        notes.append(f"There is no accuracy, as no {design.unit} can be held out. Add more of them.")
    if appearance and appearance.count < len(groups):
        notes.append(f"Appearance was classified on a random {MOST_FOR_KERNELS} objects, drawn evenly from the groups.")
    if (
        appearance
        and "colour" in appearance.alone
        and appearance.validation.accuracy > appearance.alone.get("shape", 0) + _CHEATING
    ):
        notes.append(
            "With appearance the groups are told apart better than by shape. That may be the lighting or the "
            "camera: check that the groups were photographed alike."
        )
    means = _group_means(rows, groups, units).reshape(len(design.names), -1, 2)
    return Comparison(
        design, overall, tuple(pairs), means, allometry, traits, shape, appearance, len(folds), tuple(notes)
    )


def _classified(
    measured: Measurements, design: Design, folds: Array, rng: np.random.Generator, progress: Progress
) -> tuple[Validation | None, AppearanceScores | None]:
    """By shape alone, and with appearance. Neither, unless units of every group can be held out."""
    if len(set(design.groups[folds[0] >= 0])) < len(design.names) or folds.max() < 1:
        return None, None
    progress("Cross-validating", 0)
    features = shape_features(measured, design)
    shape = cross_validate(discriminant(features, design.groups), design.groups, folds)
    if not measured.settings.appearance:
        return shape, None
    progress("Weighing kernels", 0.3)
    return shape, classify_by_appearance(measured, design, features, folds[0], rng)


def _test_allometry(measured: Measurements, design: Design, rows: Array, rng: np.random.Generator) -> Anova | None:
    """Within photos, whose objects differ in size; but between individuals, whose objects may be mere repeats."""
    sizes = measured.objects["centroid_size"][design.members]
    if not (known := sizes > 0).any():
        return None
    logs, units = np.log(sizes[known, None]), np.unique(design.units[known], return_inverse=True)[1]
    logs = logs if design.unit == "photo" else means_by(logs, units)[units]
    return anova(rows[known], logs, units, measured.settings.permutations, rng)


def _test_traits(measured: Measurements, design: Design, rng: np.random.Generator) -> dict[str, Trait]:
    """The measures that most objects have, in every group. Sizes need a scale."""
    values = {name: measured.objects[name][design.members] for name in TRAITS}
    names = [
        name
        for name, own in values.items()
        if (measured.scale.source or not DIMENSIONS.get(name))
        and np.isfinite(own).mean() > 0.5
        and np.bincount(design.groups, np.isfinite(own)).all()
    ]
    columns = np.array([values[name] for name in names]).reshape(-1, len(design.groups)).T
    tests = anova_by_column(columns, indicators(design.groups), design.units, measured.settings.permutations, rng)
    traits = {}
    for number, (test, corrected) in tests.items():
        known = np.isfinite(columns[:, number])
        means = _group_means(columns[known, number, None], design.groups[known], design.units[known])
        traits[names[number]] = Trait(means[:, 0], test, corrected)
    return traits


def _group_means(rows: Array, groups: Array, units: Array) -> Array:
    cells, numbers = np.unique(np.column_stack([groups, units]), axis=0, return_inverse=True)
    return means_by(means_by(rows, numbers.ravel()), cells[:, 0])


def _about_units(design: Design) -> list[str]:
    notes, unit = [], design.unit
    if design.blocked:
        notes.append(f"Where one {unit} holds several groups, its objects are compared and permuted within it.")
    elif design.nested:
        notes.append(
            f"Objects of one {unit} are not independent, so each {unit} counts once, by its mean, and is permuted and "
            f"held out whole: {counted(len(design.units), 'object')} make {design.units.max() + 1:,} observations."
        )
    if len(design.names) == 2 and not design.blocked:
        first, second = design.units_in(0), design.units_in(1)
        if first + second < 20 and (least := (1 + (first == second)) / comb(first + second, first)) > LEVEL / 5:
            notes.append(f"With {first} and {second} {unit}s, p cannot fall below {least:.2g}. More would sharpen it.")
    return notes
