"""Smoothing thin-plate splines (Bookstein 1989), in the basis of their principal warps."""

import numpy as np

from ..base.arrays import Array

_AFFINE_ENERGY = 0.02  # a little, so that a shape without evidence neither collapses nor drifts


class Spline:
    """The smooth displacements of one set of control points."""

    def __init__(self, points: Array, warps: int = 30) -> None:
        centred = points - points.mean(axis=0)
        unit = centred / max(np.sqrt((centred**2).sum(axis=1).mean()), 1e-12)
        squared = (unit[:, 0, None] - unit[:, 0]) ** 2 + (unit[:, 1, None] - unit[:, 1]) ** 2
        affine = np.linalg.qr(np.column_stack([np.ones(len(unit)), unit]))[0]
        kernel = squared * np.log(squared + 1e-300) / 2
        kernel -= affine @ (affine.T @ kernel)
        ease, bends = np.linalg.eigh(kernel - kernel @ affine @ affine.T)
        kept = np.flatnonzero(ease > 1e-9)[-warps:]
        self._basis = np.column_stack([affine, bends[:, kept]])
        # Scaled by the point count, so that stiffness means the same however finely a shape is sampled.
        self._energy = np.diag(
            np.concatenate([[1e-6], [_AFFINE_ENERGY] * (affine.shape[1] - 1), len(unit) / ease[kept]])
        )

    def fit(self, displacements: Array, weights: Array, stiffness: float) -> Array:
        """The displacements that minimise weighted squared error plus `stiffness` times bending energy."""
        weighted = self._basis.T * weights
        return self._basis @ np.linalg.solve(
            weighted @ self._basis + stiffness * self._energy, weighted @ displacements
        )
