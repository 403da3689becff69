"""The object's region in every window, and where objects of the class usually lie, learnt together."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.parallel import thread_map
from ..contours.edges import blurred
from ..contours.regions import Cues, Cutter, RegionSettings, largest_ring, read_cues
from ..matching.rpm import Targets
from ..matching.shape import Shape
from .windows import Frame, Windows

_ROUNDS = 2
_RING_POINTS = 240


@dataclass(frozen=True, eq=False)
class Foreground:
    prior: Array  # how often the object covers each pixel of the frame
    masks: Array  # (n, height, width)
    boundaries: tuple[Targets | None, ...]  # None where a window has no region


def cutter_for(cues: Cues, frame: Frame, slack: float, settings: RegionSettings) -> Cutter:
    """`slack` is how far the object may reach beyond its box, in half-sides."""
    return Cutter(cues, 30 * (frame.outward - 1 - slack).clip(0), settings)


def boundary_of(share: Array, cues: Cues, frame: Frame) -> Targets | None:
    """A region's boundary in canonical units. Stretches that follow a real edge weigh more."""
    ring = largest_ring(share, _RING_POINTS)
    if ring is None:
        return None
    ring = frame.from_pixels(ring)
    cheapest = cv2.erode(np.minimum(*cues.costs), np.ones((3, 3), np.uint8))
    weights = (1 - 2 * frame.sample(cheapest, ring)).clip(0.1, 1)
    return Targets(ring, Shape(ring, closed=True).directions(ring), weights, directed=True)


def learn_foreground(windows: Windows, settings: RegionSettings) -> Foreground:
    frame = windows.frame
    x, y = frame.axes
    central = (0.75 - 0.3 * (x**2 + y[:, None] ** 2)) * (frame.outward < 1)
    if not settings.enabled:
        return Foreground(central, np.repeat([frame.outward < 1], len(windows), axis=0), (None,) * len(windows))
    cues = thread_map(lambda i: read_cues(windows.pixels[i], windows.seen[i], frame.outward), range(len(windows)))

    def cut_all(priors: list[Array]) -> tuple[list[Array], Array]:
        shares = thread_map(lambda i: cutter_for(cues[i], frame, 0, settings).cut(priors[i], 3), range(len(cues)))
        return shares, np.array([_filling_box(share, frame) for share in shares])

    shares, covers = cut_all([central] * len(windows))
    for _ in range(_ROUNDS):
        # Each window is cut with what the others suggest, so that it cannot talk itself into a mistake.
        total = covers.sum(axis=0) + central
        shares, covers = cut_all([(total - cover) / len(windows) for cover in covers])
    boundaries = tuple(boundary_of(share, cue, frame) for share, cue in zip(shares, cues, strict=True))
    return Foreground((covers.sum(axis=0) + central) / (len(windows) + 1), np.array(shares) > 0.5, boundaries)


def _filling_box(share: Array, frame: Frame) -> Array:
    """The region stretched towards the box's sides, which the object is known to touch, and softened."""
    x, y, width, height = cv2.boundingRect((share > 0.5).view(np.uint8))
    size, found = np.array(frame.size), np.array([width, height]).clip(1)
    scale = np.minimum(frame.box[2:] * 2 / frame.pixel / found, 1.3)
    centre = np.clip([x, y] + found / 2, 0.38 * size, 0.62 * size)
    stretched = cv2.warpAffine(share, np.column_stack([np.diag(scale), size / 2 - scale * centre]), frame.size)
    return blurred(stretched, 0.02 * size.prod() ** 0.5)
