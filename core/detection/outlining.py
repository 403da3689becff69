"""The outline of a detection: a TPS-RPM fit, held to plausible shapes by PCA or kernel PCA."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.settings import SettingsBase, setting
from ..contours.edges import EdgeSettings, blurred, find_edges
from ..data.crops import ImagePyramid
from ..data.detections import Outline
from ..data.frame import Frame, Windows
from ..deformation.models import ShapeModel
from ..deformation.modes import Modes, fit_modes
from ..deformation.settings import ModeSettings
from ..geometry.boxes import areas
from ..geometry.polylines import closed_up
from ..geometry.poses import Poses
from ..learning.examples import Positives
from ..learning.refinement import Refinement, edge_targets
from ..learning.sam_outlines import is_neural
from ..matching.curves import Curves, subdivided
from ..matching.rpm import Match, MatchSettings, Targets, match_shape, misfits
from ..matching.snapping import snap
from ..segmentation.appearance import Appearance, describe, logit
from ..segmentation.boundary import refine_rings
from ..segmentation.cut import Cues, RegionSettings, largest_ring, read_cues
from ..segmentation.details import Details, guess_details
from ..segmentation.foreground import Foreground
from ..segmentation.patch_head import PatchHead, window_size
from ..segmentation.segmenter import Region, Segmenter
from .holding import Hold

_SLACK = 0.25  # a detected box is only roughly right
_OBJECTNESS_WEIGHT = 0.8
_DENSITY = 4
_REACH = 2.5
_GUESSED_TRUST = 0.25  # how much a guessed mask teaches the patch head, beside a given one


@dataclass(frozen=True)
class OutlineSettings(SettingsBase):
    constraint: str = setting(
        "kpca", "Shape constraint", "The model that holds the fit to plausible shapes.", choices=("kpca", "pca", "none")
    )
    snap: bool = setting(
        True, "Snap to the region", "Finish by sliding the fitted points onto the region's boundary, in order."
    )
    match: MatchSettings = field(default_factory=MatchSettings)


@dataclass(frozen=True, eq=False)
class Fit:
    match: Match  # in canonical units
    points: Array  # likewise, one for each of the shape's
    quality: float  # how much of the constrained shape lies on edges, plus its region's weighted objectness
    outline: Outline = ()  # in the photo, with any holes and pieces


@dataclass(frozen=True, eq=False)
class Outliner:
    """The shape model of one group."""

    segmenter: Segmenter
    shape: Curves
    matches: Array  # (n, p, 2): the shape as it was found in the training windows
    usual_quality: float  # of those fits
    modes: Modes
    edges: EdgeSettings
    settings: OutlineSettings
    objectness_weight: float = _OBJECTNESS_WEIGHT
    guided_prior: float = 0.5  # the prior weight and the bias of the mask that the fit guides
    guided_bias: float = -0.3
    # The defaults from here on leave out steps that models of format 1 do not have.
    appearance: Appearance | None = None
    details: Details | None = None
    hold: Hold | None = None
    density: int = 1  # points of an outline for each point of the shape
    reach: float = 0.0  # how far the outline may move onto the photo's own edges, in pixels of the window
    patch_head: PatchHead | None = None

    def __post_init__(self) -> None:
        """Compiled loops trust these sizes, and a model file may have been edited or damaged."""
        if (
            (self.appearance and not self.appearance.suits(self.frame))
            or (self.details and self.details.places.shape != (2, *self.frame.size[::-1]))
            or not (1 <= self.density <= 100 and 0 <= self.reach <= 100)
        ):
            raise ValueError("The outliner's parts do not fit together.")

    @property
    def frame(self) -> Frame:
        return self.segmenter.frame

    def fit(self, image: ImagePyramid, pose: Poses) -> Fit:
        """The shape fitted to the object at a single pose."""
        pixels, seen = self.frame.cut(image, pose)
        if (segmenter := self.segmenter).settings.enabled and self.shape.closed:
            cues = read_cues(pixels, seen, self.frame.outward)
            if self.appearance:
                chances = self.appearance.chances(describe(cues, self.frame, segmenter.prior))
                if self.patch_head:
                    chances = self.patch_head.chances(image, pose, self.frame, chances)
                segmenter = replace(segmenter, prior=chances)
            if candidates := segmenter.candidates(cues):
                return self._fit_region(segmenter, cues, candidates, image, pose)
        match = self._match(edge_targets(find_edges(pixels, self.edges), self.frame))
        return Fit(match, match.points, float(match.support.mean()), self.in_photo(match.points, image, pose))

    def in_photo(self, points: Array, image: ImagePyramid, pose: Poses) -> Outline:
        """The shape's canonical points as curves in the photo. Those of a part that is cut off lie along its border."""
        return self.shape.curves(self._placed(subdivided(points, self.density), image, pose))

    def fit_features(self, image: ImagePyramid, pose: Poses) -> Array:
        """The fit's quality, plausibility and first three mode scores, which some verifiers of format 1 read."""
        fit, model, row = self.fit(image, pose), self.modes.kpca, np.zeros(5, np.float32)
        scores = (model.scores(fit.points) / np.sqrt(model.components.total + 1e-12))[:3]
        row[:2], row[2 : 2 + len(scores)] = (2 * fit.quality, model.plausibility(fit.points)), scores / 4
        return row

    def _fit_region(
        self, segmenter: Segmenter, cues: Cues, candidates: list[Region], image: ImagePyramid, pose: Poses
    ) -> Fit:
        region = segmenter.vote(candidates, cues)
        match = self._match(region.boundary)
        if self.settings.snap:
            region = segmenter.vote(candidates + self._guided(segmenter, cues, match), cues)
            ring = snap(self.shape, match.points, region.boundary, self.density)
            if self.hold and self._model:
                ring = self.hold.plausible(ring, self.frame.sample(cues.edges, ring), self._model)
            outline = self._finished([ring, *self._details(segmenter, cues, self.frame.filled(ring))], image, pose)
            points = ring[:: self.density]
        else:
            points, outline = match.points, self.in_photo(match.points, image, pose)
        return Fit(match, points, float(match.support.mean()) + self.objectness_weight * region.objectness, outline)

    def _guided(self, segmenter: Segmenter, cues: Cues, match: Match) -> list[Region]:
        """The fit says where this object's limbs are, which the class's prior cannot, so it guides one more mask."""
        if self.hold:
            guide = self.hold.odds(match, self._model, self.frame)
            return replace(segmenter, trials=(self.hold.trial,)).candidates(cues, guide)
        settings = replace(segmenter.settings, trials=1, prior=self.guided_prior, bias=self.guided_bias)
        return replace(segmenter, prior=blurred(self.frame.filled(match.points), 2), settings=settings).candidates(cues)

    def _details(self, segmenter: Segmenter, cues: Cues, mask: Array) -> list[Array]:
        """The canonical rings of the holes and pieces."""
        if not self.details:
            return []
        odds = segmenter.settings.prior * logit(segmenter.prior, segmenter.least_prior) - segmenter.barred
        blobs = self.details.usual(mask, guess_details(cues, mask, odds))
        most = len(self.shape.points) * self.density
        rings = (largest_ring(blob.astype(np.float32), 12 + int(most * blob.mean() ** 0.5), 0) for blob in blobs)
        return [self.frame.from_pixels(ring) for ring in rings if ring is not None]

    def _finished(self, rings: Sequence[Array], image: ImagePyramid, pose: Poses) -> Outline:
        """Canonical rings as closed curves on the edges of the photo's own pixels."""
        rings = [self._placed(ring, image, pose) for ring in rings]
        if self.reach:
            pixel = float(np.sqrt(areas(pose.boxes) / self.frame.aspect)) * self.frame.pixel
            pixels = image.original() if image.original else image.pixels
            scale = np.divide(pixels.shape[1::-1], [image.width, image.height])
            refined = refine_rings([ring * scale for ring in rings], pixels, max(self.reach * pixel * scale[0], 2))
            rings = [ring / scale for ring in refined]
        return tuple(map(closed_up, rings))

    def _placed(self, points: Array, image: ImagePyramid, pose: Poses) -> Array:
        return self.frame.to_photo(points, pose).clip(0, [image.width, image.height])

    @property
    def _model(self) -> ShapeModel | None:
        return {"pca": self.modes.pca, "kpca": self.modes.kpca}.get(self.settings.constraint)

    def _match(self, targets: Targets) -> Match:
        constraint = self._model.constrain if self._model else None
        return match_shape(self.shape, self._start(targets), targets, self.settings.match, constraint)

    def _start(self, targets: Targets) -> Array:
        """Annealing cannot undo a wrong pose, so start from the known shape that lies nearest the boundary."""
        if not targets.directed:
            return self.shape.points
        known = np.concatenate([self.shape.points[None], self.matches])
        return known[misfits(known, targets).argmin()]


@stage("Learning the modes", cost=2, per_group=True)
def learn_modes(refinement: Refinement, settings: ModeSettings, rng: np.random.Generator) -> Modes:
    return fit_modes(refinement.matches, settings, rng=rng)


@stage("Teaching DINOv2 the masks", cost=2, per_group=True)
def learn_patch_head(
    examples: Positives,
    windows: Windows,
    regions: Foreground,
    image: Callable[[int], ImagePyramid],
    rng: np.random.Generator,
) -> PatchHead:
    frame, poses = windows.frame, examples.poses.grown(windows.frame.span)
    pixels = np.array([image(examples.photos[i]).warp(poses[i], window_size(frame)) for i in windows.examples.tolist()])
    trust = np.array([1 if rings else _GUESSED_TRUST for rings in windows.outlines])
    return PatchHead.learnt(pixels, regions.masks, trust, rng)


@stage(per_group=True, cached=False, only_if={"patch_head": is_neural})
def make_outliner(
    windows: Windows,
    regions: Foreground,
    refinement: Refinement,
    modes: Modes,
    edge_settings: EdgeSettings,
    region_settings: RegionSettings,
    settings: OutlineSettings,
    patch_head: PatchHead | None = None,
) -> Outliner:
    segmenter = Segmenter(windows.frame, regions.prior, regions.silhouettes, region_settings, _SLACK)
    support = np.array([match.support.mean() for match in refinement.annealings])
    usual = float(np.median(support + _OBJECTNESS_WEIGHT * regions.objectness))
    return Outliner(
        segmenter.tuned_for_appearance() if regions.appearance else segmenter,
        refinement.shape, refinement.matches, usual, modes, edge_settings, settings,
        appearance=regions.appearance, details=regions.details, hold=Hold(),
        density=_DENSITY if refinement.shape.closed else 1, reach=_REACH, patch_head=patch_head,
    )  # fmt: skip
