"""Canonical windows: every box mapped to one rectangle, zero-centred and of height 1."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array, spaced
from ..base.graph import stage
from ..base.parallel import thread_map
from ..base.settings import SettingsBase, setting
from ..data.crops import ImagePyramid
from ..data.dataset import Photo
from ..data.frame import SPAN, Frame, Windows
from ..geometry.boxes import areas, log_aspects
from ..geometry.polylines import signed_area
from .examples import Positives
from .training_set import TrainingSet

_MOST_ASPECT = 12.0
_SPECK = 0.005  # of a box's area


@dataclass(frozen=True)
class WindowSettings(SettingsBase):
    size: int = setting(
        104, "Window size", "The side in pixels of a square as large as the box. Larger shows more detail, slower.",
        low=48, high=256, step=8,
    )  # fmt: skip
    count: int = setting(30, "Most windows", "A shape is learnt from at most this many boxes.", low=1, high=300)


@stage("Cutting windows", cost=2, per_group=True)
def cut_windows(
    training: TrainingSet,
    examples: Positives,
    group: int,
    image: Callable[[int], ImagePyramid],
    settings: WindowSettings,
) -> Windows:
    members = np.flatnonzero(examples.groups == group)
    photos = [training.photos[source] for source in training.sources]
    rings = [_given_rings(photo, training.label, box) for photo, box in zip(photos, training.boxes, strict=True)]
    # Objects with a given outline come first, since they teach the most.
    outlined = np.array([bool(rings[i]) for i in members])
    first = spaced(members[outlined], settings.count)
    members = np.union1d(first, spaced(members[~outlined], settings.count - len(first)))
    aspect = np.exp(log_aspects(examples.boxes[members]).mean()).clip(1 / _MOST_ASPECT, _MOST_ASPECT)
    width, height = (2 * round(settings.size * SPAN * aspect**power / 2) for power in (0.5, -0.5))
    frame = Frame(width / height, (width, height))
    cuts = thread_map(lambda i: frame.cut(image(examples.photos[i]), examples.poses[i]), members.tolist())
    outlines = tuple(tuple(frame.from_photo(ring, examples.poses[i]) for ring in rings[i]) for i in members.tolist())
    pixels, seen = (np.array(part) for part in zip(*cuts, strict=True))
    return Windows(frame, members, pixels, seen, outlines)


def _given_rings(photo: Photo, label: str, box: Array) -> tuple[Array, ...]:
    """The polygons of the object in this box. None count if they are only the box again, or a speck in it."""
    wanted = label, *box.tolist()
    item = next((one for one in photo.objects if one.polygons and (one.label, *one.box) == wanted), None)
    rings = tuple(ring for ring in item.polygons if len(ring) > 2) if item else ()
    share = max((abs(signed_area(ring)) for ring in rings), default=0) / areas(box)
    return () if share < _SPECK or (share > 0.999 and len(rings) == 1 and len(rings[0]) <= 5) else rings
