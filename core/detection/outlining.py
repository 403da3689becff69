"""The outline of a detection: a TPS-RPM fit, held to plausible shapes by PCA or kernel PCA."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..base.arrays import Array
from ..base.settings import SettingsBase, setting
from ..contours.edges import EdgeSettings, blurred, find_edges
from ..contours.regions import Cues, RegionSettings, read_cues
from ..data.crops import Octaves
from ..data.detections import Outline
from ..deformation.modes import Modes
from ..learning.candidates import Region, agreed_region, cut_regions
from ..learning.foreground import Foreground
from ..learning.refinement import Refinement, edge_targets
from ..learning.windows import Frame
from ..matching.rpm import Match, MatchSettings, Targets, match_shape, misfits
from ..matching.shape import Shape
from ..matching.snapping import snap

_SLACK = 0.25  # a detected box is only roughly right
_GUIDED_PRIOR, _GUIDED_BIAS = 0.5, -0.3
_MERIT_WEIGHT = 0.8
_MODES_DESCRIBED = 3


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
    merit: float = 0.0  # of the region, where there is one

    @property
    def quality(self) -> float:
        """How much of the constrained shape lies on edges, and how object-like the region is."""
        return float(self.match.support.mean()) + _MERIT_WEIGHT * self.merit


@dataclass(frozen=True, eq=False)
class Outliner:
    """The shape model of one group."""

    frame: Frame
    prior: Array
    silhouettes: Array
    shape: Shape
    matches: Array  # (n, p, 2): the shape as it was found in the training windows
    usual_quality: float  # of those fits
    modes: Modes
    edges: EdgeSettings
    regions: RegionSettings
    settings: OutlineSettings

    def fit(self, photo: Octaves, box: Array, flip: bool, tilt: float) -> Fit:
        pixels, seen = self.frame.cut(photo, box, flip, tilt)
        if self.regions.enabled and self.shape.closed:
            cues = read_cues(pixels, seen, self.frame.outward)
            if cuts := cut_regions(cues, self.frame, self.prior, self.silhouettes, _SLACK, self.regions):
                return self._fit_region(cues, cuts)
        match = self._match(edge_targets(find_edges(pixels, self.edges), self.frame))
        return Fit(match, match.points)

    def placed(self, points: Array, photo: Octaves, box: Array, flip: bool, tilt: float) -> Outline:
        """Canonical points as curves in the photo. Those of a part that is cut off lie along its border."""
        return self.shape.curves(self.frame.to_photo(points, box, flip, tilt).clip(0, [photo.width, photo.height]))

    def describe(self, fit: Fit) -> Array:
        """How well the shape fits, how plausible it is, and its first mode scores: a descriptor for the verifier."""
        model, row = self.modes.kpca, np.zeros(2 + _MODES_DESCRIBED, np.float32)
        scores = (model.scores(fit.points) / np.sqrt(model.components.total + 1e-12))[:_MODES_DESCRIBED]
        row[:2], row[2 : 2 + len(scores)] = (2 * fit.quality, model.plausibility(fit.points)), scores / 4
        return row

    def _fit_region(self, cues: Cues, cuts: list[Region]) -> Fit:
        region = agreed_region(cuts, cues, self.frame, self.silhouettes)
        match = self._match(region.boundary)
        if not self.settings.snap:
            return Fit(match, match.points, region.merit)
        # The fit knows where this object's limbs should be, which the class's prior cannot: let it guide one more cut.
        guided = replace(self.regions, trials=1, prior=_GUIDED_PRIOR, bias=_GUIDED_BIAS)
        prior = blurred(self.frame.filled(match.points), 2)
        again = cut_regions(cues, self.frame, prior, self.silhouettes, _SLACK, guided)
        region = agreed_region(cuts + again, cues, self.frame, self.silhouettes)
        return Fit(match, snap(self.shape, match.points, region.boundary), region.merit)

    def _match(self, targets: Targets) -> Match:
        constraint = {"pca": self.modes.pca.constrain, "kpca": self.modes.kpca.constrain}.get(self.settings.constraint)
        return match_shape(self.shape, self._start(targets), targets, self.settings.match, constraint)

    def _start(self, targets: Targets) -> Array:
        """Annealing cannot undo a wrong pose, so start from the known shape that lies nearest the boundary."""
        if not targets.directed:
            return self.shape.points
        known = np.concatenate([self.shape.points[None], self.matches])
        return known[misfits(known, targets).argmin()]


def usual_quality(refined: Refinement, regions: Foreground) -> float:
    fits = zip(refined.annealings, refined.fits[-1], regions.merits, strict=True)
    return float(np.median([Fit(*fit).quality for fit in fits]))
