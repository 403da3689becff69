"""The outline of a detection: a TPS-RPM fit, held to plausible shapes by PCA or kernel PCA."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.settings import SettingsBase, setting
from ..contours.edges import EdgeSettings, blurred, find_edges
from ..data.crops import ImagePyramid
from ..data.detections import Outline
from ..data.frame import Frame, Windows
from ..deformation.modes import Modes, fit_modes
from ..deformation.settings import ModeSettings
from ..geometry.poses import Poses
from ..learning.refinement import Refinement, edge_targets
from ..matching.curves import Curves
from ..matching.rpm import Match, MatchSettings, Targets, match_shape, misfits
from ..matching.snapping import snap
from ..segmentation.cut import Cues, RegionSettings, read_cues
from ..segmentation.foreground import Foreground
from ..segmentation.segmenter import Region, Segmenter

_SLACK = 0.25  # a detected box is only roughly right
_OBJECTNESS_WEIGHT = 0.8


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
    """In canonical units."""

    match: Match
    points: Array
    quality: float  # how much of the constrained shape lies on edges, plus its region's weighted objectness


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

    @property
    def frame(self) -> Frame:
        return self.segmenter.frame

    def fit(self, image: ImagePyramid, pose: Poses) -> Fit:
        """The shape fitted to the object at a single pose."""
        pixels, seen = self.frame.cut(image, pose)
        if self.segmenter.settings.enabled and self.shape.closed:
            cues = read_cues(pixels, seen, self.frame.outward)
            if candidates := self.segmenter.candidates(cues):
                return self._fit_region(cues, candidates)
        match = self._match(edge_targets(find_edges(pixels, self.edges), self.frame))
        return Fit(match, match.points, float(match.support.mean()))

    def in_photo(self, points: Array, image: ImagePyramid, pose: Poses) -> Outline:
        """Canonical points as curves in the photo. Those of a part that is cut off lie along its border."""
        return self.shape.curves(self.frame.to_photo(points, pose).clip(0, [image.width, image.height]))

    def fit_features(self, image: ImagePyramid, pose: Poses) -> Array:
        """The fit's quality, plausibility and first three mode scores, which some verifiers of format 1 read."""
        fit, model, row = self.fit(image, pose), self.modes.kpca, np.zeros(5, np.float32)
        scores = (model.scores(fit.points) / np.sqrt(model.components.total + 1e-12))[:3]
        row[:2], row[2 : 2 + len(scores)] = (2 * fit.quality, model.plausibility(fit.points)), scores / 4
        return row

    def _fit_region(self, cues: Cues, candidates: list[Region]) -> Fit:
        segmenter = self.segmenter
        region = segmenter.vote(candidates, cues)
        match = self._match(region.boundary)
        points = match.points
        if self.settings.snap:
            # The fit says where this object's limbs are, which the class's prior cannot, so it guides one more mask.
            settings = replace(segmenter.settings, trials=1, prior=self.guided_prior, bias=self.guided_bias)
            guided = replace(segmenter, prior=blurred(self.frame.filled(points), 2), settings=settings)
            region = segmenter.vote(candidates + guided.candidates(cues), cues)
            points = snap(self.shape, points, region.boundary)
        return Fit(match, points, float(match.support.mean()) + self.objectness_weight * region.objectness)

    def _match(self, targets: Targets) -> Match:
        constraint = {"pca": self.modes.pca.constrain, "kpca": self.modes.kpca.constrain}.get(self.settings.constraint)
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


@stage(per_group=True, cached=False)
def make_outliner(
    windows: Windows,
    regions: Foreground,
    refinement: Refinement,
    modes: Modes,
    edge_settings: EdgeSettings,
    region_settings: RegionSettings,
    settings: OutlineSettings,
) -> Outliner:
    segmenter = Segmenter(windows.frame, regions.prior, regions.silhouettes, region_settings, _SLACK)
    support = np.array([match.support.mean() for match in refinement.annealings])
    usual = float(np.median(support + _OBJECTNESS_WEIGHT * regions.objectness))
    return Outliner(segmenter, refinement.shape, refinement.matches, usual, modes, edge_settings, settings)
