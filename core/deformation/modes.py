"""The deformation stage: PCA and kernel PCA of the same aligned shapes."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Array, spaced
from ..base.display import Drawn
from ..base.errors import ShapewrightError
from ..base.parallel import one_blas_thread
from ..base.progress import Progress, quiet
from ..geometry.procrustes import align_all
from ..grouping.space import squared_distances
from .components import fit_kernel, fit_linear, sample_anchors
from .models import KernelModel, LinearModel, ShapeModel, as_rows
from .settings import ModeSettings
from .tuning import choose

_DEFAULTS = ModeSettings()
_MOST_CURVED = 3  # Up to this many kernel modes are tried in place of PCA's number. Each try costs a pre-image.


@dataclass(frozen=True, eq=False)
class Modes(Drawn):
    """PCA and kernel PCA of the same shapes. Both are `ShapeModel`s, and they share one mean."""

    pca: LinearModel
    kpca: KernelModel

    def __repr__(self) -> str:
        return f"Modes(pca={self.pca!r}, kpca={self.kpca!r})"

    def by_name(self) -> dict[str, ShapeModel]:
        return {"PCA": self.pca, "KPCA": self.kpca}

    def require_some(self) -> None:
        if not self.pca.count or not self.kpca.count:
            raise ShapewrightError("The shapes differ too little for this kernel to tell them apart. Narrow its width.")


@one_blas_thread()
def fit_modes(
    shapes: Array,
    settings: ModeSettings = _DEFAULTS,
    *,
    rng: np.random.Generator | None = None,
    progress: Progress = quiet,
) -> Modes:
    """Aligns the shapes by generalised Procrustes analysis, and fits PCA and kernel PCA to them.

    Args:
        shapes: (n, p, 2) points that correspond by number, in any position, size and rotation.
        settings: The kernel, the pre-image and the number of modes.
        rng: Source of the folds that tune the kernel. By default it is seeded with 0.
        progress: Called with the name of a step and the share of it that is done.

    Returns:
        Both models, as `pca` and `kpca`. Shapes that do not differ give no modes.
    """
    shapes = as_shapes(shapes)
    rng = rng or np.random.default_rng(0)
    aligned, mean = align_all(shapes)
    rows = as_rows(aligned)
    linear = fit_linear(rows, settings.count)
    progress("Choosing the kernel", 0.1)
    # A flat shape has no height to measure the paper's sigma by.
    kernel, preimage = choose(rows, max(float(np.ptp(mean[:, 1])), 0.01), settings, rng)
    progress("Finding the modes", 0.5)
    components, scores = fit_kernel(rows, kernel, settings.count if len(linear.axes) else 0, sample_anchors(rows, rng))
    # Each kernel mode runs the same way as the linear mode of its number.
    both = min(len(linear.axes), scores.shape[1])
    signs = np.ones(scores.shape[1])
    signs[:both] = np.where((scores[:, :both] * linear.scores(rows)[:, :both]).sum(axis=0) < 0, -1, 1)
    kept = min(int(np.searchsorted(np.cumsum(linear.variances), settings.variance * linear.total)) + 1, both)
    examples = components.anchors.reshape(-1, *mean.shape)
    shared = mean, examples, _reach(components.anchors, linear.total), kept, settings.limit
    kpca = KernelModel(*shared, components.signed(signs), preimage)
    allowed = (1 - settings.variance) * linear.total
    fewer = (count for count in range(1, min(kept, _MOST_CURVED + 1)) if _unexplained(kpca, count) <= allowed)
    progress("Finding the modes", 1)
    return Modes(LinearModel(*shared, linear), replace(kpca, kept=next(fewer, kept)))


def as_shapes(given: ArrayLike) -> Array:
    """`given` as an (n, p, 2) array of finite numbers."""
    with suppress(TypeError, ValueError):
        shapes = np.asarray(given, float)
        if shapes.ndim == 3 and shapes.shape[2] == 2 and shapes.size and np.isfinite(shapes).all():
            return shapes
    raise ShapewrightError(
        "Modes need an array of shapes by points by (x, y), with no missing values. `prepare_shapes` makes one."
    )


def _unexplained(model: KernelModel, count: int) -> float:
    rebuilt = model.shapes(spaced(model.example_scores, 200)[:, :count])
    return float(np.square(rebuilt - spaced(model.examples, 200)).sum() / len(rebuilt))


def _reach(rows: Array, variance: float) -> float:
    """The median gap between neighbours, kept from vanishing where shapes are dense, repeated or alone."""
    if len(rows) < 2:
        return 0.05
    gaps = np.sqrt(np.partition(squared_distances(spaced(rows, 200), rows), 1, axis=1)[:, 1])
    return float(max(np.median(gaps), 0.15 * np.sqrt(variance), 1e-3))
