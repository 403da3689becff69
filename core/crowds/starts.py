"""Where fits start in a clump: training shapes laid against each stretch of boundary that is not yet explained."""

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled
from ..geometry.procrustes import as_complex
from .prior import ShapePrior
from .rings import outward_normals, thicknesses

_ANCHORS = 12  # the points of a shape that are tried against the boundary
_HEADINGS = 48
_CHECKS = 20  # the points at which a placement is scored


def placed_exemplars(interior: Array, unexplained: Array, prior: ShapePrior) -> Array:
    """For boundary points in the `unexplained` mask, about a thickness apart, the training shape that fits best."""
    exemplars = as_complex(prior.exemplars)
    thickness, normals = thicknesses(exemplars), outward_normals(exemplars)
    points, facings = _boundary(interior, unexplained, 1.2 * float(np.median(thickness)))
    anchors, checks = (np.linspace(0, exemplars.shape[1], n, endpoint=False).astype(int) for n in (_ANCHORS, _CHECKS))
    checks = np.concatenate([checks[::2], checks[1::2]])
    # Every shape with one anchor at the origin and that anchor's normal along x.
    turns = normals[:, anchors, None].conj()
    shapes = ((exemplars[:, None] - exemplars[:, anchors, None]) * turns).reshape(-1, exemplars.shape[1])
    offsets = (0.35 * thickness[:, None, None] * normals[:, None, checks] * turns).reshape(-1, _CHECKS)
    probes = np.stack([shapes[:, checks] - offsets, shapes[:, checks] + offsets], axis=-1)
    # With a margin as wide as any shape, the probes need no bounds checks.
    margin = int(abs(probes).max()) + 2
    levels = cv2.GaussianBlur((127 * interior).astype(np.uint8), (0, 0), 0.15 * float(np.median(thickness)))
    levels = np.pad(levels, margin, constant_values=40)
    places = (points.imag.astype(int) + margin) * levels.shape[1] + points.real.astype(int) + margin
    headings = np.round(np.angle(facings) / (2 * np.pi) * _HEADINGS).astype(int) % _HEADINGS
    best, facings = np.empty(len(points), np.int64), np.exp(2j * np.pi * headings / _HEADINGS)
    order = np.argsort(headings, kind="stable")
    _best_placements(levels.ravel(), levels.shape[1], places, facings, order, probes, best)
    return (points + 0.5 * facings)[:, None] + facings[:, None] * shapes[best]


def _boundary(interior: Array, unexplained: Array, spacing: float) -> tuple[Array, Array]:
    """One boundary point, and the direction out of the object, for each grid cell and each quarter of the compass."""
    mask = (interior > 0.5).view(np.uint8)
    rows, columns = np.nonzero((mask > cv2.erode(mask, np.ones((3, 3), np.uint8))) & unexplained)
    smooth = np.pad(cv2.GaussianBlur(interior, (0, 0), 0.2 * spacing), 1, mode="edge")
    falls = smooth[rows + 1, columns] - smooth[rows + 1, columns + 2]
    falls = falls + 1j * (smooth[rows, columns + 1] - smooth[rows + 2, columns + 1])
    order = np.argsort(-abs(falls), kind="stable")
    cells = ((rows // spacing) * interior.shape[1] + columns // spacing) * 2 + (falls.real + 0.4 * falls.imag > 0)
    chosen = order[np.unique(cells[order], return_index=True)[1]]
    return columns[chosen] + 1j * rows[chosen], falls[chosen]


@compiled(fastmath=True)
def _best_placements(
    levels: Array, width: int, places: Array, facings: Array, order: Array, probes: Array, best: Array
) -> None:
    """A placement scores where it has object just inside its outline, and more if it has none just outside."""
    steps, facing = np.empty(probes.size, np.int32), 0j
    for index in order:
        if facings[index] != facing:
            facing = facings[index]
            for k, probe in enumerate(probes.ravel()):
                turned = probe * facing
                steps[k] = np.int32(np.rint(turned.imag)) * width + np.int32(np.rint(turned.real))
        most, place = -1, places[index]
        for shape in range(len(probes)):
            score = 0
            for k in range(_CHECKS):
                at = np.uint64(2 * (shape * _CHECKS + k))
                inner, outer = levels[np.uint64(place + steps[at])], levels[np.uint64(place + steps[at + np.uint64(1)])]
                score += inner * (254 - outer)
                # A placement that does this badly on half its probes will not be the best.
                if k == _CHECKS // 2 - 1 and 3 * score < most:
                    break
            if score > most:
                most, best[index] = score, shape
