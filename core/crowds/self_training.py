"""From boxes to outlines, by turns: pixels give outlines, outlines give a shape, and the shape gives better pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.parallel import thread_map
from ..base.progress import Progress
from ..deformation.settings import ModeSettings
from ..learning.sam_outlines import SamOutlines, teaches_pixels
from ..learning.training_set import TrainingSet
from ..segmentation.pixel_bootstrap import rough_evidence
from ..segmentation.pixel_classifier import PixelClassifier, PixelEvidence
from ..segmentation.pixel_training import PixelLabels, fit_pixel_network
from .augmentation import harder_tiles
from .holes import is_hollow
from .lookalikes import partly_boxed, strangeness, unboxed_objects
from .outlines import (
    Outlines,
    ellipses,
    fill_their_boxes,
    fitted_outlines,
    implied_outlines,
    region_outlines,
    teaching_rings,
    tightened,
)
from .prior import ShapePrior, learn_prior
from .rings import filled, outward_normals
from .search import hypothesise
from .training_tiles import TrainingTile, training_tiles
from .trial import PixelTrial

_BUDGET = 3_000_000  # pixels
_FIRST_STEPS, _STEPS = 400, 1800  # of the pixel classifier's training
_STRANGEST = 2.0  # an unboxed object further than this from the boxed ones stays unknown; see `strangeness`
_CONTACT = 2.0  # pixels within this distance of two objects lie on their contact
_DULLEST = 0.4  # a photo may be this much duller than any in training, and still be stretched to full contrast


@dataclass(frozen=True, eq=False)
class LearntPixels:
    """`rough`, `outlines` and `partial` have an entry for each training tile."""

    classifier: PixelClassifier
    rough: tuple[Array, ...]  # the first guess at the foreground, from 0 to 255
    outlines: tuple[Outlines, ...]
    partial: tuple[bool, ...]
    noticed: tuple[str, ...]  # the photos that were not marked partial, and turned out to be
    hollow: bool  # the objects have holes


@stage(cached=False, only_if={"sam_outlines": teaches_pixels})
def cut_tiles(
    training: TrainingSet, pixel_trial: PixelTrial, sam_outlines: SamOutlines | None = None
) -> list[TrainingTile]:
    training = sam_outlines.added_to(training) if sam_outlines else training
    return training_tiles(training, pixel_trial.scale, _BUDGET, thorough=True)


@stage("Learning pixels from the boxes", cost=25)
def learn_pixels(
    training: TrainingSet, tiles: list[TrainingTile], rng: np.random.Generator, progress: Progress
) -> LearntPixels:
    evidence = rough_evidence(tiles, rng)
    rough = tuple((255 * maps.foreground).astype(np.uint8) for maps in evidence)

    def trained(
        found: list[Outlines], evidence: list[PixelEvidence], partial: list[bool], steps: int
    ) -> PixelClassifier:
        tasks = [*zip(range(len(tiles)), tiles, found, strict=True), *harder_tiles(tiles, found, rng)]

        def labels(task: tuple[int, TrainingTile, Outlines]) -> PixelLabels:
            index, tile, known = task
            return _labels(tile, known, evidence[index].foreground, partial[index])

        network = fit_pixel_network([tile for _, tile, _ in tasks], thread_map(labels, tasks), steps, rng)
        return PixelClassifier(network, _DULLEST * min(tile.contrast for tile in tiles))

    found = _regions(evidence, tiles)
    if fill_their_boxes(found):
        found = [item.added(ellipses(tile.boxes)) for item, tile in zip(found, tiles, strict=True)]
    # Until the shape is known, whatever looks like the boxed objects may be an unboxed one.
    first = trained(_tightened(found, tiles), evidence, [True] * len(tiles), _FIRST_STEPS)
    progress("Learning the shape from the pixels", 0.3)
    evidence = thread_map(first.evidence, [tile.features for tile in tiles])
    prior = learn_prior(teaching_rings(_regions(evidence, tiles))[0], ModeSettings(kernel="linear"), True, rng)
    found, partial = _fitted(evidence, tiles, prior)
    progress("Learning pixels from the shapes", 0.7)
    # A third round would do harm, since each round thins the outlines that the last one drew.
    found = _tightened(found, tiles)
    # With few boxes, long training would learn the mistakes among the guessed outlines by heart.
    classifier = trained(found, evidence, partial, min(600 + 20 * sum(len(tile.boxes) for tile in tiles), _STEPS))
    noticed = {tile.photo for tile, partly in zip(tiles, partial, strict=True) if partly and not tile.partial}
    names = tuple(training.photos[number].file_name for number in sorted(noticed))
    return LearntPixels(classifier, rough, tuple(found), tuple(partial), names, is_hollow(tiles, found))


def _tightened(found: Sequence[Outlines], tiles: Sequence[TrainingTile]) -> list[Outlines]:
    return [tile.given.added(item) for tile, item in zip(tiles, tightened(found, tiles), strict=True)]


def _regions(evidence: Sequence[PixelEvidence], tiles: Sequence[TrainingTile]) -> list[Outlines]:
    found = [tile.given.added(region_outlines(maps, tile.boxes)) for maps, tile in zip(evidence, tiles, strict=True)]
    return found if sum(map(len, found)) else [ellipses(tile.boxes) for tile in tiles]


def _fitted(
    evidence: Sequence[PixelEvidence], tiles: Sequence[TrainingTile], prior: ShapePrior
) -> tuple[list[Outlines], list[bool]]:
    """Each tile's outlines under the shape model, with its unboxed objects if it is partly boxed, and whether it is."""

    def outlined(index: int) -> tuple[Outlines, Outlines]:
        tile, hypotheses = tiles[index], hypothesise(evidence[index], prior, "pca")
        boxed = tile.given.added(fitted_outlines(hypotheses, tile.boxes, tile.features.shape))
        boxed = boxed.added(implied_outlines(tile.boxes, boxed.without_outline(tile.boxes), prior, tile.features.shape))
        return boxed, unboxed_objects(hypotheses, boxed, tile)

    boxed, unboxed = zip(*thread_map(outlined, range(len(tiles))), strict=True)
    if not sum(map(len, boxed)):
        return [ellipses(tile.boxes) for tile in tiles], [tile.partial for tile in tiles]
    distances = strangeness(boxed, unboxed, tiles)
    partial = partly_boxed(tiles, distances)
    alike = [(own <= _STRANGEST) & wanted for own, wanted in zip(distances, partial, strict=True)]
    return [
        item.added(Outlines(more.rings[rows], more.owners[rows], more.clear[rows]))
        for item, more, rows in zip(boxed, unboxed, alike, strict=True)
    ], partial


def _labels(tile: TrainingTile, outlines: Outlines, foreground: Array, partial: bool) -> PixelLabels:
    shape, rings = foreground.shape, outlines.rings
    runs, objects, normals = filled(rings, shape), np.zeros(shape, np.int32), outward_normals(rings)
    for index in range(len(rings)):
        objects.ravel()[runs.pixels(index)] = index + 1
    # Where objects cross there is no line between them, and drawing one would cut both in two.
    reached, crossing = (filled(rings + step * normals, shape).counts() > 1 for step in (_CONTACT, -1.5))
    # Other classes are unknown too, since telling them apart is a job for the shape and the verifier.
    unknown = tile.covered(np.vstack([tile.boxes[outlines.without_outline(tile.boxes)], tile.unknown, tile.others]))
    seen = foreground > 0.5
    doubtful = seen if partial else seen & tile.covered(tile.boxes)
    background = (objects == 0) & ~unknown & ~_grown(doubtful & ~_grown(objects > 0, 1), 2)
    return PixelLabels(objects, reached & ~_grown(crossing, 3), background, seen)


def _grown(mask: Array, pixels: int) -> Array:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)).view(bool)
