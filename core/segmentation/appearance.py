"""What a class looks like in each part of its window, learnt from its masks: a prior that suits each new window."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from ..base.arrays import Array
from ..contours.edges import blurred
from ..data.frame import Frame
from .cut import Cues, colour_odds
from .pixel_network import Perceptron, fit_perceptron
from .transfer import Exemplars, window_cells

_LOOKS = 22  # the first features, which describe the pixels alone
FEATURES = _LOOKS + 14
_SAMPLES = 24_000


@dataclass(frozen=True, eq=False)
class Description:
    """All that `Appearance` reads of one window."""

    features: Array  # (FEATURES, height, width)
    cells: Array


@dataclass(frozen=True, eq=False)
class Appearance:
    network: Perceptron
    exemplars: Exemplars
    weights: tuple[float, float] = (0.7, 0.5)  # of the network's log-odds and of the transferred mask's
    bias: float = 0.0  # added to their sum

    def suits(self, frame: Frame) -> bool:
        """Whether the arrays are those of this frame's windows."""
        layers = zip(self.network.weights, self.network.biases, strict=True)
        sizes = pairwise([FEATURES, *map(len, self.network.biases[:-1]), 1])
        shaped = [(weights.shape, len(bias)) for weights, bias in layers] == [(size, size[1]) for size in sizes]
        return shaped and self.exemplars.suits(frame.size)

    def chances(self, window: Description, without: int | None = None) -> Array:
        """The probability that each pixel is the object's. `without` leaves one training window's mask out."""
        rows = window.features.reshape(FEATURES, -1).T
        rough = self.network.probabilities(rows).reshape(window.features.shape[1:])
        transferred = self.exemplars.transfer(window.cells, rough, without)
        odds = self.bias + self.weights[0] * logit(rough, 0.01) + self.weights[1] * logit(transferred, 0.03)
        return 1 / (1 + np.exp(-odds))


def logit(chances: Array, least: float) -> Array:
    """Log-odds of probabilities held between `least` and 1 less that."""
    held = chances.clip(least, 1 - least)
    return np.log(held / (1 - held))


def describe(cues: Cues, frame: Frame, prior: Array) -> Description:
    """Each pixel's looks, its place, and how its colour compares with those where the object usually is and is not."""
    x, y = np.meshgrid(*frame.axes)
    margin = (frame.outward > 1.04).astype(np.float32)
    core, ground = prior**2, np.maximum(margin, np.square(np.square(1 - prior)))
    overall, nearby = colour_odds(cues, core, ground), colour_odds(cues, core, ground, local=1)
    features = [
        *_looks(cues.pixels), x, y, abs(x), abs(y), logit(prior, 0.03), cues.edges,
        cues.enclosure, blurred(cues.enclosure, 3), colour_odds(cues, prior, margin + 0.02 * (1 - prior)),
        overall, blurred(overall, 2), blurred(overall, 6), nearby, blurred(nearby, 2),
    ]  # fmt: skip
    return Description(np.array(features, np.float32), window_cells(cues.pixels))


def _looks(pixels: Array) -> list[Array]:
    """Colour, contrast, texture energy, orientation and gradient on three levels of a pyramid."""
    lab, planes = (cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab) - np.float32(128)) / 64, []
    for level in range(3):
        grey = cv2.extractChannel(lab, 0)
        dx, dy = cv2.Sobel(grey, -1, 1, 0, scale=0.25), cv2.Sobel(grey, -1, 0, 1, scale=0.25)
        slope = np.sqrt(dx * dx + dy * dy) + 0.02  # The rounding of cv2.magnitude varies from call to call.
        energy = blurred(slope, 2)
        turned = [blurred(part / slope, 1.5) for part in (dx * dx - dy * dy, 2 * dx * dy)]
        relative = [grey - blurred(grey, 2), *turned, *((dx, dy) if level else ())]
        own = [np.log(energy), *(part / (energy + 0.1) for part in relative), *(cv2.split(lab) if level != 1 else ())]
        planes += [cv2.resize(plane, pixels.shape[1::-1]) for plane in own]
        lab = cv2.pyrDown(lab)
    return planes


def draw_places(masks: Array, weights: Array, reach: float, count: int, rng: np.random.Generator) -> Array:
    """Flat indices into (n, height, width) masks, sorted, and drawn in proportion to `weights`.

    Those within about `reach` of a boundary are drawn up to six times as often, since the others are easy.
    """
    soft = np.array([blurred(mask.astype(np.float32), reach) for mask in masks])
    flat = (weights * (0.05 + soft * (1 - soft))).ravel().astype(float) + 1e-9
    return np.sort(rng.choice(len(flat), count, p=flat / flat.sum()))


def fit_network(
    windows: Sequence[Description], masks: Array, weights: Array, noise: float, steps: int, rng: np.random.Generator
) -> Perceptron:
    """Learn (n, height, width) masks from pixels drawn in proportion to `weights` of the same shape.

    `noise`, in standard deviations, is added to the features, so that a few dozen windows are not learnt by heart.
    """
    drawn = draw_places(masks, weights, 5, _SAMPLES, rng)
    owners, pixels = np.divmod(drawn, masks[0].size)
    rows = np.concatenate([one.features.reshape(FEATURES, -1).T[pixels[owners == i]] for i, one in enumerate(windows)])
    spread = np.repeat(np.array([1, 0.78], np.float32), [_LOOKS, FEATURES - _LOOKS]) * rows.std(axis=0)
    rows += noise * spread * rng.standard_normal(rows.shape, np.float32)
    return fit_perceptron(rows, 0.02 + 0.96 * masks.reshape(-1, 1)[drawn], steps, rng)
