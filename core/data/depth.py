"""The one rule by which pixels of any depth become 8-bit."""

import cv2
import numpy as np

from ..base.arrays import Array

_NO_DATA = 1e30  # Float rasters mark missing pixels with values near the type's limit.
_TAIL = 1e-5  # This share of the pixels may saturate at each end. It is small, so that sparse objects do not.
_MIN_RANGE_IN_NOISE = 16  # An empty field is not stretched until its noise looks like texture.


def eight_bit(values: Array) -> Array:
    """(h, w) or (h, w, 3) values of any type as uint8. Missing values (NaN) become black."""
    if values.dtype == np.uint8:
        return values
    if values.dtype == bool:
        return values.astype(np.uint8) * 255
    with np.errstate(over="ignore", invalid="ignore"):
        levels = values.astype(np.float32, order="C")
    levels[np.abs(levels) > _NO_DATA] = np.nan
    black, white = _display_range(levels, values.dtype)
    levels -= black
    levels *= 255 / (white - black)
    return np.rint(np.nan_to_num(levels, copy=False).clip(0, 255, out=levels), out=levels).astype(np.uint8)


def _display_range(levels: Array, kind: np.dtype) -> tuple[float, float]:
    """The values to show as black and as white."""
    valid = _without_fill(levels, kind)
    values = levels[valid]
    if not values.size:
        return 0, 1
    # Hot and dead pixels do not survive a 3 x 3 median, but an object of a few pixels does.
    smooth = cv2.medianBlur(np.where(valid, levels, np.median(values[:: values.size // 10**5 + 1])), 3)[valid]
    step = values.size // 10**5 + 1
    noise = 1.48 * float(np.median(np.abs(values[::step] - smooth[::step])))
    low, high = float(smooth.min()), float(smooth.max())
    if high > low:
        values = values[(values >= 2 * low - high) & (values <= 2 * high - low)]
        tail = min(int(_TAIL * values.size) + 2, values.size // 100)
        values.partition((tail, values.size - 1 - tail))
        low, high = float(values[tail]), float(values[-1 - tail])
    else:
        low, high = float(values.min()), float(values.max())

    # A picture that fills its bits keeps its tones, so that 12 bits in 16 look as 8 bits in 8 do.
    full = 1 if kind.kind == "f" and high <= 1 else 2 ** max(int(high).bit_length(), 8) - 1
    if low >= 0 and (high - low >= full / 2 or high == low):
        return 0, full
    return low, low + (max(high - low, _MIN_RANGE_IN_NOISE * noise) or 1)


def _without_fill(levels: Array, kind: np.dtype) -> Array:
    """Which pixels are picture, and not a fill value far from it: -9999, a border of zeros, a burnt-in scale bar."""
    valid = ~np.isnan(levels)
    least = float(levels.min(where=valid, initial=np.inf))
    padded = least == 0 and np.mean(np.concatenate([*levels[[0, -1]], levels[:, 0], levels[:, -1]]) == 0) > 0.2
    ends = [least] * bool(least < 0 or padded) + ([np.iinfo(kind).max] if kind.kind in "iu" else [])
    for end in ends:
        rest = valid & (levels != np.float32(end))
        # A value that most pixels have is the background, unless it is negative.
        if rest.any() and (end < 0 or 2 * np.count_nonzero(rest) > np.count_nonzero(valid)):
            low, high = float(levels.min(where=rest, initial=np.inf)), float(levels.max(where=rest, initial=-np.inf))
            if max(low - end, end - high) > 2 * (high - low) > 0:
                valid = rest
    return valid
