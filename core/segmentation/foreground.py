"""The object's region in every window, and the class's usual place and looks, learnt together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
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
from .transfer import Exemplars, window_cells

_ROUGH_TRIALS = (1, 1, 4)  # of the rounds that come before any appearance is learnt
_GIVEN_WEIGHT = 4.0  # how much more a given mask teaches than a guessed one
# A network's noise and steps. One that guesses the very windows that it learnt from must not learn their mistakes.
_GUESSING, _DETECTING = (0.8, 120), (0.5, 250)
_LEARNT_ROUNDS = 2  # in which a learnt appearance segments the windows again
_BIAS = -0.5  # log-odds in detection, where a loose box holds more clutter
_COPIES = 60  # of the windows, from which the last network learns
_JITTER = 0.08  # how far a detected box's sides usually err, as a share of the box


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
        for _ in range(_LEARNT_ROUNDS if found else 0):
            masks, prior = _masks(windows, found), _consensus(frame, found)[0]
            described = thread_map(partial(describe, frame=frame, prior=prior), cues)
            network = fit_network(described, masks, _trust(windows, found), *_GUESSING, rng)
            appearance = Appearance(network, Exemplars.of([one.cells for one in described], masks))
            found = segmented(settings, described)
    masks = _masks(windows, found)
    if found:
        details = _add_details(windows, cues, found, masks)
        appearance = _appearance_for_detection(windows, found, masks, rng)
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


def _trust(windows: Windows, found: dict[int, Region]) -> Array:
    """How much each pixel of each window's mask teaches."""
    trust = [_GIVEN_WEIGHT if rings else i in found for i, rings in enumerate(windows.outlines)]
    return windows.seen * np.array(trust, np.float32)[:, None, None]


def _appearance_for_detection(
    windows: Windows, found: dict[int, Region], masks: Array, rng: np.random.Generator
) -> Appearance:
    """A detected box is only roughly right, so the network learns from copies of the windows whose boxes err too."""
    frame, trust = windows.frame, _trust(windows, found)
    prior, size = _consensus(frame, found)[0], np.array(frame.size)
    errors = rng.normal(0, _JITTER, (max(_COPIES, len(windows)), 2, 2)).clip(-0.2, 0.2)

    def copy(number: int) -> tuple[Description, Array, Array]:
        window, scale = number % len(windows), 1 + errors[number, 1] - errors[number, 0]
        affine = np.column_stack([np.diag(scale), size * ((1 - scale) / 2 + errors[number].mean(axis=0) / frame.span)])
        pixels, mask, weights = (
            cv2.warpAffine(image[window], affine, frame.size, None, cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR, border)
            for image, border in (
                (windows.pixels, cv2.BORDER_REPLICATE), (masks.view(np.uint8), cv2.BORDER_CONSTANT),
                (trust, cv2.BORDER_CONSTANT),
            )
        )  # fmt: skip
        return describe(read_cues(pixels, weights > 0, frame.outward), frame, prior), mask, weights

    described, *truth = zip(*thread_map(copy, range(len(errors))), strict=True)
    network = fit_network(described, np.array(truth[0]), np.array(truth[1]), *_DETECTING, rng)
    return Appearance(network, Exemplars.of(thread_map(window_cells, windows.pixels), masks), bias=_BIAS)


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
