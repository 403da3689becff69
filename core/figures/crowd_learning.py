"""How a class is learnt by pixels: the evidence that its boxes give, and the poses of its examples."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array, spaced
from ..crowds.prior import ShapePrior
from ..crowds.rings import signed_areas
from ..data.shapes import Shape
from ..geometry.boxes import around, bounding, centres, sizes
from ..geometry.polylines import closed_up
from ..geometry.procrustes import as_complex, as_points, fit_similarity
from ..pipeline.learnt_shapes import learnt_sample
from ..pipeline.stages import Stages
from . import theme
from .crowd_canvas import ASPECT, CONTACT, FOREGROUND, Canvas, Panel, close_up, each_in_a_colour, ring_curves
from .drawing import box_curve
from .learning import SHAPE
from .sketch import BRIGHT, CHALK, Sketch, Stroke, as_box, heat

_MOST_SHAPES = 40
_STRIDE = 4  # Only every so many points get a bead.


def evidence_panels(stages: Stages, number: int) -> dict[str, Panel]:
    """From the boxes of one training tile to the maps that the pixel classifier gives for it."""
    tile, learnt = stages.tiles()[number], stages.pixels()
    known, maps = learnt.outlines[number], learnt.classifier.evidence(tile.features)
    corners = tile.boxes.reshape(-1, 2) if len(tile.boxes) else np.array([(0, 0), tile.pixels.shape[1::-1]])
    canvas = Canvas.about(bounding(corners), tile.pixels)
    boxes = Stroke(tuple(map(box_curve, tile.boxes)), theme.TRUTH, 1.8)
    unboxed = Stroke(ring_curves(known.rings[known.owners < 0]), CHALK, 1.2, "dashed")
    origin = (
        "The labels give these outlines, where they hold any."
        if len(tile.given)
        else "A first shape, learnt from the clearest blobs, is fitted in each box."
    )
    return {
        "boxes": Panel("Boxes", "A box holds an object, but mostly not that alone.", canvas.photo().adding(boxes)),
        "rough": Panel(
            "Rough foreground", "A first guess: the colours that are commoner inside the boxes than round them.",
            canvas.maps((learnt.rough[number] / 255, BRIGHT[-1])),
        ),
        "outlines": Panel(
            "Outlines", origin + " Dashed ones are look-alikes that nobody boxed." * bool(unboxed.curves),
            canvas.photo(0.8).adding(*each_in_a_colour(ring_curves(known.rings[known.owners >= 0])), unboxed),
        ),
        "foreground": Panel(
            "Learnt foreground", "A small network learns from the outlines which pixels are object.",
            canvas.maps((maps.foreground, FOREGROUND)),
        ),
        "contacts": Panel(
            "Contacts", "It also learns where two objects touch, in red, so that they can be cut apart.",
            canvas.maps((0.45 * maps.foreground, FOREGROUND), (maps.contact, CONTACT)),
        ),
        "depth": Panel(
            "Depth", "And how deep each pixel lies in its object. Each peak is likely to be one object.",
            canvas.showing(heat(canvas.cut(maps.depth * maps.foreground))),
        ),
    }  # fmt: skip


@dataclass(frozen=True, eq=False)
class Posed:
    """The examples that taught the shape, each in its photo."""

    shapes: tuple[Shape, ...]
    angles: Array  # The direction of point 0's end, in degrees clockwise from the right.
    mirrored: Array

    def title(self, number: int) -> str:
        return f"{round(self.angles[number]) % 360}°" + ", mirrored" * bool(self.mirrored[number])


def posed_examples(stages: Stages) -> Posed:
    shapes = learnt_sample(stages, by_pixels=True).sources
    rings = as_complex(np.array([shape.points for shape in shapes]))
    return Posed(shapes, np.degrees(stages.shape_prior().angles(rings)), signed_areas(rings) < 0)


def pose_sketch(posed: Posed, number: int, side: int = 640) -> Sketch:
    """An example in its photo, with its numbered points and an arrow along its angle."""
    shape = posed.shapes[number]
    assert shape.photo is not None
    base, scales = close_up(shape.photo, bounding(shape.points), side)
    points = shape.points * scales
    box, heading = bounding(points), np.exp(1j * np.radians(posed.angles[number]))
    arrow = np.array([-0.5, 0.5, 0.34 + 0.1j, 0.5, 0.34 - 0.1j]) * 0.55 * sizes(box).max() * heading
    return base.adding(
        Stroke((as_points(arrow) + centres(box),), SHAPE, 2.5, halo=True),
        Stroke((closed_up(points),), CHALK, 1.2, halo=True),
        Stroke((points[::_STRIDE],), CHALK, 8, "beads", halo=True),
    )


def unposed_sketch(posed: Posed) -> Sketch:
    """The examples as they lie in their photos, on one centre and at one size."""
    rings = as_complex(spaced(np.array([shape.points for shape in posed.shapes]), _MOST_SHAPES))
    rings = rings - rings.mean(axis=1, keepdims=True)
    return _overlay(as_points(rings / np.linalg.norm(rings, axis=1, keepdims=True)))


def posed_sketch(prior: ShapePrior) -> Sketch:
    """The examples turned, mirrored and scaled onto their mean."""
    mean = prior.shape.points
    return _overlay(fit_similarity(spaced(prior.matches, _MOST_SHAPES), mean)).adding(
        Stroke((closed_up(mean),), SHAPE, 3, halo=True), Stroke((mean[::_STRIDE],), CHALK, 8, "beads", halo=True)
    )


def _overlay(shapes: Array) -> Sketch:
    # Beads are coloured by their place in the list, so all the first points come first, then all the second.
    beads = shapes.swapaxes(0, 1)[::_STRIDE].reshape(-1, 2)
    lines = Stroke(tuple(map(closed_up, shapes)), CHALK, 0.8, opacity=0.3)
    return framed(shapes).adding(lines, Stroke((beads,), CHALK, 3, "beads", opacity=0.8))


def framed(shapes: Array) -> Sketch:
    """An empty sketch, four wide to three tall, that holds these shapes."""
    box = bounding(np.reshape(shapes, (-1, 2)))
    return Sketch(as_box(around(centres(box), 1.12 * (sizes(box) / ASPECT).max() * ASPECT)))
