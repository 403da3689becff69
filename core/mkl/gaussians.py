"""One Gaussian kernel a descriptor, as wide as its data are spread."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled
from ..base.parallel import thread_map

_BLOCK = 1024
_LONG = 32
_FULL_PRECISION_BYTES = 600 << 20  # larger kernel matrices are held in half precision


@dataclass(frozen=True, eq=False)
class Gaussian:
    """`exp(-|x - y|^2 / spread)` against stored rows."""

    vectors: Array
    mean: Array  # subtracted first, so that a large offset costs no precision
    scale: float  # 1 / sqrt(spread)
    squares: Array  # the squared length of each standardised row
    step: float = 1.0  # what a unit of `vectors` stands for, once they are packed

    def standardised(self, vectors: Array) -> Array:
        centred = vectors - self.mean
        centred *= self.scale
        return centred

    def against(self, vectors: Array) -> Array:
        """The (n, rows) kernel of new vectors, in double precision only if they are."""
        points = self.standardised(vectors)
        products = np.empty((len(points), len(self.vectors)), points.dtype)
        if self.vectors.dtype == np.int8:
            _byte_products(np.ascontiguousarray(points * self.step), np.ascontiguousarray(self.vectors), products)
        else:
            for at in range(0, len(self.vectors), _BLOCK):
                products[:, at : at + _BLOCK] = (
                    points @ self.vectors[at : at + _BLOCK].astype(points.dtype, copy=False).T
                )
        return _exponential(products, np.einsum("ij,ij->i", points, points), self.squares)

    def fill(self, out: Array) -> None:
        """Write the kernel among the stored rows, a block at a time."""
        for top in range(0, len(out), _BLOCK):
            rows = slice(top, top + _BLOCK)
            first = self.vectors[rows].astype(np.float32, copy=False)
            for left in range(0, top + 1, _BLOCK):
                columns = slice(left, left + _BLOCK)
                second = first if left == top else self.vectors[columns].astype(np.float32, copy=False)
                out[rows, columns] = block = _exponential(first @ second.T, self.squares[rows], self.squares[columns])
                if left != top:
                    out[columns, rows] = block.T

    def take(self, rows: Array) -> Self:
        return replace(self, vectors=self.vectors[rows], squares=self.squares[rows])

    def packed(self) -> Self:
        """With a byte for each stored number, for `against` only. Short vectors stay: their errors would not cancel."""
        if self.vectors.shape[1] < _LONG:
            return self
        step = float(abs(self.vectors).max(initial=0)) / 127 or 1.0
        return replace(self, vectors=np.rint(self.vectors / step).astype(np.int8), step=step)


def fit_gaussian(vectors: Array, width: float, training: Array | None = None) -> Gaussian:
    """The width is set from the `training` rows, or all. Vectors are stored as float32, unless they are float16."""
    blocks = [slice(start, start + _BLOCK) for start in range(0, len(vectors), _BLOCK)]
    known = vectors if training is None else vectors[training]
    mean = known.mean(0, dtype=float).astype(np.result_type(vectors, np.float32))
    # The mean squared distance between rows is twice their variance.
    spread = 2 * width * sum(float(np.vdot(part, part)) for part in (known[b] - mean for b in blocks)) / len(known)
    stored = np.empty(vectors.shape, np.float16 if vectors.dtype == np.float16 else np.float32)
    gaussian = Gaussian(stored, mean, spread**-0.5 if spread > 1e-30 else 0.0, np.empty(len(vectors), np.float32))
    for block in blocks:
        stored[block] = gaussian.standardised(vectors[block])
        points = stored[block].astype(np.float32, copy=False)
        gaussian.squares[block] = np.einsum("ij,ij->i", points, points)
    return gaussian


def training_kernels(gaussians: list[Gaussian]) -> Array:
    """The (M, n, n) base kernels."""
    shape = len(gaussians), len(gaussians[0].vectors), len(gaussians[0].vectors)
    base = np.empty(shape, np.float32 if 4 * np.prod(shape) <= _FULL_PRECISION_BYTES else np.float16)
    thread_map(lambda index: gaussians[index].fill(base[index]), range(len(base)))
    return base


@compiled(fastmath=True)
def _byte_products(points: Array, stored: Array, products: Array) -> None:
    """`points @ stored.T`. For a few points, turning every byte into a float first would take most of the time."""
    last, end = len(points) - 1, len(stored) - 1
    for i in range(0, len(points), 4):
        j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        for row in range(0, len(stored), 2):
            other = min(row + 1, end)
            a = b = c = d = e = f = g = h = np.float32(0)
            for at in range(stored.shape[1]):
                x, y = np.float32(stored[row, at]), np.float32(stored[other, at])
                p, q, r, s = points[i, at], points[j, at], points[k, at], points[m, at]
                a, b, c, d = a + p * x, b + q * x, c + r * x, d + s * x
                e, f, g, h = e + p * y, f + q * y, g + r * y, h + s * y
            products[i, row], products[j, row], products[k, row], products[m, row] = a, b, c, d
            products[i, other], products[j, other], products[k, other], products[m, other] = e, f, g, h


def _exponential(products: Array, row_squares: Array, column_squares: Array) -> Array:
    products *= 2
    products -= row_squares[:, None]
    products -= column_squares
    return np.exp(products.clip(-60, 0, out=products), out=products)
