"""Pictures in two tones, or with a clear background."""

from collections.abc import Callable

import cv2
import numpy as np

from ...base.arrays import Array
from ...data.counts import counted
from ...data.dataset import Photo, Problem
from ...data.images import read_pixels
from ...data.shapes import Shape
from ...geometry.polylines import resample
from ...geometry.tracing import smoothed
from ..documents import Unreadable
from ..files import File

NOT_A_SILHOUETTE = "It is not a silhouette in two tones. Mask the object, or draw a polygon round it."
_TWO_TONE = 0.85  # the share of a silhouette's variance that lies between its two tones; photos have far less
_SPECIMEN, _SPECK = 0.25, 0.05  # shares of the largest figure's area
_MAX_POINTS = 1024


def read_silhouettes(file: File, problems: list[Problem]) -> list[Shape]:
    """The outline of the picture's largest figure, and of each other one of about its size."""
    pixels = read_pixels(file.path)
    mask, purity = _threshold(pixels)
    if purity < _TWO_TONE:
        raise Unreadable(NOT_A_SILHOUETTE)
    rings = _rings(pixels, mask, lambda message: problems.append(Problem(file.name, message)))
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


def _rings(pixels: Array, mask: Array, note: Callable[[str], None]) -> list[Array]:
    contours = _contours(mask)
    if inside := _inside_frame(pixels, contours[0]):
        contours = inside
        note("The picture has a frame, which was ignored.")
    if len(contours[0]) < 12:
        raise Unreadable("Its figure is only a few pixels across.")
    shares = np.array([cv2.contourArea(contour) for contour in contours]) / max(cv2.contourArea(contours[0]), 1)
    if small := int(np.sum((shares >= _SPECK) & (shares < _SPECIMEN))):
        note(f"Left out: {counted(small, 'figure')} of under a quarter of the largest one's area.")
    return [smoothed(contour[:, 0] + 0.5) for contour in contours[: max(int(np.sum(shares >= _SPECIMEN)), 1)]]


def _contours(mask: Array, offset: Array | tuple[int, int] = (0, 0)) -> list[Array]:
    """The outer edges of the figures, largest first."""
    found, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE, offset=tuple(offset))
    return sorted(found, key=cv2.contourArea, reverse=True)


def _inside_frame(pixels: Array, contour: Array, depth: int = 3) -> list[Array]:
    """The figures within `contour`, if it is a rectangle round most of the picture. A frame has up to three edges."""
    x, y, width, height = cv2.boundingRect(contour)
    area = cv2.contourArea(contour)
    if not depth or area < 0.98 * (width - 1) * (height - 1) or area < max(0.5 * pixels[..., 0].size, 100):
        return []
    x, y, width, height = x + 2, y + 2, max(width - 4, 1), max(height - 4, 1)  # A frame's corners may be rounded.
    try:
        mask, purity = _threshold(pixels[y : y + height, x : x + width])
    except Unreadable:
        return []
    inner = _contours(mask, (x, y))
    if purity < _TWO_TONE or cv2.contourArea(inner[0]) < 0.01 * area:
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
