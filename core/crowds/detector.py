"""One class found from pixel evidence: hypothesise, verify, and choose the set that explains the photo."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.parallel import thread_map
from ..data.detections import Detections
from ..deformation.settings import ModeSettings
from ..detection.context import ImageContext
from ..detection.detector import Call, LearntShape, call_now
from ..detection.outlining import OutlineSettings
from ..detection.scoring import summed
from ..geometry.boxes import bounding, centres
from ..geometry.polylines import closed_up
from ..geometry.procrustes import as_points
from ..learning.examples import ExampleSettings
from ..learning.training_set import TrainingSet
from ..segmentation.boundary import refine_rings
from ..segmentation.pixel_classifier import PixelClassifier, PixelEvidence
from ..segmentation.pixel_features import COUNT, FeaturePyramid
from .heads import learn_head
from .holes import holes_in
from .outlines import POINTS, teaching_rings
from .prior import ShapePrior, learn_prior, upright
from .rings import ring_boxes, signed_areas
from .search import Hypotheses, hypothesise
from .self_training import LearntPixels
from .tiles import at_scale, from_photo, tiles, to_photo
from .training_tiles import TrainingTile, WorkingScale, containers
from .trial import PixelTrial
from .verifier import Judge

_TILE = 1100
_SEAM = 4  # a tile also keeps hypotheses centred this far outside its core, so that none falls between two
_MOST_ENLARGED = 2.0
_PACKED = 8  # objects a training tile; fewer say too little of a new photo's magnification
_FEWEST = 4
_MEDIOCRE, _POOR = 0.4, 0.55  # merits
_MOST_DOUBLED = 4_000_000  # working pixels
_COARSE = 0.35  # below this working scale, outlines are finished on the photo's own pixels


@dataclass(frozen=True, eq=False)
class Explanation:
    """How one image was explained, in working pixels."""

    hypotheses: Hypotheses
    margins: Array  # the verifier's, for each hypothesis
    chosen: Array  # the rows that are kept
    terms: dict[str, Array]  # of their scores' log-odds
    pixels: Array
    scales: Array  # working pixels for each pixel of the photo, across and down

    @property
    def worth(self) -> float:
        """The area of the photo that is explained, weighted by how well. Pieces of objects count for little."""
        return float(self.areas @ (self.hypotheses.merit[self.chosen] - _MEDIOCRE).clip(0) / self.scales.prod())

    @property
    def areas(self) -> Array:
        return abs(signed_areas(self.hypotheses.rings[self.chosen]))

    def zoom(self, prior: ShapePrior) -> float:
        """A half or two, if the objects are poorly explained and mostly larger or smaller than the boxed; else 1."""
        areas = self.areas + 1
        if len(areas) < _FEWEST or np.average(self.hypotheses.merit[self.chosen], weights=areas) > _POOR:
            return 1
        size, (small, large) = np.average(np.log(areas), weights=areas), np.quantile(prior.sizes[:, 1], [0.15, 0.85])
        return 0.5 if size > large else 2 if size < small and self.pixels.size < 3 * _MOST_DOUBLED else 1


@dataclass(frozen=True, eq=False)
class CrowdDetector:
    label: str
    scale: WorkingScale
    aspects: Array  # the training photos' ratios of long to short side, if all are of one size; else empty
    pixels: PixelClassifier
    prior: ShapePrior
    constraint: str
    judge: Judge
    packed: bool  # other magnifications may be tried
    hollow: bool  # holes are sought
    rivals: tuple[str, ...]  # the classes that are never on the same object as this one

    @property
    def shapes(self) -> tuple[LearntShape, ...]:
        return (LearntShape(self.prior.shape, self.prior.matches, self.prior.modes),)

    @property
    def parts(self) -> tuple[object, ...]:
        """The objects whose methods `find` calls through `call`."""
        return (self,)

    def fits_together(self) -> bool:
        """Whether the arrays have the shapes that the compiled loops assume."""
        prior, weights = self.prior, self.pixels.network.weights
        shapes = prior.matches, prior.exemplars, prior.modes.pca.examples, prior.modes.kpca.examples
        return (
            all(len(item) and item.shape[1:] == (POINTS, 2) for item in (*shapes, prior.modes.pca.mean[None]))
            and prior.numbering.fits_together()
            and (prior.head is None or prior.head.shape == (8,))
            and prior.sizes.shape == (len(prior.matches), 2)
            and [len(layer) for layer in weights] + [3] == [COUNT] + [layer.shape[1] for layer in weights]
        )

    def side_for(self, width: int, height: int) -> int:
        """The long side, in pixels, to which a photo of this size may be shrunk for the search."""
        return int(np.ceil(max(width, height) * max(self.factors(width, height))))

    def factors(self, width: int, height: int) -> list[float]:
        """The working scales to try. A photo shaped like the training photos may show their view at another size."""
        first, second = (self.scale.of(width, height, share) for share in (self.scale.by_share, True))
        same_view = (abs(np.log(self.aspects * min(width, height) / max(width, height))) < 0.03).any()
        other = same_view and abs(np.log(second / first)) > 0.2 and second < _MOST_ENLARGED * max(first, 1)
        return [min(first, 2 * _MOST_ENLARGED), *[second] * bool(other)]

    def find(self, image: ImageContext, *, keep_weak: bool, outlines: bool, call: Call = call_now) -> Detections:
        """Outlines come whether or not they are wanted, since the search is made of them."""
        found = call(self.search, image)
        return found if keep_weak else found[found.scores >= 0.5]

    def search(self, image: ImageContext) -> Detections:
        size = image.width, image.height
        best = max((self.explain(image, factor) for factor in self.factors(*size)), key=lambda one: one.worth)
        if self.packed and (zoom := best.zoom(self.prior)) != 1:
            whole = ImageContext(image.original(), size) if image.original and zoom > 1 else image
            other = self.explain(whole, zoom * best.scales.max())
            best = other if other.worth > 2 * best.worth else best
        chosen = best.hypotheses.take(best.chosen)
        rings = self.prior.renumbered(chosen.rings, best.pixels)
        points, starts = (to_photo(own, best.scales).clip(0, size) for own in (rings, chosen.starts))
        pixels, scales = best.pixels, best.scales
        if image.original and len(points) and scales.max() < _COARSE:
            pixels, scales = image.original(), np.ones(2)
            points = np.array(refine_rings(list(points), pixels, 1 / best.scales.max()))
        holes = [holes_in(ring, pixels) if self.hollow else [] for ring in from_photo(points, scales)]
        outlines = tuple(
            (closed_up(ring), *(closed_up(hole / scales) for hole in own))
            for ring, own in zip(points, holes, strict=True)
        )
        return Detections(
            (self.label,) * len(rings), bounding(points), 1 / (1 + np.exp(-summed(best.terms))),
            outlines, tuple((closed_up(ring),) for ring in starts), best.terms,
            angles=np.degrees(self.prior.angles(rings)), size=size,
        )  # fmt: skip

    def explain(self, image: ImageContext, factor: float) -> Explanation:
        pixels, scales = at_scale(image.pixels, (image.width, image.height), factor)
        exposure = self.pixels.exposure(pixels)

        def hypotheses(tile: tuple[Array, Array]) -> tuple[Hypotheses, Array]:
            core, (x0, y0, x1, y1) = tile
            features = FeaturePyramid(pixels[y0:y1, x0:x1], *exposure)
            found = hypothesise(self.pixels.evidence(features), self.prior, self.constraint)
            middles = centres(ring_boxes(found.rings)) + (x0, y0)
            found = found.take(((middles > core[:2] - _SEAM) & (middles < core[2:] + _SEAM)).all(axis=1))
            return found.moved(complex(x0, y0)), self.judge.margins(found, features.colours, self.prior)

        parts = thread_map(hypotheses, tiles(pixels.shape, _TILE, self.prior.longest / 2 + 32))
        found, margins = Hypotheses.joined([own for own, _ in parts]), np.concatenate([own for _, own in parts])
        chosen, terms = self.judge.choose(found, margins, pixels.shape[:2])
        return Explanation(found, margins, chosen, self.judge.log_odds(terms), pixels, scales)

    def evidence(self, pixels: Array) -> PixelEvidence:
        """The pixel evidence of an image that is at the working scale."""
        return self.pixels.evidence(FeaturePyramid(pixels, *self.pixels.exposure(pixels)))


def photo_outlines(tiles: list[TrainingTile], pixels: LearntPixels, prior: ShapePrior) -> list[tuple[int, Array]]:
    """For each of `prior.matches`, the number of its training photo and its numbered points in that photo."""
    return [
        (tile.photo, to_photo(ring + complex(*tile.origin), tile.scales))
        for tile, rings in _numbered(tiles, pixels, prior)
        for ring in rings
    ]


def _numbered(tiles: list[TrainingTile], pixels: LearntPixels, prior: ShapePrior) -> list[tuple[TrainingTile, Array]]:
    """Each tile, with the outlines in it that taught the prior."""
    rings, images = (values[prior.kept] for values in teaching_rings(pixels.outlines))
    return [(tile, prior.renumbered(rings[images == index], tile.pixels)) for index, tile in enumerate(tiles)]


@stage("Learning the shape at any angle", cost=3)
def learn_shape_prior(
    tiles: list[TrainingTile],
    pixels: LearntPixels,
    example_settings: ExampleSettings,
    settings: ModeSettings,
    rng: np.random.Generator,
) -> ShapePrior:
    prior = learn_prior(teaching_rings(pixels.outlines)[0], settings, example_settings.mirror, rng)
    if not prior.numbering.half_turn_symmetric:
        return prior
    examples = [(rings, tile.pixels) for tile, rings in _numbered(tiles, pixels, prior)]
    prior = replace(prior, head=learn_head(examples, rng))
    rings = np.concatenate([rings for _, rings in _numbered(tiles, pixels, prior)])
    return replace(prior, matches=as_points(upright(rings)))


@stage(cached=False)
def make_crowd_detector(
    training: TrainingSet,
    pixel_trial: PixelTrial,
    pixels: LearntPixels,
    shape_prior: ShapePrior,
    judge: Judge,
    settings: OutlineSettings,
) -> CrowdDetector:
    sides = np.sort([(photo.width, photo.height) for photo in training.photos], axis=1)
    aspects = np.unique(sides[:, 1] / sides[:, 0]) if sides[:, 1].max() < 1.2 * sides[:, 1].min() else np.empty(0)
    rivals = {item.label for photo in training.photos for item in photo.objects} - containers(training)
    return CrowdDetector(
        training.label, pixel_trial.scale, aspects, pixels.classifier, shape_prior, settings.constraint, judge,
        bool(np.quantile([len(item) for item in pixels.outlines], 0.75) >= _PACKED),
        pixels.hollow, tuple(sorted(rivals - {training.label})),
    )  # fmt: skip
