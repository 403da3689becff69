"""The paper's three claims (fewer modes, faster, smaller) measured on the shapes at hand."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array, spaced
from ..base.parallel import one_blas_thread
from ..base.progress import Progress, quiet
from ..geometry.procrustes import align_all, distance
from .components import fit_linear
from .models import ShapeModel, as_rows
from .modes import Modes, as_shapes, fit_modes
from .sample import require_variation
from .settings import ModeSettings
from .tuning import folds

_LEAVE_ONE_OUT = 12  # up to this many shapes
_ONE_SPLIT = 1000  # Above this many shapes, one held-out fifth is as accurate as five folds.
_GOAL = 0.1  # of the mean shape's error
_CLOSE = 1.05  # Errors within this ratio are a tie.
_CLEAR_GAIN = 0.85
_DEFAULTS = ModeSettings()


@dataclass(frozen=True, eq=False)
class Record:
    """How one model does."""

    variance_share: Array  # of each mode, in the model's own space
    heldout_error: Array  # mean Procrustes distance, by mode count from 1
    modes_needed: int  # to reach the scoreboard's goal
    specificity: float  # mean distance from a random shape of that many modes to the nearest training shape
    fit_seconds: float
    projection_seconds: float  # for one shape, to its scores and back
    bytes_stored: int


@dataclass(frozen=True, eq=False)
class Scoreboard:
    pca: Record
    kpca: Record
    mean_error: float  # the held-out error with no modes at all
    goal: float  # a tenth of that, or the lowest error that both models reach
    method: str

    def __repr__(self) -> str:
        return f"<Scoreboard: {self.verdict}>"

    def by_name(self) -> dict[str, Record]:
        return {"PCA": self.pca, "KPCA": self.kpca}

    @property
    def winner(self) -> str:
        """`kpca`, `pca` or `tie`."""
        ratios = self._ratios
        if ratios.min() < _CLEAR_GAIN and np.log(ratios).mean() < -np.log(_CLOSE):
            return "kpca"
        return "pca" if np.log(ratios).mean() > np.log(_CLOSE) else "tie"

    @property
    def verdict(self) -> str:
        return f"{self.headline}: {self.reason}."

    @property
    def headline(self) -> str:
        if self.winner != "tie":
            return f"{'Kernel PCA' if self.winner == 'kpca' else 'PCA'} wins here"
        return "Neither wins throughout" if self._ratios.min() < _CLEAR_GAIN else "PCA is enough here"

    @property
    def reason(self) -> str:
        """The figures behind the headline, as a clause. A clear gain is always told, whoever wins."""
        ratios = self._ratios
        best, worst = (f"{at + 1} mode{'s' * (at > 0)}" for at in (int(ratios.argmin()), int(ratios.argmax())))
        if self.winner == "kpca":
            matching = np.flatnonzero(self.pca.heldout_error <= _CLOSE * self.kpca.heldout_error[ratios.argmin()])
            needs = str(matching[0] + 1) if len(matching) else f"more than {len(self.pca.heldout_error)}"
            share = f"{ratios.min():.0%} of PCA's"
            return f"with {best} its error on unseen shapes is {share}. PCA needs {needs} modes to match it"
        error = "kernel PCA's error on unseen shapes is"
        if ratios.min() < _CLEAR_GAIN:
            side = "above" if ratios.max() > 1 else "below"
            other = f"{abs(ratios.max() - 1):.0%} {side} it with {worst}" if abs(ratios.max() - 1) >= 0.005 else ""
            return f"{error} {1 - ratios.min():.0%} below PCA's with {best}, but {other or f'the same with {worst}'}"
        if self.winner == "pca":
            return f"{error} up to {ratios.max() - 1:.0%} above PCA's"
        gain = f"at best {1 - ratios.min():.0%} below" if ratios.min() < 0.995 else "never below"
        return f"with as many modes, {error} {gain} PCA's"

    @property
    def _ratios(self) -> Array:
        both = min(len(self.pca.heldout_error), len(self.kpca.heldout_error))
        return (self.kpca.heldout_error[:both] + 1e-6) / (self.pca.heldout_error[:both] + 1e-6)


@one_blas_thread()
def compare(
    shapes: Array,
    settings: ModeSettings = _DEFAULTS,
    *,
    test: Array | None = None,
    seed: int = 0,
    progress: Progress = quiet,
) -> tuple[Modes, Scoreboard]:
    """The models of all (n, p, 2) `shapes`, and how they do on `test` or else under cross-validation.

    Every fold aligns its shapes and chooses its sigma and pre-image afresh, so nothing held out informs a fit.

    Args:
        shapes: Points that correspond by number, such as the `points` of `prepare_shapes`.
        settings: The kernel, the pre-image and the number of modes.
        test: Further (m, p, 2) shapes on which to measure the error, in place of cross-validation.
        seed: Seed of the folds and of every other random choice.
        progress: Called with the name of a step and the share of it that is done.

    Returns:
        Both models, and a scoreboard of their held-out errors with a verdict.
    """
    shapes = as_shapes(shapes)
    require_variation(shapes)
    started = time.perf_counter()
    modes = fit_modes(shapes, settings, rng=np.random.default_rng(seed))
    kernel_seconds = time.perf_counter() - started
    linear_seconds = _seconds(lambda: fit_linear(as_rows(align_all(shapes)[0]), settings.count))
    counts = modes.pca.count, modes.kpca.count
    modes.require_some()
    if test is None:
        errors, method = _cross_validate(shapes, settings, max(counts), seed, progress)
    else:
        errors, method = _errors(modes, as_shapes(test), max(counts)), f"{len(test)} test shapes"
    mean_error, *_ = errors[0].mean(axis=1)
    curves = [errors[side, 1 : count + 1].mean(axis=1) for side, count in enumerate(counts)]
    goal = max(_GOAL * mean_error, *(_CLOSE * curve.min() for curve in curves))
    pca = _record(modes.pca, curves[0], goal, linear_seconds, seed)
    kpca = _record(modes.kpca, curves[1], goal, kernel_seconds, seed)
    return modes, Scoreboard(pca, kpca, float(mean_error), float(goal), method)


def _cross_validate(
    shapes: Array, settings: ModeSettings, most: int, seed: int, progress: Progress
) -> tuple[Array, str]:
    rng, n = np.random.default_rng(seed), len(shapes)
    shuffled = shapes[rng.permutation(n)]
    parts = list(folds(n, n if n <= _LEAVE_ONE_OUT else 5))[: 1 if n > _ONE_SPLIT else None]
    errors = []
    for number, held in enumerate(parts):
        progress("Testing on held-out shapes", number / len(parts))
        errors.append(_errors(fit_modes(shuffled[~held], settings, rng=rng), spaced(shuffled[held], 1000), most))
    progress("Testing on held-out shapes", 1)
    method = f"{len(parts)}-fold cross-validation" if len(parts) > 1 else f"{errors[0].shape[2]} held-out shapes"
    return np.concatenate(errors, axis=2), method


def _errors(modes: Modes, shapes: Array, most: int) -> Array:
    """By model, mode count from 0, and shape."""
    errors = []
    for model in modes.pca, modes.kpca:
        scores = model.scores(shapes)
        errors.append([distance(model.shapes(scores[:, :count]), shapes) for count in range(most + 1)])
    return np.array(errors)


def _record(model: ShapeModel, errors: Array, goal: float, fit_seconds: float, seed: int) -> Record:
    needed = int(np.argmax(errors <= goal)) + 1
    # Each mode is drawn on its own from the training scores, which assumes no distribution for either model.
    picks = np.random.default_rng(seed).integers(len(model.examples), size=(300, needed))
    drawn = model.shapes(model.example_scores[picks, np.arange(needed)])
    seconds = min(_seconds(lambda: model.reconstruct(model.examples[0], needed)) for _ in range(5))
    specificity = float(model.novelty(drawn).mean())
    return Record(model.variance_share, errors, needed, specificity, fit_seconds, seconds, model.bytes_needed(needed))


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
