"""The outline of whatever lies in a box, from the photo alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from ..base.arrays import Array
from ..contours.edges import blurred
from ..data.crops import ImagePyramid
from ..data.frame import SPAN, Frame
from ..geometry.boxes import areas, log_aspects
from ..geometry.polygons import simplified
from ..geometry.polylines import arc_lengths, fill_rings, resample
from ..geometry.poses import Poses
from ..geometry.tracing import level_crossings, smoothed
from ..segmentation.boundary import refine_rings
from ..segmentation.cut import Cues, RegionSettings, read_cues
from ..segmentation.segmenter import NO_SILHOUETTES, Segmenter

_SIDES = 48, 150  # the least and the most pixels a side of a square as large as the box
_ENLARGED = 2.5
_MOST_ASPECT = 12.0
_MOST_GAIN = 6.0
_MOST_POINTS = 1200
_SLACK = 0.03
# Two more trials than training makes, with local colours, since no prior tells that trousers belong to a shirt.
_LOCAL_TRIALS = (1.0, 0.0, 2.0, 0.75, 0.8), (0.8, 1.0, 2.0, 1.5, 0.5)
# A person's box is tighter than a detector's, so filling it counts for more. See `Segmenter` for the terms.
_WEIGHTS, _FURTHER_WEIGHTS = (0.9, 0.5, 1.0, 0.12, 0.5), (0.3, 0.0, 0.0, 0.8)


@dataclass(frozen=True, eq=False)
class Window:
    """A box and its surroundings, at a size that is quick to segment."""

    image: ImagePyramid
    frame: Frame
    pose: Poses
    cues: Cues

    @classmethod
    def of(cls, image: ImagePyramid, box: Array) -> Self:
        side = np.clip(_ENLARGED * np.sqrt(areas(box)), *_SIDES)
        aspect = np.exp(log_aspects(box)).clip(1 / _MOST_ASPECT, _MOST_ASPECT)
        width, height = (2 * round(side * SPAN * aspect**power / 2) for power in (0.5, -0.5))
        frame, pose = Frame(width / height, (width, height)), Poses.of(box)
        pixels, seen = frame.cut(image, pose)
        low, high = np.quantile(pixels, [0.01, 0.99])
        if (gain := min(200 / (high - low + 1), _MOST_GAIN)) > 1.3:  # as for a dim nucleus
            pixels = ((pixels - (low + high) / 2) * gain + 128).clip(0, 255).astype(np.uint8)
        return cls(image, frame, pose, read_cues(pixels, seen, frame.outward))

    @property
    def pixel(self) -> float:
        """The size of the window's pixels, in those of the photo."""
        return float(np.sqrt(areas(self.pose.boxes) / self.frame.aspect)) * self.frame.pixel

    def from_photo(self, points: Array) -> Array:
        return self.frame.to_pixels(self.frame.from_photo(points, self.pose))

    def filled(self, rings: Sequence[Array]) -> Array:
        return fill_rings([self.from_photo(ring) for ring in rings], *self.frame.size)

    def traced(self, share: Array, least: float = 0) -> tuple[Array, ...]:
        """The rings of a soft mask that enclose over `least` of its area, in the photo."""
        field = np.pad(share - 0.5001, 1, constant_values=-0.5)
        chains = cv2.findContours((field > 0).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        large = [chain[:, 0] for chain in chains if cv2.contourArea(chain) > least * (field > 0).sum()]
        rings = [smoothed(level_crossings(chain, field)) - 1 for chain in sorted(large, key=len, reverse=True)]
        # Only a window that is coarser than the photo has anything to gain from the photo's own edges.
        return self.in_photo([self.frame.from_pixels(ring) for ring in rings], self.pixel if self.pixel > 1 else 0)

    def in_photo(self, canonical: Sequence[Array], reach: float) -> tuple[Array, ...]:
        """The rings in the photo, moved onto its edges by up to `reach` of its pixels."""
        rings = tuple(
            self.frame.to_photo(ring, self.pose).clip(0, self.image.pixels.shape[1::-1]) for ring in canonical
        )
        if reach:  # A large object needs more points than its window gave, to follow fine teeth.
            counts = [max(min(round(arc_lengths(ring)[-1] / 2), _MOST_POINTS), len(ring)) for ring in rings]
            dense = [resample(ring, count, closed=True) for ring, count in zip(rings, counts, strict=True)]
            rings = refine_rings(dense, self.image.pixels, reach)
        return tuple(simplified(ring, 0.1 * max(self.pixel, 1)) for ring in rings)


def guess_outline(window: Window) -> tuple[Array, ...]:
    """The ring of the most object-like region that fills the box. Where nothing stands out, that is an ellipse."""
    frame, cues = window.frame, window.cues
    x, y = frame.axes
    central = blurred((0.75 - 0.3 * (x**2 + y[:, None] ** 2)) * (frame.outward < 1), 2)
    regions = []
    for trials in (Segmenter.trials, _LOCAL_TRIALS):
        segmenter = Segmenter(
            frame, central, NO_SILHOUETTES, RegionSettings(), _SLACK, trials, objectness_weights=_WEIGHTS,
            further_weights=_FURTHER_WEIGHTS,
        )  # fmt: skip
        regions += segmenter.candidates(cues)
    turn = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    regions.append(segmenter.enclosed(0.94 * frame.box[2:] * np.column_stack([np.cos(turn), np.sin(turn)]), cues))
    return window.in_photo([segmenter.vote(regions, cues).boundary.points], max(2 * window.pixel, 1.5))
