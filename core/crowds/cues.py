"""What speaks for and against each hypothesis: the pixel evidence along and inside it, its shape and its appearance."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..segmentation.pixel_classifier import PixelEvidence
from .prior import ShapePrior, clockwise, log_sizes
from .rings import concavities, filled, outward_normals, thicknesses, turning, values_at

_POINTS = 50


@dataclass(frozen=True, eq=False)
class HypothesisCues:
    """A row for each hypothesis."""

    evidence: Array
    shape: Array
    merit: Array  # from 0 to 1: how good it looks before anything is learnt about mistakes


def read_cues(rings: Array, evidence: PixelEvidence, prior: ShapePrior, constraint: str) -> HypothesisCues:
    """`rings` are numbered, and lie inside the image."""
    (height, width), points = evidence.foreground.shape, rings[:, :: max(rings.shape[1] // _POINTS, 1)]
    step = 1.5 * outward_normals(points)
    border = (abs(2 * points.real + 1 - width) > width - 1.2) | (abs(2 * points.imag + 1 - height) > height - 1.2)
    inner, outer = (values_at(evidence.interior, points + side * step) for side in (-1, 1))
    edge = np.where(border, inner, (inner - outer).clip(0))
    hidden = np.minimum(inner, outer) * ~border
    corners = turning(points, 1).clip(0) ** 2 + 1e-3
    corners /= corners.sum(axis=1, keepdims=True)
    runs, cut_off = filled(rings, (height, width)), border.mean(axis=1)
    inside, support, ends = runs.means(evidence.foreground), edge.mean(axis=1), (corners * hidden).sum(axis=1)
    crossed, depths = runs.means(evidence.contact * evidence.depth), values_at(evidence.depth, points) * ~border
    weakest = np.sort(values_at(evidence.foreground, points - step), axis=1)[:, : points.shape[1] // 6].mean(axis=1)
    core = values_at(evidence.depth, points - 0.4 * thicknesses(points)[:, None] * step)
    pixel_cues = [
        3 * inside, 3 * support, 2 * ends, 2 * hidden.mean(axis=1), weakest, (corners * edge).sum(axis=1),
        3 * runs.means(evidence.contact), 15 * crossed, 3 * runs.means(evidence.depth), 3 * depths.mean(axis=1),
        depths.max(axis=1), 2 * cut_off, 2 * core.mean(axis=1), core.min(axis=1), core.max(axis=1),
    ]  # fmt: skip
    sizes, (shapes, _) = prior.size_scores(rings), prior.aligned(clockwise(rings))
    oddness = np.zeros(len(rings))
    if constraint != "none":
        oddness = np.linalg.norm(shapes - prior.projected(shapes, constraint), axis=1) / prior.usual_residual
    # Part of an object that runs off the photo has neither the class's size nor its shape.
    whole = np.exp(-8 * cut_off)
    dents = concavities(points)
    necked = (dents[1] - prior.usual_neck).clip(0) * (constraint != "none")
    unlike = whole * (np.square(sizes).sum(axis=1) / 40 + oddness**2 / 60) + (necked / 1.5) ** 2
    # Yet it is no larger than a whole one, and a mere sliver along the border is more often the photo's frame.
    too_long = (log_sizes(points)[:, 0] - prior.sizes[:, 0].max()).clip(0)
    unlike += 4 * (1 - whole) * too_long + 3 * (cut_off - 0.3).clip(0)
    merit = inside * (0.3 + 0.7 * support) * (1 - 0.4 * ends) / (1 + unlike)
    shape_cues = [*np.arcsinh(sizes / 2).T, np.log1p(oddness), 3 * cut_off, *dents]
    return HypothesisCues(
        np.column_stack(pixel_cues).astype(np.float32), np.column_stack(shape_cues).astype(np.float32), merit
    )


def appearance(rings: Array, colours: Array) -> dict[str, Array]:
    """Descriptors of the photo along and inside numbered rings, which follow the object however it turns and bends."""
    points = rings[:, np.linspace(0, rings.shape[1], 48, endpoint=False).astype(int)]
    inward = -outward_normals(points) * thicknesses(rings)[:, None]
    places = points[:, None] + np.array([-0.3, 0.12, 0.3, 0.5])[:, None] * inward[:, None]
    samples = np.stack([values_at(np.ascontiguousarray(colours[..., k]), places) for k in range(3)], axis=1)
    contrast = samples[:, :, 1:] - np.median(samples[:, :, :1], axis=3, keepdims=True)
    contrast = contrast / np.sqrt(abs(contrast) + 0.05)
    along = contrast.mean(axis=2).reshape(len(rings), 3, 12, 4).mean(axis=3)
    spread = np.sort(contrast.reshape(len(rings), 3, 3 * 48), axis=2)[..., 6::12]
    return {"colours along": along.reshape(-1, 36), "colour quantiles": spread.reshape(-1, 36)}
