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
from .given import given_rings
from .sam_outlines import SamOutlines, is_neural
from .training_set import TrainingSet

_MOST_ASPECT = 12.0


@dataclass(frozen=True)
class WindowSettings(SettingsBase):
    size: int = setting(
        104, "Window size", "The side in pixels of a square as large as the box. Larger shows more detail, slower.",
        low=48, high=256, step=8,
    )  # fmt: skip
    count: int = setting(30, "Most windows", "A shape is learnt from at most this many boxes.", low=1, high=300)


@stage("Cutting windows", cost=2, per_group=True, only_if={"sam_outlines": is_neural})
def cut_windows(
    training: TrainingSet,
    examples: Positives,
    group: int,
    image: Callable[[int], ImagePyramid],
    settings: WindowSettings,
    sam_outlines: SamOutlines | None = None,
) -> Windows:
    members = np.flatnonzero(examples.groups == group)
    given = given_rings(training)
    rings = [own or taught for own, taught in zip(given, sam_outlines.rings, strict=True)] if sam_outlines else given
    # Objects with a given outline come first, since they teach the most, and then those with SAM's.
    ranks, chosen = np.array([bool(given[i]) + bool(rings[i]) for i in members]), members[:0]
    for rank in (2, 1, 0):
        chosen = np.union1d(chosen, spaced(members[ranks == rank], settings.count - len(chosen)))
    members = chosen
    aspect = np.exp(log_aspects(examples.boxes[members]).mean()).clip(1 / _MOST_ASPECT, _MOST_ASPECT)
    width, height = (2 * round(settings.size * SPAN * aspect**power / 2) for power in (0.5, -0.5))
    frame = Frame(width / height, (width, height))
    cuts = thread_map(lambda i: frame.cut(image(examples.photos[i]), examples.poses[i]), members.tolist())
    outlines = tuple(tuple(frame.from_photo(ring, examples.poses[i]) for ring in rings[i]) for i in members.tolist())
    pixels, seen = (np.array(part) for part in zip(*cuts, strict=True))
    return Windows(frame, members, pixels, seen, outlines)
