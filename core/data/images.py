"""Photo files decoded to upright 8-bit RGB."""

import cv2
import numpy as np
from PIL import Image, ImageOps

from ..base.arrays import Array
from .dataset import Photo


def load_photo(photo: Photo, max_side: int | None = None) -> Array:
    """The (height, width, 3) pixels, shrunk to `max_side` if larger."""
    with Image.open(photo.source) as image:
        if max_side:
            image.draft("RGB", (max_side, max_side))
        pixels = np.asarray(ImageOps.exif_transpose(image).convert("RGB"))
    return shrink(pixels, max_side) if max_side else pixels


def shrink(pixels: Array, max_side: int) -> Array:
    height, width = pixels.shape[:2]
    scale = max_side / max(height, width)
    if scale >= 1:
        return pixels
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
