"""How the shape model holds an outline: its fit guides a cut, and it takes back what a snap has made implausible."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..base.arrays import Array
from ..data.frame import Frame
from ..deformation.models import ShapeModel
from ..matching.curves import subdivided
from ..matching.rpm import Match
from ..matching.snapping import smoothed


@dataclass(frozen=True, eq=False)
class Hold:
    trial: tuple[float, ...] = (0.5, 0.0, 0.1, 0.5, 0.8)  # of the guided cut, as in `Segmenter.trials`
    weight: float = 1.2  # the log-odds well inside the fit, and against well outside it
    softness: float = 6.0  # pixels of the window over which they change
    allowance: float = 2.0  # how far a point may lie from the plausible shape, in usual gaps between training shapes
    firm: float = 0.6  # the edge strength at which a stretch of the outline stands, however far it lies

    def odds(self, match: Match, model: ShapeModel | None, frame: Frame) -> Array:
        """Log-odds for each pixel of the window, from its signed distance to the plausible shape nearest the match."""
        points = model.constrain(match.points, match.support + 0.01) if model else match.points
        inside = frame.filled(points).astype(np.uint8)
        within, beyond = (cv2.distanceTransform(mask, cv2.DIST_L2, 3).clip(0, 1e3) for mask in (inside, 1 - inside))
        return self.weight * np.tanh((within - beyond) / self.softness)

    def plausible(self, ring: Array, edges: Array, model: ShapeModel) -> Array:
        """A snapped ring whose stretches that follow no edge and stray from the model are put back on it.

        `ring` has the same number of points for each of the model's, and `edges` has the edge strength at each.
        """
        density = len(ring) // len(model.mean)
        points, strength = ring[::density], smoothed(edges.reshape(-1, density).mean(axis=1), 2)
        nearest = model.constrain(points, strength**2, rounds=2)
        # The model's shapes have a centroid size of 1, so its gaps scale with the spread of the points.
        usual = model.reach * np.sqrt(points.var(axis=0).sum()) + 1e-12
        stray = smoothed(np.hypot(*(nearest - points).T), 2) / usual
        refused = smoothed(((stray > self.allowance) & (strength < self.firm)).astype(float), 1.5)
        return ring + subdivided(refused[:, None], density) * (subdivided(nearest, density) - ring)
