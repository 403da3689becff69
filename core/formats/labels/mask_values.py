"""A mask's pixels, however they were saved, as whole numbers with the background as zero."""

import numpy as np

from ...base.arrays import Array
from .records import Reading

_VOID = 255  # Palette masks draw the uncertain rim of an object in this value.


class NoMask(Exception):
    """The pixels are those of a photo."""


def whole_numbers(pixels: Array) -> Array:
    """One number for each pixel. Colours are packed into one, and what is transparent is zero."""
    if pixels.dtype.kind == "f":
        pixels = np.nan_to_num(pixels).clip(0, 2**30)
        pixels = np.rint(pixels * 255 if pixels.max() <= 1 else pixels).astype(np.int32)
    if pixels.ndim == 2:
        return pixels.view(np.uint8) if pixels.dtype == bool else pixels.clip(0, None)
    has_alpha = pixels.shape[2] in (2, 4)
    colours = pixels[..., :-1] if has_alpha else pixels[..., :3]
    values = colours[..., 0]
    if (colours != colours[..., :1]).any():
        values = colours.astype(np.int64) @ (1 << 32, 1 << 16, 1)
    if has_alpha and not pixels[..., -1].all():
        return np.where(pixels[..., -1] > pixels[..., -1].max() // 2, values.astype(np.int64) + 1, 0)
    return values


def cleaned(reading: Reading, values: Array) -> Array:
    """Without a grey fringe, a background that is not black, or a void rim. Raises `NoMask` for a photo."""
    values = _on_zero(reading, _sharpened(values, lossy=reading.file.start.startswith(b"\xff\xd8")))
    if values.max() == _VOID:
        # Labels that count up from 1 do not jump to 255.
        others = np.flatnonzero(np.bincount(values.ravel().astype(np.uint8))[1:_VOID]) + 1
        if 0 < len(others) < _VOID - 1 and others[-1] == len(others):
            reading.guess("The value 255, among small values, is taken as a rim that belongs to no object.")
            return np.where(values == _VOID, 0, values)
    return values


def _sharpened(values: Array, *, lossy: bool) -> Array:
    """A label is flat inside. A photo is not, and neither is the fringe that smoothing or JPEG leaves on a mask."""
    top, inner = int(values.max()), values[1:, 1:]
    flat = (inner == values[1:, :-1]) & (inner == values[:-1, 1:])
    if top == 255 or lossy:
        grey = (inner > 0.1 * top) & (inner < 0.9 * top)
        fringe = grey.sum() < (inner >= 0.9 * top).sum() and flat[grey].sum() <= 0.2 * grey.sum()
        if not top or (fringe and (lossy or grey.any())):
            return (values > top // 2).view(np.uint8)
    marked = inner > 0
    if lossy or (marked.sum() > 0.02 * marked.size and flat[marked].mean() < 0.3):
        raise NoMask
    return values


def _on_zero(reading: Reading, values: Array) -> Array:
    """The background is the value that fills nearly all of the border, or most of it if no pixel is zero."""
    border = np.concatenate([*values[[0, -1]], values[:, 0], values[:, -1]])
    kinds, counts = np.unique(border, return_counts=True)
    usual = kinds[counts.argmax()]
    if usual == 0 or (values == usual).all() or counts.max() < (0.5 if values.all() else 0.95) * len(border):
        return values
    reading.guess("The mask's border is not black, so the border's colour is taken as the background.")
    return np.where(values == usual, 0, values.astype(np.int64) + 1)
