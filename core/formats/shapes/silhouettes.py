"""Pictures of one plain shape on a plain or clear background."""

import cv2
import numpy as np

from ...base.arrays import Array
from ...data.dataset import Photo
from ...data.images import read_pixels
from ...data.shapes import Shape
from ...geometry.polylines import resample
from ..documents import Unreadable
from ..files import File

_TWO_TONE = 0.85  # the share of a silhouette's variance that lies between its two tones; photos have far less
_MAX_POINTS = 1024


def read_silhouette(file: File) -> Shape:
    """The outline of the picture's largest figure."""
    pixels = read_pixels(file.path)
    rings, _ = cv2.findContours(_figure(pixels).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    ring = max(rings, key=cv2.contourArea)[:, 0] + 0.5
    if len(ring) < 12:
        raise Unreadable("Its figure is only a few pixels across.")
    # Pixel steps would make slanting edges count as longer than straight ones.
    ring = np.average([np.roll(ring, shift, axis=0) for shift in range(-2, 3)], axis=0, weights=(1, 4, 6, 4, 1))
    ring = resample(ring, _MAX_POINTS, closed=True) if len(ring) > _MAX_POINTS else ring
    return Shape(file.name, ring, outline=True, photo=Photo(file.name, file.path, pixels.shape[1], pixels.shape[0]))


def _figure(pixels: Array) -> Array:
    if pixels.shape[2] == 4 and 0 < np.count_nonzero(solid := pixels[..., 3] > 127) < solid.size:
        return solid
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGBA2GRAY if pixels.shape[2] == 4 else cv2.COLOR_RGB2GRAY)
    light = grey > cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[0]
    share = np.count_nonzero(light) / light.size
    if not 0 < share < 1:
        raise Unreadable("The picture is blank.")
    contrast = cv2.mean(grey, light.view(np.uint8))[0] - cv2.mean(grey, (~light).view(np.uint8))[0]
    if share * (1 - share) * contrast**2 < _TWO_TONE * cv2.meanStdDev(grey)[1].item() ** 2:
        raise Unreadable("It is not a silhouette in two tones. Mask the object, or draw a polygon round it.")
    # The background holds the corners, even of a tight crop; the border settles a tie.
    border = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]])
    return ~light if light[[0, 0, -1, -1], [0, -1, 0, -1]].sum() + border.mean() > 2.5 else light
