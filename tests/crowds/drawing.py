"""Drawn worms and discs, whose outlines are known exactly."""

import cv2
import numpy as np

import core
from core.crowds.rings import evenly_spaced, signed_areas


def worm(centre, angle, bend, length=90.0, width=8.0):
    """A clockwise ring of 100 complex points: a tapered ribbon, thicker at its head, that turns by `bend` radians."""
    along = np.linspace(-1, 1, 101)
    heading = np.exp(1j * (angle + bend * along / 2))
    spine = np.cumsum(heading) * length / len(along)
    side = 0.5j * width * heading * (1 - along**4) ** 0.6 * (1 + 0.25 * along)
    ring = np.concatenate([(spine - side)[::-1], spine + side]) - spine.mean() + centre
    return evenly_spaced((ring if signed_areas(ring) > 0 else ring[::-1])[None], 100)[0]


def disc(centre, radius):
    return centre + radius * np.exp(2j * np.pi * np.arange(100) / 100)


def painted(rings, shape, seed=0, colour=(70, 70, 70), ground=None):
    """Dark objects on a light, noisy ground."""
    cover = np.zeros(shape, np.uint8)
    for ring in rings:
        cv2.fillPoly(cover, [np.rint(16 * np.c_[ring.real, ring.imag]).astype(np.int32)], 255, cv2.LINE_AA, 4)
    cover = cv2.GaussianBlur(cover / 255, (0, 0), 0.7)[..., None] ** 2
    ground = 200 + np.random.default_rng(seed).normal(0, 3, (*shape, 1)) if ground is None else ground
    return (ground * (1 - cover) + np.array(colour) * cover).clip(0, 255).astype(np.uint8)


def annotation(ring, label, outlined=False):
    points = np.c_[ring.real, ring.imag] + 0.5
    return core.Annotation(label, (*points.min(axis=0), *points.max(axis=0)), (points,) * outlined)


def spaced_worms(seed, rows=3, columns=4):
    rng = np.random.default_rng(seed)
    centres = [55 + 105 * complex(x, y) + 55j for y in range(rows) for x in range(columns)]
    return [worm(centre, rng.uniform(0, 2 * np.pi), rng.uniform(-3, 3), rng.uniform(82, 98)) for centre in centres]


def found_rings(found):
    return np.array([(outline[0][:-1] - 0.5) @ [1, 1j] for outline in found.outlines]).reshape(-1, 100)
