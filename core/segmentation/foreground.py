"""The object's region in every window, and where objects of the class usually lie, learnt together."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.parallel import thread_map
from ..contours.edges import blurred
from ..data.frame import Windows
from ..matching.rpm import Targets
from .cut import RegionSettings, read_cues
from .segmenter import NO_SILHOUETTES, Region, Segmenter

_ROUGH_ROUNDS = 2  # with one trial each, to rough out the prior


@dataclass(frozen=True, eq=False)
class Foreground:
    prior: Array  # how often the object covers each pixel of the frame
    silhouettes: Array  # flat thumbnails of the regions
    masks: Array  # (n, height, width)
    boundaries: tuple[Targets | None, ...]  # None where a window has no region
    objectness: Array  # of each window's region


@stage("Segmenting the windows", cost=12, per_group=True)
def learn_foreground(windows: Windows, settings: RegionSettings) -> Foreground:
    frame, numbers = windows.frame, range(len(windows))
    x, y = frame.axes
    inside = frame.outward < 1
    central = (0.75 - 0.3 * (x**2 + y[:, None] ** 2)) * inside
    found: dict[int, Region] = {}

    def consensus(without: int = -1) -> tuple[Array, Array]:
        others = [region for number, region in found.items() if number != without]
        cover = sum((region.cover for region in others), central) / (len(others) + 1)
        silhouettes = np.vstack([NO_SILHOUETTES, *(region.silhouette for region in others)])
        return blurred(cover, 0.02 * np.prod(frame.size) ** 0.5), silhouettes

    if settings.enabled:
        cues = thread_map(lambda i: read_cues(windows.pixels[i], windows.seen[i], frame.outward), numbers)

        def cut(number: int, now: RegionSettings) -> Region | None:
            # The prior leaves this window out, so that its own mistakes are not reinforced.
            segmenter = Segmenter(frame, *consensus(number), now)
            regions = segmenter.candidates(cues[number])
            return segmenter.vote(regions, cues[number]) if regions else None

        for now in [replace(settings, trials=1)] * _ROUGH_ROUNDS + [settings]:
            regions = thread_map(partial(cut, now=now), numbers)
            found = {number: region for number, region in enumerate(regions) if region}
    masks = np.array([found[i].mask > 0 if i in found else inside for i in numbers])
    boundaries = tuple(found[i].boundary if i in found else None for i in numbers)
    return Foreground(
        *consensus(), masks, boundaries, np.array([found[i].objectness if i in found else 0 for i in numbers])
    )
