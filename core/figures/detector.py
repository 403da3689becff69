"""What a detector learnt: its templates, the hard negatives that it mined, and its shapes."""

import numpy as np

from ..contours.gradients import HALF
from ..detection.context import open_image
from ..detection.detector import LearntShape
from ..detection.samples import NEGATIVE_IOU
from ..detection.templates import Template
from ..geometry.boxes import bounding, grown, sizes
from ..pipeline.stages import Stages
from . import theme
from .drawing import box_curve, jpeg_uri
from .learning import SHAPE
from .sketch import CHALK, Sketch, Stroke, as_box, graded

_CROP_SIDE = 200


def template_sketch(template: Template) -> Sketch:
    """In each cell, a line for each direction of edge that speaks for the object."""
    weights = template.weights[..., :HALF]
    rows, columns, directions = np.nonzero(weights > 0)
    turn = directions * np.pi / HALF  # of the gradient; the edge runs across it
    middles, half = np.column_stack([columns, rows]) + 0.5, 0.46 * np.column_stack([-np.sin(turn), np.cos(turn)])
    lines = np.stack([middles - half, middles + half], axis=1)
    strokes = graded(lines, weights[rows, columns, directions], CHALK, 4, levels=8)
    return Sketch((0, 0, weights.shape[1], weights.shape[0]), strokes=tuple(strokes))


def template_title(template: Template) -> str:
    rows, columns = template.grid
    return f"Rotated {np.degrees(template.angle):+.0f}°" if template.angle else f"{columns} × {rows} cells"


def hard_negative_sketches(stages: Stages, count: int) -> list[tuple[Sketch, str]]:
    """The highest-scored wrong proposal of each of the most misleading photos, with a word on where it is from."""
    worst = []
    for mined in stages.mining():
        scores = np.where(mined.ious < NEGATIVE_IOU, mined.proposals.scores, -np.inf)
        if np.isfinite(scores).any():
            worst.append((scores.max(), mined, mined.proposals.poses.extents[scores.argmax()]))
    sketches = []
    for _, mined, box in sorted(worst, key=lambda entry: -entry[0])[:count]:
        photo, around = stages.training.photos[mined.photo], grown(box, 1.3)
        width, height = np.maximum(_CROP_SIDE * sizes(box) / sizes(box).max(), 8).astype(int).tolist()
        pixels = open_image(photo, 640).turned(mined.turns).cut(around, (width, height))
        frame = Stroke((box_curve(box),), theme.DETECTION, halo=True)
        about = photo.file_name + (f", turned by {90 * mined.turns}°" if mined.turns else "")
        sketches.append((Sketch(as_box(around), jpeg_uri(pixels), strokes=(frame,)), about))
    return sketches


def shape_sketch(learnt: LearntShape) -> Sketch:
    shape = learnt.shape
    box = bounding(shape.points)
    # The same margin all round keeps a thin shape from filling its picture.
    box = box + 0.14 * sizes(box).max() * np.array([-1, -1, 1, 1])
    return Sketch(as_box(box), strokes=(Stroke(shape.curves(), SHAPE, 4, fill=0.12 * shape.closed),))
