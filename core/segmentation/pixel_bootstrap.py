"""Foreground from boxes alone: the colours that are commoner inside the boxes than round them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.parallel import thread_map
from ..geometry.boxes import grown, sizes
from .pixel_classifier import PixelEvidence, probability_maps
from .pixel_features import FeaturePyramid, LocalColours
from .pixel_network import Perceptron, fit_perceptron

_SAMPLES = 12000  # of foreground, and as many of background, in each round
_STEPS = 120
_NOISE = 0.25  # as a share of the features' spread


@dataclass(frozen=True, eq=False)
class BoxedImage:
    """A training photo, or a part of one, at the working scale."""

    pixels: Array
    features: FeaturePyramid
    contrast: float
    boxes: Array
    unknown: Array  # the boxes of ignored objects, and of those that the tile cuts off
    others: Array  # the boxes of other classes, which lie beside these and not round them

    def covered(self, boxes: Array) -> Array:
        mask = np.zeros(self.features.shape, bool)
        for box in boxes:
            mask[window(box)] = True
        return mask

    @property
    def outside(self) -> Array:
        return ~self.covered(np.concatenate([self.boxes, self.unknown, self.others]))


def window(box: Array) -> tuple[slice, slice]:
    """The rows and columns of the pixels whose centres lie in a box; always at least one."""
    x0, y0, x1, y1 = (max(int(side + 0.5), 0) for side in box)
    return slice(y0, max(y1, y0 + 1)), slice(x0, max(x1, x0 + 1))


def draw(mask: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """The rows and columns of `count` random pixels of a mask; none if it is empty."""
    places = np.flatnonzero(mask)
    return np.divmod(rng.choice(places, count) if len(places) else places, mask.shape[1])


def rough_evidence(images: Sequence[BoxedImage], rng: np.random.Generator) -> list[PixelEvidence]:
    """Foreground alone, for each image. Unboxed objects that look like the boxed ones come out as foreground too."""
    return [PixelEvidence(rough, *np.zeros((2, *rough.shape), np.float32)) for rough in _foreground(images, rng)]


def _foreground(images: Sequence[BoxedImage], rng: np.random.Generator) -> list[Array]:
    boxes = np.concatenate([image.boxes for image in images])
    radius = 0.5 * float(np.quantile(sizes(boxes).max(axis=1), 0.8))
    colours = thread_map(lambda im: LocalColours(im.pixels, im.features.colours, im.contrast, radius), images)
    each, inside, around = _SAMPLES // len(boxes) + 8, [], []
    for image, colour in zip(images, colours, strict=True):
        corners, spans = image.boxes[:, None, :2], sizes(image.boxes)[:, None]
        places = (corners + spans * rng.random((len(corners), each, 2))).reshape(-1, 2).astype(int)
        inside.append(colour.at(*places[:, ::-1].clip(0, np.array(colour.shape) - 1).T))
        outside = image.outside
        near = outside & image.covered(grown(image.boxes, 1.8))
        for zone, count in (near, each * len(image.boxes)), (outside, _SAMPLES // len(images) // 2):
            around.append(colour.at(*draw(zone, count, rng)))
    positives, negatives = np.concatenate(inside), np.concatenate(around)
    if not len(negatives):
        return [np.zeros(image.features.shape, np.float32) for image in images]

    spread = np.repeat([positives[:, :3].std(axis=0).max(), positives[:, 3:].std(axis=0).max()], [3, 5])

    def fit(*parts: Array) -> Perceptron:
        rows = np.concatenate([part[rng.integers(len(part), size=_SAMPLES)] for part in parts])
        # Noise hides the faint shading near objects, which is also commoner inside boxes.
        rows += _NOISE * spread * rng.standard_normal(rows.shape, np.float32)
        return fit_perceptron(rows, np.repeat([[1.0], [0.0]], _SAMPLES, axis=0), _STEPS, rng)

    # Inside against outside cannot be told apart where both are background, so each box is split at its own level.
    network = fit(positives, negatives)
    chances = network.probabilities(positives).reshape(len(boxes), each)
    levels = _otsu(chances)
    objects = (chances > np.maximum(levels, 0.5)[:, None]).ravel()
    if objects.any():
        unlike = network.probabilities(negatives)[:, 0] < max(np.median(levels), 0.5)
        network = fit(positives[objects], np.concatenate([positives[~objects], negatives[unlike]]))
    return thread_map(lambda colour: probability_maps(network, colour)[0], colours)


def _otsu(rows: Array) -> Array:
    """The threshold that best splits each row's values in two (Otsu, 1979)."""
    ordered, count = np.sort(rows, axis=1), rows.shape[1]
    below = np.arange(1, count)
    gaps = np.cumsum(ordered - ordered.mean(axis=1, keepdims=True), axis=1)[:, :-1] ** 2 / (below * (count - below))
    return ordered[np.arange(len(rows)), gaps.argmax(axis=1)]
