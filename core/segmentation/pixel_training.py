"""Training the pixel classifier on objects' masks, wherever they came from."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.parallel import thread_map
from .pixel_bootstrap import BoxedImage, draw
from .pixel_network import Perceptron, fit_perceptron

_SAMPLES = 90_000
_JITTER = np.array([0.5, 0.4, 0.2, 0.2])


@dataclass(frozen=True, eq=False)
class PixelLabels:
    """What is known of one image's pixels."""

    objects: Array  # each pixel's object, numbered from 1, or else 0
    contact: Array  # true on the lines along which two objects touch
    background: Array  # true where there is surely no object
    mistaken: Array  # true where the last classifier saw an object


def fit_pixel_network(
    images: Sequence[BoxedImage], labels: Sequence[PixelLabels], steps: int, rng: np.random.Generator
) -> Perceptron:
    """A network whose outputs are the foreground, the contacts and the depth of `PixelEvidence`."""
    weights = np.sqrt([item.objects.max() + 0.5 for item in labels])
    counts = (_SAMPLES * weights / weights.sum()).astype(int)
    tasks = zip(images, labels, counts, rng.spawn(len(images)), strict=True)
    features, targets = map(np.concatenate, zip(*thread_map(lambda task: _samples(*task), tasks), strict=True))
    features += 0.2 * features.std(axis=0) * rng.standard_normal(features.shape, np.float32)
    return fit_perceptron(features, targets, steps, rng)


def _samples(image: BoxedImage, labels: PixelLabels, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    inside, near = labels.objects > 0, np.ones((7, 7), np.uint8)
    known, places = inside | labels.background | labels.contact, np.flatnonzero(inside)
    owners = labels.objects.ravel()[places]
    distances = cv2.distanceTransform((inside & ~labels.contact).view(np.uint8), cv2.DIST_L2, 5).ravel()[places]
    deepest, depth = np.ones(labels.objects.max() + 1, np.float32), np.zeros(inside.shape, np.float32)
    np.maximum.at(deepest, owners, distances)
    depth.ravel()[places] = distances / deepest[owners]
    zones = [
        (labels.background, 0.15),
        (labels.background & cv2.dilate(inside.view(np.uint8), near).view(bool), 0.25),
        (labels.background & labels.mistaken, 0.08),
        (labels.contact, 0.04),
        (known & cv2.dilate(labels.contact.view(np.uint8), near).view(bool), 0.08),
    ]
    # A rare kind of pixel is drawn a few times at most, or the network would learn those pixels by heart.
    picks = [draw(zone, min(int(share * count), 4 * int(np.count_nonzero(zone))), rng) for zone, share in zones]
    if len(places):
        # Small objects count for more than their area.
        chances = np.bincount(owners)[owners] ** -0.5
        picks.append(np.divmod(rng.choice(places, int(0.4 * count), p=chances / chances.sum()), inside.shape[1]))
    rows, columns = np.concatenate(picks, axis=1)
    jitter = _JITTER * rng.normal(size=(len(rows), 4))
    features = image.features.at(rows, columns, np.hstack([np.exp(jitter[:, :2]), jitter[:, 2:]]))
    return features, np.column_stack([plane[rows, columns] for plane in (inside, labels.contact, depth)])
