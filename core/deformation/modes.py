"""The deformation stage: PCA and kernel PCA of the same aligned shapes."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array, spaced
from ..base.errors import ShapewrightError
from ..base.progress import Progress, quiet
from ..geometry.procrustes import align_all
from ..grouping.space import squared_distances
from .components import fit_kernel, fit_linear, sample_anchors
from .models import KernelModel, LinearModel, ShapeModel, as_rows
from .settings import ModeSettings
from .tuning import choose

_DEFAULTS = ModeSettings()
_MOST_CURVED = 3  # up to this many kernel modes are tried in place of PCA's number; each try costs a pre-image


@dataclass(frozen=True, eq=False)
class Modes:
    pca: LinearModel
    kpca: KernelModel

    def by_name(self) -> dict[str, ShapeModel]:
        return {"PCA": self.pca, "KPCA": self.kpca}

    def require_some(self) -> None:
        if not self.pca.count or not self.kpca.count:
            raise ShapewrightError("The shapes differ too little for this kernel to tell them apart. Narrow its width.")


def fit_modes(
    shapes: Array,
    settings: ModeSettings = _DEFAULTS,
    *,
    rng: np.random.Generator | None = None,
    progress: Progress = quiet,
) -> Modes:
    """Both models of (n, p, 2) shapes whose points correspond. Shapes that do not differ give no modes."""
    shapes = np.asarray(shapes, float)
    if shapes.ndim != 3 or shapes.shape[2] != 2 or not shapes.size or not np.isfinite(shapes).all():
        raise ShapewrightError("Modes need an array of shapes by points by (x, y), with no missing values.")
    rng = rng or np.random.default_rng(0)
    aligned, mean = align_all(shapes)
    rows = as_rows(aligned)
    linear = fit_linear(rows, settings.count)
    progress("Choosing the kernel", 0.1)
    # A flat shape has no height to measure the paper's sigma by.
    kernel, preimage = choose(rows, max(np.ptp(mean[:, 1]), 0.01), settings, rng)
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


def _unexplained(model: KernelModel, count: int) -> float:
    rebuilt = model.shapes(spaced(model.example_scores, 200)[:, :count])
    return float(np.square(rebuilt - spaced(model.examples, 200)).sum() / len(rebuilt))


def _reach(rows: Array, variance: float) -> float:
    """The median gap between neighbours, kept from vanishing where shapes are dense, repeated or alone."""
    if len(rows) < 2:
        return 0.05
    gaps = np.sqrt(np.partition(squared_distances(spaced(rows, 200), rows), 1, axis=1)[:, 1])
    return float(max(np.median(gaps), 0.15 * np.sqrt(variance), 1e-3))
