"""What the verifier learns from: mined proposals, and the true objects moved, cut off or on new backgrounds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..geometry.boxes import around, iou, sizes
from ..learning.examples import Examples
from ..learning.foreground import Foreground
from ..learning.windows import Windows
from .mining import View, turned
from .proposals import Proposals
from .scene import Scene

WRONG, RIGHT = 0.3, 0.8  # overlaps with an object; between them a box is graded from -1 to 1
_MOST_NEAR = 900
_JITTER, _TILT_JITTER = 0.04, 0.08
_SIZE_JITTER = 0.7  # in natural logarithms, so that a few training boxes do not fix the size of objects
_COPIES_WANTED = 120
_MOST_COPIES = 8
_PASTED = 60
_PASTED_OVERLAP = 0.68  # a cut-out is often imperfect, so it is graded as a loose box is
_CUT_OFF = 40
_LOST = 0.12, 0.45  # the share of an object that is cut off
_CUT_OFF_OVERLAP = 0.6  # graded higher, part of a whole object comes to outscore the whole


@dataclass(frozen=True, eq=False)
class Lesson:
    """Boxes in one picture, with how well each covers an object."""

    photo: int  # that the picture shows, or takes its object from
    picture: Callable[[], Scene]
    proposals: Proposals
    overlaps: Array
    resizings: Array  # added to the logarithm of each box's size

    @property
    def grades(self) -> Array:
        """They teach the verifier to prefer the tighter of two boxes, which a yes or no cannot."""
        return np.interp(self.overlaps, [WRONG, RIGHT], [-1, 1])


def pick_mined(views: Sequence[View], negatives: int) -> list[Array]:
    """For each view, its share of the strongest proposals near an object, and of the strongest elsewhere."""
    scores = np.concatenate([view.proposals.strengths for view in views])
    wrong, picked = np.concatenate([view.fits for view in views]) < WRONG, np.zeros(len(scores), bool)
    order = np.argsort(-scores, kind="stable")
    picked[order[wrong[order]][:negatives]] = picked[order[~wrong[order]][:_MOST_NEAR]] = True
    return [np.flatnonzero(rows) for rows in np.split(picked, np.cumsum([len(view.overlaps) for view in views])[:-1])]


def mined_lesson(view: View, rows: Array, scene: Callable[[int], Scene]) -> Lesson:
    found, overlaps = view.proposals.take(rows), view.fits[rows]
    return Lesson(view.photo, lambda: turned(scene(view.photo), view.turns), found, overlaps, np.zeros(len(rows)))


def moved_lessons(examples: Examples, scene: Callable[[int], Scene], rng: np.random.Generator) -> list[Lesson]:
    """Each true box, then copies slightly moved as proposals are."""
    owners = np.tile(np.arange(len(examples)), np.clip(_COPIES_WANTED // len(examples), 1, _MOST_COPIES))
    noise = rng.normal(size=(len(owners), 6)) * (np.arange(len(owners)) >= len(examples))[:, None]

    def lesson(photo: int) -> Lesson:
        rows = examples.photos[owners] == photo
        own = owners[rows]
        copies, resizings = _jittered(examples.boxes[own], examples.flips[own], examples.groups[own], noise[rows])
        overlaps = iou(copies.boxes, examples.boxes[own]).diagonal()
        return Lesson(photo, lambda: scene(photo), copies, overlaps, resizings)

    return [lesson(photo) for photo in np.unique(examples.photos)]


def cut_off_lessons(examples: Examples, scene: Callable[[int], Scene], rng: np.random.Generator) -> list[Lesson]:
    """Objects in their photos, cropped through them from the left, the right or below."""

    def lesson(example: int) -> Lesson:
        photo, box, side = examples.photos[example], examples.boxes[example], rng.choice([0, 2, 3])
        source = scene(photo)
        window = np.array([0.0, 0, source.width, source.height])
        window[side] = box[side] + rng.uniform(*_LOST) * (box[side - 2] - box[side])
        copy, resizing = _jittered(
            box[None] - np.tile(window[:2], 2), examples.flips[example, None], examples.groups[example, None],
            rng.normal(size=(1, 6)),
        )  # fmt: skip
        return Lesson(photo, lambda: _cropped(scene(photo), window), copy, np.array([_CUT_OFF_OVERLAP]), resizing)

    count = min(_CUT_OFF, _MOST_COPIES * len(examples))
    return [lesson(turn * len(examples) // count) for turn in range(count)]


def pasted_lessons(
    examples: Examples,
    windows: Windows,
    regions: Foreground,
    scene: Callable[[int], Scene],
    photo_count: int,
    rng: np.random.Generator,
) -> list[Lesson]:
    """One group's objects, cut out and laid on other photos, so that their surroundings do not become the class."""
    cut_out = [number for number, boundary in enumerate(regions.boundaries) if boundary]

    def lesson(number: int) -> Lesson:
        example, frame = windows.examples[number], windows.frame
        source, ground = scene(examples.photos[example]), scene(int(rng.integers(photo_count)))
        size = np.array([ground.width, ground.height])
        side = rng.uniform(0.15, 0.5) * size.min()
        # Upside down, lest the background hold another object of the class.
        backdrop = ground.cut(around(rng.uniform(side / 2, size - side / 2), np.array([side, side])), frame.size)[::-1]
        pixels = np.where(regions.masks[number, ..., None], windows.pixels[number], backdrop)
        true = examples.boxes[example, None]
        extent = np.ceil(sizes(true[0]) * sizes(frame.extent) / sizes(frame.box))
        picture = Scene(pixels, (int(extent[0]), int(extent[1])))
        box, noise = around(extent / 2, sizes(true)), rng.normal(size=(1, 6))
        copy, resizing = _jittered(box, np.zeros(1, bool), examples.groups[example, None], noise)
        resizing += source.log_sizes(true) - picture.log_sizes(box)
        return Lesson(examples.photos[example], lambda: picture, copy, np.array([_PASTED_OVERLAP]), resizing)

    count = min(_PASTED // examples.group_count, _MOST_COPIES * len(cut_out))
    return [lesson(cut_out[turn % len(cut_out)]) for turn in range(count)]


def _cropped(scene: Scene, window: Array) -> Scene:
    scale, (width, height) = scene.pixels.shape[1] / scene.width, np.ceil(sizes(window)).astype(int).tolist()
    (x0, y0), (x1, y1) = (window[:2] * scale).astype(int), np.ceil(window[2:] * scale).astype(int)
    return Scene(np.ascontiguousarray(scene.pixels[y0:y1, x0:x1]), (width, height))


def _jittered(boxes: Array, flips: Array, groups: Array, noise: Array) -> tuple[Proposals, Array]:
    """The boxes moved and tilted by (n, 6) standard noise, and how far to misstate their sizes."""
    moved = boxes + _JITTER * noise[:, :4] * np.tile(sizes(boxes), 2)
    return Proposals(moved, flips, groups, _TILT_JITTER * noise[:, 4], {}), _SIZE_JITTER * noise[:, 5]
