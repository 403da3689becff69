"""The object's region in every window, and the class's usual place and looks, learnt together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.parallel import thread_map
from ..contours.edges import blurred
from ..data.frame import Frame, Windows
from ..geometry.polylines import fill_rings, signed_area
from ..matching.rpm import Targets
from .appearance import Appearance, Description, describe, fit_network
from .cut import Cues, RegionSettings, read_cues
from .details import Details, differences, guess_details
from .segmenter import NO_SILHOUETTES, Region, Segmenter
from .transfer import Exemplars

_ROUGH_TRIALS = (1, 1, 6)  # of the rounds that come before any appearance is learnt
_GIVEN_WEIGHT = 4.0  # how much more a given mask teaches than a guessed one


@dataclass(frozen=True, eq=False)
class Foreground:
    prior: Array  # how often the object covers each pixel of the frame
    silhouettes: Array  # flat thumbnails of the regions
    masks: Array  # (n, height, width)
    boundaries: tuple[Targets | None, ...]  # None where a window has no region
    objectness: Array  # of each window's region
    appearance: Appearance | None = None
    details: Details | None = None


@stage("Segmenting the windows", cost=18, per_group=True)
def learn_foreground(windows: Windows, settings: RegionSettings, rng: np.random.Generator) -> Foreground:
    """A window whose outline was given keeps it. The others are guessed, each from what the rest have in common."""
    frame, numbers = windows.frame, range(len(windows))
    found: dict[int, Region] = {}
    appearance = details = None
    if settings.enabled:
        cues = thread_map(lambda i: read_cues(windows.pixels[i], windows.seen[i], frame.outward), numbers)

        def segmented(now: RegionSettings, described: Sequence[Description] = ()) -> dict[int, Region]:
            def one(number: int) -> Region | None:
                # The prior leaves this window out, so that its own mistakes are not reinforced.
                segmenter = Segmenter(frame, *_consensus(frame, found, number), now)
                if appearance:
                    segmenter = segmenter.tuned_for_appearance()
                    segmenter = replace(segmenter, prior=appearance.chances(described[number], without=number))
                if rings := windows.outlines[number]:
                    return segmenter.enclosed(max(rings, key=lambda ring: abs(signed_area(ring))), cues[number])
                regions = segmenter.candidates(cues[number])
                return segmenter.vote(regions, cues[number]) if regions else None

            return {number: region for number, region in enumerate(thread_map(one, numbers)) if region}

        for trials in _ROUGH_TRIALS:
            found = segmented(replace(settings, trials=min(trials, settings.trials)))
        if found:
            appearance, described = _learn_appearance(windows, cues, found, _masks(windows, found), rng)
            found = segmented(settings, described)
    masks = _masks(windows, found)
    if found:
        details = _add_details(windows, cues, found, masks)
        appearance = _learn_appearance(windows, cues, found, masks, rng)[0]
    boundaries = tuple(found[i].boundary if i in found else None for i in numbers)
    objectness = np.array([found[i].objectness if i in found else 0 for i in numbers])
    return Foreground(*_consensus(frame, found), masks, boundaries, objectness, appearance, details)


def _consensus(frame: Frame, found: dict[int, Region], without: int = -1) -> tuple[Array, Array]:
    """The prior and the silhouettes. A central blob counts as one more mask, and is all there is at first."""
    x, y = frame.axes
    central = (0.75 - 0.3 * (x**2 + y[:, None] ** 2)) * (frame.outward < 1)
    others = [region for number, region in found.items() if number != without]
    cover = sum((region.cover for region in others), central) / (len(others) + 1)
    silhouettes = np.vstack([NO_SILHOUETTES, *(region.silhouette for region in others)])
    return blurred(cover, 0.02 * np.prod(frame.size) ** 0.5), silhouettes


def _masks(windows: Windows, found: dict[int, Region]) -> Array:
    """Each window's given mask, or else its region, or else its box."""
    frame = windows.frame

    def mask(number: int, rings: Sequence[Array]) -> Array:
        if rings:
            return fill_rings([frame.to_pixels(ring) for ring in rings], *frame.size)
        return found[number].mask > 0 if number in found else frame.outward < 1

    return np.array([mask(*window) for window in enumerate(windows.outlines)])


def _learn_appearance(
    windows: Windows, cues: Sequence[Cues], found: dict[int, Region], masks: Array, rng: np.random.Generator
) -> tuple[Appearance, list[Description]]:
    prior = _consensus(windows.frame, found)[0]
    described = thread_map(lambda one: describe(one, windows.frame, prior), cues)
    trust = [_GIVEN_WEIGHT if rings else float(i in found) for i, rings in enumerate(windows.outlines)]
    network = fit_network(described, masks, windows.seen * np.reshape(trust, (-1, 1, 1)), rng)
    return Appearance(network, Exemplars.of([one.cells for one in described], masks)), described


def _add_details(windows: Windows, cues: Sequence[Cues], found: dict[int, Region], masks: Array) -> Details | None:
    """Where the class has holes and pieces, by the given masks if there are any. Guessed `masks` gain theirs."""
    barred = -30 * (windows.frame.outward - 1).clip(0)
    given = [number for number in found if windows.outlines[number]]
    blobs = {
        number: differences(masks[number], region.mask)
        if number in given
        else guess_details(cues[number], region.mask, barred)
        for number, region in found.items()
    }
    teachers = given or list(found)
    details = Details.learnt([found[i].mask for i in teachers], [blobs[i] for i in teachers], given=bool(given))
    for number in found.keys() - given:
        for blob in details.usual(found[number].mask, blobs[number]) if details else ():
            masks[number] ^= blob
    return details
