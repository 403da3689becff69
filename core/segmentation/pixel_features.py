"""Multi-scale features of single pixels. None depends on direction, so what is learnt holds at any angle."""

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled

LEVELS = 6
_PER_LEVEL = 8
COUNT = LEVELS * _PER_LEVEL
_LOCAL = 2 * _PER_LEVEL  # the features of the level at which local contrast is measured
_OPPONENT = np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [0.5, 0.5, -1]], np.float32)
_SQUARE = np.ones((3, 3), np.uint8)
_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


def exposure(pixels: Array) -> tuple[float, float]:
    """The median grey level of 8-bit RGB pixels, and the range from their darkest part to their brightest."""
    grey = cv2.pyrDown(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
    shares = np.cumsum(cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel(), dtype=float) / grey.size
    low, middle, high = np.searchsorted(shares, [0.0005, 0.5, 0.9995])
    return float(middle), float(high - low)


class FeaturePyramid:
    """Intensity, two opponent colours, gradient, Hessian eigenvalues and local extremes on a Gaussian pyramid.

    Grey levels are measured from `level` in units of `contrast`.
    """

    def __init__(self, pixels: Array, level: float, contrast: float) -> None:
        self.shape: tuple[int, int] = pixels.shape[:2]
        offsets = np.array([[-level], [0], [0]], np.float32)
        planes = cv2.transform(pixels.astype(np.float32), np.hstack([_OPPONENT, offsets]) / np.float32(contrast))
        self.colours = planes = cv2.GaussianBlur(planes, (3, 3), 0.6)
        stacks = []
        for index in range(LEVELS):
            grey, window = cv2.extractChannel(planes, 0), _DISC if index else _SQUARE
            stacks.append(np.empty((*grey.shape, _PER_LEVEL), np.float32))
            _respond(planes, cv2.erode(grey, window), cv2.dilate(grey, window), stacks[-1])
            planes = cv2.pyrDown(planes)
        self._stacks = tuple(stacks)

    def at(self, rows: Array, columns: Array, jitter: Array | None = None) -> Array:
        """The (n, COUNT) features of these pixels.

        A row of `jitter` shows its pixel in other lighting: it holds a gain on the contrast, a further gain on the
        colours, and how much of the grey level leaks into each of the two colours.
        """
        features = np.empty((len(rows), COUNT), np.float32)
        jitter = np.empty((0, 4), np.float32) if jitter is None else jitter.astype(np.float32)
        _sample(self._stacks, rows.astype(np.int32), columns.astype(np.int32), jitter, features)
        return features


class LocalColours:
    """Each pixel's colour and roughness, and its difference from the median colour within `radius` pixels.

    These say nothing of what lies beside a pixel, so a classifier cannot learn the halo that boxes leave round objects.
    """

    def __init__(self, pixels: Array, colours: Array, contrast: float, radius: float) -> None:
        self.shape: tuple[int, int] = pixels.shape[:2]
        self._step, self._colours, self._contrast = max(radius / 7, 1), colours, np.float32(contrast)
        size = np.ceil(np.array(self.shape[::-1]) / self._step).astype(int).tolist()
        small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
        self._pixels = cv2.GaussianBlur(pixels, (5, 5), 0.8)
        # Closing and eroding keep the roughness within the edges that cause it, and fill a shiny object between them.
        edges = cv2.morphologyEx(cv2.cvtColor(self._pixels, cv2.COLOR_RGB2GRAY), cv2.MORPH_GRADIENT, _SQUARE)
        self._roughness = cv2.erode(cv2.morphologyEx(edges, cv2.MORPH_CLOSE, _DISC), _SQUARE)
        self._medians = [cv2.resize(cv2.medianBlur(small, side), self.shape[::-1]) for side in (7, 15)]

    def at(self, rows: Array, columns: Array) -> Array:
        own = self._pixels[rows, columns].astype(np.float32)
        near, far = (median[rows, columns].astype(np.float32) for median in self._medians)
        level = far @ _OPPONENT[:1].T + np.float32(0.15) * self._contrast
        parts = [
            self._colours[rows, columns],
            (own - far) @ _OPPONENT.T / level,
            (own - near) @ _OPPONENT[:1].T / level,
        ]
        return np.hstack([*parts, self._roughness[rows, columns, None] / level])


@compiled(fastmath=True)
def _respond(planes: Array, lowest: Array, highest: Array, out: Array) -> None:
    height, width = lowest.shape
    for y in range(height):
        above, row, below = planes[max(y - 1, 0)], planes[y], planes[min(y + 1, height - 1)]
        for x in range(width):
            left, right, here = max(x - 1, 0), min(x + 1, width - 1), row[x, 0]
            dx, dy = row[right, 0] - row[left, 0], below[x, 0] - above[x, 0]
            xx, yy = row[right, 0] + row[left, 0] - here - here, below[x, 0] + above[x, 0] - here - here
            xy = np.float32(0.5) * (below[right, 0] + above[left, 0] - below[left, 0] - above[right, 0])
            spread = np.sqrt((xx - yy) * (xx - yy) + xy * xy)
            out[y, x, 0], out[y, x, 1], out[y, x, 2] = here, row[x, 1], row[x, 2]
            out[y, x, 3], out[y, x, 4], out[y, x, 5] = np.sqrt(dx * dx + dy * dy), xx + yy + spread, xx + yy - spread
            out[y, x, 6], out[y, x, 7] = lowest[y, x], highest[y, x]


@compiled(fastmath=True, error_model="numpy")
def _sample(stacks: tuple[Array, ...], rows: Array, columns: Array, jitter: Array, out: Array) -> None:
    one, small = np.float32(1), np.float32(0.02)
    for level in range(LEVELS):
        stack, step, first = stacks[level], np.float32(0.5**level), level * _PER_LEVEL
        for i in range(len(rows)):
            y, x = np.float32(rows[i]) * step, np.float32(columns[i]) * step
            top, left = int(y), int(x)
            bottom, right = min(top + 1, stack.shape[0] - 1), min(left + 1, stack.shape[1] - 1)
            v, u = y - np.float32(top), x - np.float32(left)
            for k in range(_PER_LEVEL):
                upper = stack[top, left, k] * (one - u) + stack[top, right, k] * u
                lower = stack[bottom, left, k] * (one - u) + stack[bottom, right, k] * u
                out[i, first + k] = upper * (one - v) + lower * v
    for i in range(len(jitter)):
        for first in range(0, COUNT, _PER_LEVEL):
            for k in (1, 2):
                out[i, first + k] = jitter[i, 1] * out[i, first + k] + jitter[i, 1 + k] * out[i, first]
        out[i] *= jitter[i, 0]
    for i in range(len(rows)):
        row = out[i]
        # Local contrast normalisation lets an object in a dark corner look like one in full light.
        grey, local = row[0], np.float32(0.5) / (row[_LOCAL + 7] - row[_LOCAL + 6] + np.float32(0.06))
        for first in range(0, COUNT, _PER_LEVEL):
            # A pixel's place between the darkest and brightest near it is a half on an edge, whatever the lighting.
            span = row[first + 7] - row[first + 6]
            row[first + 6] = (grey - row[first + 6] + np.float32(0.5) * small) / (span + small) - np.float32(0.5)
            row[first + 7] = span if first >= _LOCAL else span * local
            if first:
                row[first] = (grey - row[first]) * local
            for k in range(first + 3, first + 6):
                row[k] *= local
        # Square roots let faint and bright objects share one classifier.
        for k in range(COUNT):
            row[k] /= np.sqrt(abs(row[k]) + small)
