"""Landmarks placed from a box by cascaded regression (Xiong and De la Torre 2013), held to the shape model.

The first steps see the whole object and move all the landmarks. The later ones see a patch round each landmark, and
the shape model weighs what each patch says by how well it has done on specimens that it had not seen.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Array
from ..contours.gradients import CHANNELS
from ..data.crops import ImagePyramid
from ..geometry.procrustes import as_points
from .sampling import Sampler
from .shape_prior import LandmarkPrior

# A pose that no example had must score this much better, so that a symmetric object keeps its left and right.
_UNSEEN_POSE = 0.1
_PASSES = 2  # of each step
_STRAIN = 0.1
_FINALISTS = 6
_RESTARTS = 6
_JITTER = 0.5  # of a restart, in standard deviations of the shape model
_UNLIKE = 0.2
_SURPRISE = 3.0
_DOUBT = 0.012  # in sizes of the shape


@dataclass(frozen=True, eq=False)
class Regressor:
    span: float  # of a landmark's patch, in sizes of the shape; 0 for the whole object
    weights: Array  # (patches, d + 1, outputs): from features and a 1 to moves in the frame of the mean
    noise: Array | None = None  # (p, 2, 2) covariance of each landmark's error on held-out specimens

    def moves(self, features: Array) -> Array:
        """(n, p) complex, from (n, patches, d)."""
        moves = features.swapaxes(0, 1) @ self.weights[:, :-1] + self.weights[:, -1:]
        return np.ascontiguousarray(moves.swapaxes(0, 1), float).reshape(len(features), -1).view(complex)


@dataclass(frozen=True, eq=False)
class Placement:
    points: Array  # (p, 2) in the photo
    doubtful: Array  # (p,) whether restarts or scales disagree on it, or its place or its looks are unusual


@dataclass(frozen=True, eq=False)
class Placer:
    prior: LandmarkPrior
    steps: tuple[Regressor, ...]
    patches: Array  # (p, d) weights under which each landmark's patch in the second local step scores 1 if it is usual
    poses: Array  # (k, 2): whether mirrored, and the angle, of each pose that the examples had
    inset: Array  # (4,) the landmarks' box in an object's box that runs from 0 to 1

    @cached_property
    def _samplers(self) -> dict[float, Sampler]:
        return {step.span: Sampler(self.prior, step.span) for step in self.steps}

    def place(self, image: ImagePyramid, box: Array, angle: float = 0) -> Placement:
        """The landmarks of the object in an (x0, y0, x1, y1) box. `angle`, in radians, hints at a rotation."""
        poses = np.concatenate([self.poses, self._unseen(angle)])
        flips, shapes = poses[:, 0] > 0, np.array([self._start(box, flip > 0, turn) for flip, turn in poses])
        crops = {span: sampler.crop(image, mirrored(shapes[0], flips[0])) for span, sampler in self._samplers.items()}

        def moves(step: Regressor, shapes: Array, flips: Array) -> Array:
            return step.moves(self._samplers[step.span].describe(crops[step.span], shapes, flips))

        def likeness(shapes: Array, flips: Array) -> Array:
            patches = self._samplers[local[1].span].describe(crops[local[1].span], shapes, flips)
            return np.einsum("npd,pd->np", unit_patches(patches), self.patches)

        def advance(steps: Sequence[Regressor], shapes: Array, flips: Array) -> Array:
            for step in (step for step in steps for _ in range(_PASSES)):
                shapes = shapes + moves(step, shapes, flips) * self.prior.pose(shapes)[0]
                shapes = shapes if step.noise is None else self.prior.most_probable(shapes, step.noise)
            return shapes

        # Every pose is tried. Those that then look most like the examples get a closer look, and one goes on.
        whole, local = ([step for step in self.steps if bool(step.span) == wanted] for wanted in (False, True))
        handicaps = _UNSEEN_POSE * (np.arange(len(poses)) >= len(self.poses))
        for steps, kept in ((whole, _FINALISTS), (local[:2], 1)):
            shapes = advance(steps, shapes, flips)
            # The warp hides how strained a pose is, so that counts against it separately.
            costs = (_STRAIN * self.prior.surprise(shapes) - likeness(shapes, flips)).mean(axis=1)
            best = np.argsort(costs + handicaps)[:kept]
            shapes, flips, handicaps = shapes[best], flips[best], handicaps[best]
        jitter = _JITTER * self.prior.draw(_RESTARTS // 2, np.random.default_rng(0))
        shapes = shapes + np.concatenate([jitter, -jitter]) * self.prior.pose(shapes)[0]
        shapes = advance([whole[-1], *local], shapes, np.repeat(flips, len(shapes)))
        points = np.median(shapes.real, axis=0) + 1j * np.median(shapes.imag, axis=0)
        spread = np.abs((shapes - points) / self.prior.pose(points)[0]).mean(axis=0)
        dissent = np.mean([np.abs(moves(step, points[None], flips)[0]) for step in local[:2]], axis=0)
        unlike = (likeness(points[None], flips)[0] < _UNLIKE) | (self.prior.surprise(points) > _SURPRISE)
        return Placement(as_points(mirrored(points, flips[0])), unlike | (spread + dissent > _DOUBT))

    def _start(self, box: Array, flip: bool, angle: float) -> Array:
        """The mean shape in a pose, stretched to the box."""
        return _stretched(
            self.prior.z * np.exp(1j * angle), np.tile(box[:2], 2) + self.inset * np.tile(box[2:] - box[:2], 2), flip
        )

    def _unseen(self, angle: float) -> Array:
        """The first pose and its mirror image, as they are and turned."""
        flip, first = self.poses[0]
        upright = np.array([(flip, first), (1 - flip, first + np.pi)])
        turned = upright + np.column_stack([(0, 0), angle * (1 - 2 * upright[:, 0])])
        return np.concatenate([upright[1:], turned]) if angle else upright[1:]


def unit_patches(features: Array) -> Array:
    """Centred and of length 1, so that a product of two is their correlation."""
    cells = features.reshape(*features.shape[:-1], -1, CHANNELS)
    centred = (cells - cells.mean(axis=-2, keepdims=True)).reshape(features.shape)
    return centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + 1e-9)


def mirrored(points: Array, flip: bool) -> Array:
    return points.conj() if flip else points


def _stretched(shape: Array, box: Array, flip: bool) -> Array:
    """(p,) points made to fill a box of the photo. A shape that is nearly flat one way is only centred that way."""
    points = as_points(mirrored(shape, flip))
    low, extent, wanted = points.min(axis=0), np.ptp(points, axis=0), box[2:] - box[:2]
    scales = np.where(
        extent > 0.15 * extent.max(), wanted / np.maximum(extent, 1e-9), (wanted / extent.max())[extent.argmax()]
    )
    points = (points - low - extent / 2) * scales + (box[:2] + box[2:]) / 2
    return mirrored(points[:, 0] + 1j * points[:, 1], flip)
