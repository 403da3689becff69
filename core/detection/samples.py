"""The verifier's training samples: mined proposals, and the true objects jittered, truncated or pasted elsewhere."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..data.frame import Windows
from ..geometry.boxes import around, iou, sizes
from ..geometry.poses import Poses
from ..learning.examples import Positives
from ..segmentation.foreground import Foreground
from .context import ImageContext, Images
from .mining import NEGATIVE_IOU, MinedImage
from .proposals import Proposals

POSITIVE_IOU = 0.8  # from `NEGATIVE_IOU` up to this, the soft label rises from -1 to 1
_MOST_NEAR = 900
_JITTER, _ANGLE_JITTER = 0.04, 0.08
_SIZE_JITTER = 0.7  # in natural logarithms, so that a few training boxes do not fix the size of objects
_COPIES_WANTED = 120
_MOST_COPIES = 8
_PASTED = 60
_PASTED_IOU = 0.68  # a mask is often imperfect, so a pasted object is labelled as a loose box is
_TRUNCATED = 40
_LOST = 0.12, 0.45  # the share of an object that truncation removes
_TRUNCATED_IOU = 0.6  # with a higher label, part of a whole object comes to outscore the whole


@dataclass(frozen=True, eq=False)
class Samples:
    """Poses in one image, with each one's IoU with an object."""

    photo: int  # that the image shows, or takes its object from
    image: Callable[[], ImageContext]
    proposals: Proposals
    ious: Array
    size_noise: Array  # added to the logarithm of each box's size
    examples: Array  # the example that each shows, or any

    @property
    def soft_labels(self) -> Array:
        """They teach the verifier to prefer the tighter of two boxes, which binary labels cannot."""
        return np.interp(self.ious, [NEGATIVE_IOU, POSITIVE_IOU], [-1, 1])


def pick_mined(mining: Sequence[MinedImage], negatives: int) -> list[Array]:
    """For each image, its rows among the highest-scored negatives and the highest-scored proposals near an object."""
    scores = np.concatenate([mined.proposals.scores for mined in mining])
    wrong = np.concatenate([mined.visible_ious for mined in mining]) < NEGATIVE_IOU
    order, picked = np.argsort(-scores, kind="stable"), np.zeros(len(scores), bool)
    picked[order[wrong[order]][:negatives]] = picked[order[~wrong[order]][:_MOST_NEAR]] = True
    return [np.flatnonzero(rows) for rows in np.split(picked, np.cumsum([len(mined.ious) for mined in mining])[:-1])]


def mined_samples(mined: MinedImage, rows: Array, image: Images) -> Samples:
    found, ious = mined.proposals[rows], mined.visible_ious[rows]
    examples, noise = mined.examples[rows], np.zeros(len(rows))
    return Samples(mined.photo, lambda: image(mined.photo).turned(mined.turns), found, ious, noise, examples)


def jittered_samples(examples: Positives, image: Images, rng: np.random.Generator) -> list[Samples]:
    """Each true box, then copies slightly moved as proposals are."""
    owners = np.tile(np.arange(len(examples)), np.clip(_COPIES_WANTED // len(examples), 1, _MOST_COPIES))
    noise = rng.normal(size=(len(owners), 6)) * (np.arange(len(owners)) >= len(examples))[:, None]

    def of_photo(photo: int) -> Samples:
        rows = examples.photos[owners] == photo
        own = owners[rows]
        copies, size_noise = _jittered(examples.poses[own], examples.groups[own], noise[rows])
        ious = iou(copies.poses.boxes, examples.boxes[own]).diagonal()
        return Samples(photo, lambda: image(photo), copies, ious, size_noise, own)

    return [of_photo(photo) for photo in np.unique(examples.photos)]


def truncated_samples(examples: Positives, image: Images, rng: np.random.Generator) -> list[Samples]:
    """Objects in their photos, cropped through them from the left, the right or below."""

    def of_example(example: int) -> Samples:
        photo, box, side = examples.photos[example], examples.poses[example].footprints, rng.choice([0, 2, 3])
        window = np.array([0.0, 0, image(photo).width, image(photo).height])
        window[side] = box[side] + rng.uniform(*_LOST) * (box[side - 2] - box[side])
        pose = examples.poses[example : example + 1].with_boxes(examples.boxes[example, None] - np.tile(window[:2], 2))
        copy, size_noise = _jittered(pose, examples.groups[example, None], rng.normal(size=(1, 6)))
        ious = np.array([_TRUNCATED_IOU])
        return Samples(photo, lambda: _cropped(image(photo), window), copy, ious, size_noise, np.array([example]))

    count = min(_TRUNCATED, _MOST_COPIES * len(examples))
    return [of_example(turn * len(examples) // count) for turn in range(count)]


def pasted_samples(
    examples: Positives,
    windows: Windows,
    regions: Foreground,
    image: Images,
    photo_count: int,
    rng: np.random.Generator,
) -> list[Samples]:
    """One group's objects pasted on other photos, so that the verifier does not learn their surroundings."""
    masked = [number for number, boundary in enumerate(regions.boundaries) if boundary]

    def of_window(number: int) -> Samples:
        example, frame = windows.examples[number], windows.frame
        source, ground = image(examples.photos[example]), image(int(rng.integers(photo_count)))
        size = np.array([ground.width, ground.height])
        side = rng.uniform(0.15, 0.5) * size.min()
        # Flip the background so that it holds no upright positive.
        backdrop = ground.cut(around(rng.uniform(side / 2, size - side / 2), np.array([side, side])), frame.size)[::-1]
        pixels = np.where(regions.masks[number, ..., None], windows.pixels[number], backdrop)
        true = examples.boxes[example, None]
        extent = np.ceil(sizes(true[0]) * sizes(frame.extent) / sizes(frame.box))
        picture = ImageContext(pixels, (int(extent[0]), int(extent[1])))
        box, noise = around(extent / 2, sizes(true)), rng.normal(size=(1, 6))
        copy, size_noise = _jittered(Poses.of(box), examples.groups[example, None], noise)
        size_noise += source.log_sizes(true) - picture.log_sizes(box)
        ious = np.array([_PASTED_IOU])
        return Samples(examples.photos[example], lambda: picture, copy, ious, size_noise, np.array([example]))

    count = min(_PASTED // examples.group_count, _MOST_COPIES * len(masked))
    return [of_window(masked[turn % len(masked)]) for turn in range(count)]


def _cropped(image: ImageContext, window: Array) -> ImageContext:
    scale, (width, height) = image.pixels.shape[1] / image.width, np.ceil(sizes(window)).astype(int).tolist()
    (x0, y0), (x1, y1) = (window[:2] * scale).astype(int), np.ceil(window[2:] * scale).astype(int)
    return ImageContext(np.ascontiguousarray(image.pixels[y0:y1, x0:x1]), (width, height))


def _jittered(poses: Poses, groups: Array, noise: Array) -> tuple[Proposals, Array]:
    """The poses moved and rotated by (n, 6) standard normal noise, and the noise for their log sizes."""
    boxes = poses.shifted(_JITTER * noise[:, :4] * np.tile(sizes(poses.boxes), 2)).boxes
    moved = Poses(boxes, poses.flips, poses.angles + _ANGLE_JITTER * noise[:, 4])
    return Proposals(moved, groups, {}), _SIZE_JITTER * noise[:, 5]
