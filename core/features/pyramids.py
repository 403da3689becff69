"""Descriptors of the subject's layout as a whole."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Array
from ..contours.codebook import Codebook
from ..contours.edges import EdgeSettings, find_edges
from ..contours.gradients import gradient_cells
from ..contours.pas import Pas, find_pas
from ..contours.segments import SegmentSettings, find_segments
from ..data.crops import Octaves
from .patches import resized
from .subject import Subject


def gradient_pyramid(pixels: Array, subject: Subject) -> Array:
    """Oriented gradients of the subject on grids of 8 by 8 and 4 by 4 cells (Bosch, Zisserman and Muñoz, 2007)."""
    crop = Octaves(pixels).cut(subject.box(pixels.shape[1], pixels.shape[0], reach=2.3), (96, 96))
    return np.concatenate([gradient_cells(crop, cell).ravel() for cell in (12, 24)])


def photo_pas(pixels: Array, size: int, edges: EdgeSettings, segments: SegmentSettings) -> Pas:
    """With locations from -0.5 to 0.5."""
    small = resized(pixels, 0.7 * size)
    pas = find_pas(find_segments(find_edges(small, edges), segments))
    return replace(pas, locations=pas.locations / small.shape[1::-1] - 0.5)


def pas_pyramid(pas: Pas, codebook: Codebook, subject: Subject) -> Array:
    """Soft histograms of PAS types over the whole subject and its 3 by 3 tiles (Ferrari and others, 2008)."""
    offsets = subject.relative(pas.locations)[:, :, None] - np.array([-1.1, 0, 1.1])
    across, down = np.exp(-1.5 * offsets**2).transpose(1, 0, 2)
    tiles = np.column_stack([(down[:, :, None] * across[:, None]).reshape(-1, 9), np.full(len(across), 0.3)])
    weights = pas.strengths * np.sqrt(pas.scales * subject.weights(pas.locations))
    counts = (tiles * weights[:, None]).T @ codebook.likeness(pas.descriptors)
    # One more number, so that a photo without contours, or a codebook without types, still has a unit vector.
    counts = np.append(counts, 1e-3)
    return np.sqrt(counts / counts.sum())
