"""Ridge regression's linear system, with a penalty that does not depend on the features' scale."""

import numpy as np
import scipy

from ..base.arrays import Array


def solve_ridge(products: Array, targets: Array, share: float, count: int) -> Array:
    """`products` are of `count` centred rows, either way round. The penalty is `share` of their mean squared length."""
    penalty = share * products.trace() / count + 1e-6
    return scipy.linalg.solve(products + penalty * np.eye(len(products)), targets, assume_a="pos")
