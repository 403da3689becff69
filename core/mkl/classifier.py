"""A multiple-kernel classifier of items described by several descriptors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from ..base.parallel import one_blas_thread
from ..base.progress import Progress, quiet, within
from .gaussians import Gaussian, fit_gaussian, training_kernels
from .settings import MklSettings
from .solver import MklModel, Solver
from .validation import PlattScaling

Features = Mapping[str, Array]  # (n, d) vectors by descriptor

MAX_ROWS = 20_000
_BLOCK = 512


@dataclass(frozen=True, eq=False)
class Classifier:
    """With two classes, margins are one number a row, positive for the second; with more, a column a class."""

    classes: Array  # sorted
    kernels: dict[str, Gaussian]  # holding only the kept rows
    model: MklModel
    calibration: PlattScaling
    held_out: Array  # the margins of the training rows, each from SVMs that never saw its photo
    groups: Array  # of the training rows
    kept: Array  # the training rows that the model needs

    @property
    def weights(self) -> Array:
        """(machines, groups, kernels); each group's sum to 1."""
        return np.stack([machine.betas**2 for machine in self.model.machines])

    def base_kernels(self, features: Features) -> Array:
        """(M, n, kept rows)."""
        for name, kernel in self.kernels.items():
            if name not in features or np.shape(features[name])[1:] != kernel.mean.shape:
                raise ShapewrightError(f"The classifier needs the feature {name!r}, {len(kernel.mean)} numbers a row.")
        return np.stack([kernel.against(features[name]) for name, kernel in self.kernels.items()])

    def decision(self, features: Features) -> Array:
        """The raw margins."""
        count = max(map(len, features.values()), default=0)
        blocks = [
            self.model.margins(self.base_kernels({name: rows[at : at + _BLOCK] for name, rows in features.items()}))
            for at in range(0, count, _BLOCK)
        ]
        return _public(np.concatenate([np.empty((0, len(self.model.machines))), *blocks]))

    def calibrated(self, margins: Array) -> Array:
        """The (n, classes) probabilities for margins from `decision` or `held_out`."""
        return self.calibration.probabilities(margins.reshape(-1, len(self.model.machines)))

    def probabilities(self, features: Features) -> Array:
        return self.calibrated(self.decision(features))

    def predict(self, features: Features) -> Array:
        return self.classes[self.probabilities(features).argmax(1)]


@one_blas_thread()
def fit_classifier(
    features: Features,
    labels: Sequence[object] | Array,
    settings: MklSettings = MklSettings(),  # noqa: B008
    *,
    photos: Sequence[object] | Array | None = None,
    grades: Array | None = None,
    rng: np.random.Generator,
    progress: Progress = quiet,
) -> Classifier:
    """Rows with equal `photos` are never split between training and validation.

    With two classes, `grades` from -1 to 1, positive for the second, are fitted by least squares instead.
    """
    names, classes = number_classes(labels)
    check_features(features, len(classes))
    if grades is not None:
        grades = np.asarray(grades, float)
        if len(names) != 2 or grades.shape != classes.shape or not np.isfinite(grades).all():
            raise ShapewrightError("Grades need two classes, and one finite number for each example.")
    sources = np.arange(len(classes)) if photos is None else np.asarray(photos)
    progress("Computing kernels", 0)
    gaussians = {name: fit_gaussian(np.asarray(rows), settings.kernel_width) for name, rows in features.items()}
    solver = Solver(training_kernels(list(gaussians.values())), classes, sources, settings, rng, grades)
    model = solver.fit(within(progress, 0.1, 0.85))
    progress("Calibrating", 0.85)
    calibration, held_out = solver.calibrate(model)
    del solver  # and its kernel matrices, before the kept rows are copied
    pruned, rows = model.pruned()
    kernels = {name: gaussians.pop(name).take(rows) for name in features}
    progress("Calibrating", 1)
    return Classifier(names, kernels, pruned, calibration, _public(held_out), model.groups, rows)


def number_classes(labels: Sequence[object] | Array) -> tuple[Array, Array]:
    """The sorted classes, and each row's place among them."""
    names, classes = np.unique(np.asarray(labels), return_inverse=True)
    if len(names) < 2:
        raise ShapewrightError("A classifier needs more than one class. Add examples of another, such as 'background'.")
    if len(classes) > MAX_ROWS:
        raise ShapewrightError(f"A classifier learns from at most {MAX_ROWS:,} examples, not {len(classes):,}.")
    return names.astype(str) if names.dtype == object else names, classes


def check_features(features: Features, count: int) -> None:
    if not features:
        raise ShapewrightError("A classifier needs at least one descriptor. Switch one on, or add your own features.")
    for name, rows in features.items():
        if np.ndim(rows) != 2 or len(rows) != count or not np.size(rows):
            raise ShapewrightError(f"Feature {name!r} needs one row of numbers for each of the {count} examples.")
        if not np.isfinite(rows).all():
            raise ShapewrightError(f"Feature {name!r} has missing or infinite values.")


def _public(margins: Array) -> Array:
    return margins[:, 0] if margins.shape[1] == 1 else margins
