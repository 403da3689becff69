"""The object's region in every window, and where objects of the class usually lie, learnt together."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..base.arrays import Array
from ..base.parallel import thread_map
from ..contours.edges import blurred
from ..contours.regions import RegionSettings, read_cues
from ..matching.rpm import Targets
from .candidates import NO_SILHOUETTES, Region, agreed_region, cut_regions
from .windows import Windows

_ROUGH_ROUNDS = 2  # with one trial each, to rough out the prior


@dataclass(frozen=True, eq=False)
class Foreground:
    prior: Array  # how often the object covers each pixel of the frame
    silhouettes: Array  # flat thumbnails of the regions
    masks: Array  # (n, height, width)
    boundaries: tuple[Targets | None, ...]  # None where a window has no region
    merits: Array  # how object-like each region is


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
            # Each window is cut with what the others suggest, so that it cannot talk itself into a mistake.
            prior, silhouettes = consensus(number)
            regions = cut_regions(cues[number], frame, prior, silhouettes, 0, now)
            return agreed_region(regions, cues[number], frame, silhouettes) if regions else None

        for now in [replace(settings, trials=1)] * _ROUGH_ROUNDS + [settings]:
            regions = thread_map(partial(cut, now=now), numbers)
            found = {number: region for number, region in enumerate(regions) if region}
    masks = np.array([found[i].mask > 0 if i in found else inside for i in numbers])
    boundaries = tuple(found[i].boundary if i in found else None for i in numbers)
    return Foreground(*consensus(), masks, boundaries, np.array([found[i].merit if i in found else 0 for i in numbers]))
