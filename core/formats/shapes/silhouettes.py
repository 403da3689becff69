"""Pictures of specimens on a plain or clear background."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from ...base.arrays import Array
from ...base.errors import ShapewrightError
from ...data.counts import counted
from ...data.dataset import Photo, Problem
from ...data.images import read_pixels
from ...data.shapes import Shape
from ...geometry.polylines import resample
from ..documents import Unreadable
from ..files import File

# From an RGB photo to the outline of each specimen in it.
Segmenter = Callable[[Array], Sequence[Array]]

# Shares of a picture's variance that lie between its two tones. A drawn mask reaches the first, and a scan the second.
_MASK, _TWO_TONE = 0.98, 0.85
_SPECIMEN, _SPECK = 0.25, 0.05  # shares of the largest figure's area
_MAX_POINTS = 1024


def read_picture(file: File, problems: list[Problem], segment: Segmenter | None = None) -> list[Shape]:
    """The outline of each specimen. Photos, as against silhouettes, need `segment`."""
    pixels = read_pixels(file.path)
    mask, purity = _threshold(pixels)
    rings: Sequence[Array] = ()
    if segment and purity < _MASK:
        try:
            rings = segment(np.ascontiguousarray(pixels[..., :3]))
        except ShapewrightError as error:
            if purity < _TWO_TONE:
                raise Unreadable(str(error)) from error
    if not len(rings):
        if purity < _TWO_TONE:
            raise Unreadable("It shows no figure on a plain background. Mask the object, or draw a polygon round it.")
        rings = _silhouettes(pixels, mask, lambda message: problems.append(Problem(file.name, message)))
    height, width = pixels.shape[:2]
    photo = Photo(file.name, file.path, width, height)
    return [
        Shape(
            file.name + f" ({number})" * (len(rings) > 1),
            resample(ring, _MAX_POINTS, closed=True) if len(ring) > _MAX_POINTS else ring,
            outline=True, photo=photo, picture_size=(width, height),
        )
        for number, ring in enumerate(rings, 1)
    ]  # fmt: skip


def _silhouettes(pixels: Array, mask: Array, note: Callable[[str], None]) -> list[Array]:
    contours = _contours(mask)
    if inside := _inside_frame(pixels, contours[0]):
        contours = inside
        note("The picture has a frame, which was ignored.")
    if len(contours[0]) < 12:
        raise Unreadable("Its figure is only a few pixels across.")
    shares = np.array([cv2.contourArea(contour) for contour in contours]) / max(cv2.contourArea(contours[0]), 1)
    if small := int(np.sum((shares >= _SPECK) & (shares < _SPECIMEN))):
        note(f"Left out: {counted(small, 'figure')} of under a quarter of the largest one's area.")
    rings = [contour[:, 0] + 0.5 for contour in contours[: max(int(np.sum(shares >= _SPECIMEN)), 1)]]
    # Pixel steps would make slanting edges count as longer than straight ones, so they are smoothed.
    return [np.average([np.roll(ring, k, axis=0) for k in range(-2, 3)], 0, (1, 4, 6, 4, 1)) for ring in rings]


def _contours(mask: Array, offset: Array | tuple[int, int] = (0, 0)) -> list[Array]:
    """The outer edges of the figures, largest first."""
    found, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE, offset=tuple(offset))
    return sorted(found, key=cv2.contourArea, reverse=True)


def _inside_frame(pixels: Array, contour: Array, depth: int = 3) -> list[Array]:
    """The figures within `contour`, if it is a rectangle round most of the picture. A frame has up to three edges."""
    x, y, width, height = cv2.boundingRect(contour)
    area = cv2.contourArea(contour)
    if not depth or area < 0.98 * (width - 1) * (height - 1) or area < 0.5 * pixels.shape[0] * pixels.shape[1]:
        return []
    try:
        mask, purity = _threshold(pixels[y : y + height, x : x + width])
    except Unreadable:
        return []
    inner = _contours(mask, (x, y))
    if purity < _TWO_TONE or not 0.01 * area < cv2.contourArea(inner[0]) < area:
        return []
    return _inside_frame(pixels, inner[0], depth - 1) or inner


def _threshold(pixels: Array) -> tuple[Array, float]:
    """The figure's pixels, and the share of the picture's variance that lies between figure and background."""
    if pixels.shape[2] == 4 and 0 < np.count_nonzero(solid := pixels[..., 3] > 127) < solid.size:
        return solid, 1
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGBA2GRAY if pixels.shape[2] == 4 else cv2.COLOR_RGB2GRAY)
    light = grey > cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[0]
    share = np.count_nonzero(light) / light.size
    if not 0 < share < 1:
        raise Unreadable("The picture is blank.")
    contrast = cv2.mean(grey, light.view(np.uint8))[0] - cv2.mean(grey, (~light).view(np.uint8))[0]
    purity = share * (1 - share) * contrast**2 / cv2.meanStdDev(grey)[1].item() ** 2
    # The background holds the corners, even of a tight crop. The border settles a tie.
    border = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]])
    return ~light if light[[0, 0, -1, -1], [0, -1, 0, -1]].sum() + border.mean() > 2.5 else light, purity
