"""Canonical windows: every box mapped to one rectangle, zero-centred and of height 1."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import spaced
from ..base.graph import stage
from ..base.parallel import thread_map
from ..base.settings import SettingsBase, setting
from ..data.crops import ImagePyramid
from ..data.frame import SPAN, Frame, Windows
from ..geometry.boxes import log_aspects
from .examples import Positives

_MOST_ASPECT = 12.0


@dataclass(frozen=True)
class WindowSettings(SettingsBase):
    size: int = setting(
        104, "Window size", "The side in pixels of a square as large as the box. Larger shows more detail, slower.",
        low=48, high=256, step=8,
    )  # fmt: skip
    count: int = setting(30, "Most windows", "A shape is learnt from at most this many boxes.", low=1, high=300)


@stage("Cutting windows", cost=2, per_group=True)
def cut_windows(
    examples: Positives, group: int, image: Callable[[int], ImagePyramid], settings: WindowSettings
) -> Windows:
    members = spaced(np.flatnonzero(examples.groups == group), settings.count)
    aspect = np.exp(log_aspects(examples.boxes[members]).mean()).clip(1 / _MOST_ASPECT, _MOST_ASPECT)
    width, height = (2 * round(settings.size * SPAN * aspect**power / 2) for power in (0.5, -0.5))
    frame = Frame(width / height, (width, height))
    cuts = thread_map(lambda i: frame.cut(image(examples.photos[i]), examples.poses[i]), members)
    return Windows(frame, members, np.array([pixels for pixels, _ in cuts]), np.array([seen for _, seen in cuts]))
