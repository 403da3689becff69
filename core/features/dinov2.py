"""DINOv2's tokens as features: of a whole photo for classification, and pooled over a crop for the verifier."""

import cv2
import numpy as np

from ..base.arrays import Array
from ..neural import dinov2
from .batch import Batch, shared

_SIDE = 224
CROP_PATCHES = 64


def dinov2_vector(pixels: Array) -> Array:
    """The class token and the mean patch token, each of unit length."""
    whole, patches = dinov2.tokens(cv2.resize(pixels, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)[None])
    return np.concatenate([part / np.linalg.norm(part) for part in (whole[0], patches[0].mean(axis=(0, 1)))])


def dinov2_grid(batch: Batch, cells: int) -> Array:
    """The mean patch token in each cell of a grid. It tells a tight box from a loose one, as the class token cannot."""
    patches = _patches(batch)
    down, across = (
        cv2.resize(np.eye(side, dtype=np.float32), (side, cells), interpolation=cv2.INTER_AREA)
        for side in patches.shape[1:3]
    )
    return across @ (down @ patches.reshape(*patches.shape[:2], -1)).reshape(len(patches), cells, *patches.shape[2:])


def dinov2_centre(batch: Batch) -> Array:
    """The mean token of all but the outermost patches, which show the surroundings."""
    patches = _patches(batch)
    rows, columns = (slice(1, -1) if side > 2 else slice(None) for side in patches.shape[1:3])
    return patches[:, rows, columns].mean(axis=(1, 2))


@shared
def _patches(batch: Batch) -> Array:
    height, width = batch.images[0].shape[:2]
    size = dinov2.grid_size(width / height, CROP_PATCHES) if height % dinov2.PATCH or width % dinov2.PATCH else None
    return dinov2.tokens(np.array([cv2.resize(pixels, size or (width, height)) for pixels in batch.images]))[1]
