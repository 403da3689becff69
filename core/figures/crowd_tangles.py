"""A clump of objects being resolved: from a blob of pixel evidence to the shapes that explain it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..base.arrays import Array
from ..crowds.detector import CrowdDetector, Explanation
from ..crowds.outlines import POINTS, assigned
from ..crowds.rings import mask_ious, values_at
from ..crowds.search import FITTED
from ..crowds.tiles import from_photo
from ..crowds.training_tiles import working_pixels
from ..data.counts import counted
from ..data.dataset import Photo
from ..detection.context import ImageContext
from ..detection.scoring import summed
from ..geometry.polylines import resample
from ..segmentation.pixel_classifier import PixelEvidence
from . import theme
from .crowd_canvas import CONTACT, FOREGROUND, Canvas, Panel, each_in_a_colour, ring_curves
from .sketch import BRIGHT, CHALK, Sketch, Stroke

_SIDE = 1100  # Of a larger photo only the middle is searched, since this is a demonstration.
_MOST_PHOTOS = 4
_MOST_TANGLES = 12
_LEGIBLE = 8  # A blob with the area of more objects than this is offered last.
_RIGHT = 0.5  # An outline is right if its IoU with a labelled one is above this.
_ON_THE_BLOB = 0.5  # A ring belongs to a tangle if this share of its points is there.


@dataclass(frozen=True, eq=False)
class Scene:
    """A photo, or the middle of a large one, at the working scale."""

    photo: Photo
    pixels: Array
    evidence: PixelEvidence
    blobs: Array  # Each pixel's blob of foreground, numbered from 1, or else 0.
    blob_sizes: Array  # In areas of a usual object.
    truth: Array  # The labels' outlines as complex rings, if every object has one.


@dataclass(frozen=True, eq=False)
class Tangle:
    scene: Scene
    number: int  # Its blob.

    @cached_property
    def blob(self) -> Array:
        """A mask of the scene, which includes the blob's rim."""
        return cv2.dilate((self.scene.blobs == self.number).view(np.uint8), np.ones((5, 5), np.uint8))

    @property
    def canvas(self) -> Canvas:
        x, y, width, height = cv2.boundingRect(self.blob)
        return Canvas.about(np.array([x, y, x + width, y + height]), self.scene.pixels)

    @property
    def key(self) -> tuple[str, int]:
        return self.scene.photo.content_digest, self.number

    @property
    def truth(self) -> Array:
        return self.scene.truth[self.holds(self.scene.truth)]

    def holds(self, rings: Array) -> Array:
        return np.asarray(values_at(self.blob.astype(np.float32), rings).mean(axis=1) > _ON_THE_BLOB)

    def chosen(self, explained: Explanation) -> Array:
        """The rings here that count as detections."""
        rings = explained.hypotheses.rings[explained.chosen[summed(explained.terms) >= 0]]
        return rings[self.holds(rings)]

    def verdict(self, rings: Array) -> str:
        """How many objects the rings are and, where the labels tell, how many are right and how well they overlap."""
        if not len(self.scene.truth):
            return f"{len(rings)} found"
        pairs, ious = mask_ious(rings, self.scene.truth, self.blob.shape)
        best = np.zeros(len(self.scene.truth))
        np.maximum.at(best, pairs[:, 1], ious)
        own = best[self.holds(self.scene.truth)]
        overlap = f", IoU {own.mean():.2f}" if len(own) else ""
        return f"{len(rings)} found, {len(assigned(pairs, ious - _RIGHT))} right{overlap}"


def scenes_of(detector: CrowdDetector, photos: Sequence[Photo]) -> list[Scene]:
    """The first few photos. What is seen in them does not depend on the shape constraint."""
    return [_scene(detector, photo) for photo in photos[:_MOST_PHOTOS]]


def find_tangles(scenes: Sequence[Scene]) -> list[Tangle]:
    """The largest blobs of foreground."""
    blobs = [(size, scene, n) for scene in scenes for n, size in enumerate(scene.blob_sizes) if n and size > 0.5]
    blobs.sort(key=lambda blob: (blob[0] > _LEGIBLE, -blob[0]))
    return [Tangle(scene, number) for _, scene, number in blobs[:_MOST_TANGLES]]


def _scene(detector: CrowdDetector, photo: Photo) -> Scene:
    pixels, scales = working_pixels(photo, detector.factors(photo.width, photo.height)[0])
    x, y = np.maximum(np.array(pixels.shape[1::-1]) - _SIDE, 0) // 2
    pixels = np.ascontiguousarray(pixels[y : y + _SIDE, x : x + _SIDE])
    own = [item for item in photo.objects if item.label == detector.label and not item.ignore]
    outlined = own if all(item.polygons for item in own) else []
    rings = np.reshape([resample(max(one.polygons, key=len), POINTS, closed=True) for one in outlined], (-1, POINTS, 2))
    evidence, usual = detector.evidence(pixels), np.exp(np.median(detector.prior.sizes[:, 1]))
    blobs = cv2.connectedComponents((evidence.foreground > 0.5).view(np.uint8))[1].astype(int)
    return Scene(
        photo, pixels, evidence, blobs, np.bincount(blobs.ravel()) / usual, from_photo(rings, scales) - complex(x, y)
    )


def explain(detector: CrowdDetector, scene: Scene) -> Explanation:
    return detector.explain(ImageContext(scene.pixels), 1.0)


def tangle_panels(tangle: Tangle, explained: Explanation) -> dict[str, Panel]:
    canvas, maps, own = tangle.canvas, tangle.scene.evidence, tangle.holds(explained.hypotheses.rings)
    found, margins, dim = explained.hypotheses.take(own), explained.margins[own], canvas.photo(0.55)
    fits = found.take(found.sources == FITTED)

    def thin(rings: Array, colour: str, opacity: float = 0.75) -> Stroke:
        return Stroke(ring_curves(rings), colour, 1.2, opacity=opacity)

    regions = thin(found.rings[found.sources != FITTED], CHALK, 0.9)
    return {
        "photo": Panel("Photo", "How many objects are here, and where does each run?", canvas.photo()),
        "blob": Panel(
            "Blob", "The pixel evidence is one blob. Red marks where two objects seem to touch.",
            canvas.maps((maps.foreground * (0.25 + 0.75 * tangle.blob), FOREGROUND), (maps.contact, CONTACT)),
        ),
        "starts": Panel(
            "Starts", "Training shapes, in yellow, are laid against the boundary. The blob's own pieces are white.",
            dim.adding(thin(fits.starts, theme.GUESS), regions),
        ),
        "fits": Panel(
            "Fits", f"Each start slides and bends onto the evidence, which leaves {counted(len(fits), 'fit')}.",
            dim.adding(thin(fits.rings, FOREGROUND), regions),
        ),
        "verified": Panel(
            "Verified", f"The verifier accepts {(margins > 0).sum()} of {len(found)}, in green. The rest are red.",
            dim.adding(thin(found.rings[margins <= 0], CONTACT, 0.55), thin(found.rings[margins > 0], BRIGHT[1], 1)),
        ),
        "chosen": Panel(
            "Chosen set", "The set that explains most is kept. Objects may cross, but a pixel counts only once.",
            resolved_sketch(tangle, tangle.chosen(explained)),
        ),
    }  # fmt: skip


def resolved_sketch(tangle: Tangle, rings: Array) -> Sketch:
    return tangle.canvas.photo(0.8).adding(*each_in_a_colour(ring_curves(rings)))
