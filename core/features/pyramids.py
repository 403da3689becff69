"""Features of the subject's layout as a whole."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array
from ..base.parallel import thread_map
from ..contours.codebook import Codebook, CodebookSettings, learn_codebook
from ..contours.edges import EdgeSettings, find_edges
from ..contours.gradients import gradient_cells
from ..contours.pas import Pas, find_pas
from ..contours.segments import SegmentSettings, find_segments
from ..data.crops import ImagePyramid
from .batch import Batch, with_subjects
from .patches import resized
from .subject import Subject


@dataclass(frozen=True, eq=False)
class PasVocabulary:
    codebook: Codebook
    edges: EdgeSettings
    segments: SegmentSettings


def hog_pyramid(batch: Batch) -> Array:
    """HOG of the subject on grids of 8 by 8 and 4 by 4 cells (Bosch, Zisserman and Muñoz, 2007)."""
    crops = np.array([
        ImagePyramid(pixels).cut(subject.box(pixels.shape[1], pixels.shape[0], reach=2.3), (96, 96))
        for pixels, subject in with_subjects(batch)
    ])  # fmt: skip
    return np.hstack([gradient_cells(crops, cell).reshape(len(batch), -1) for cell in (12, 24)])


def fit_pas_vocabulary(batch: Batch, words: int, rng: np.random.Generator) -> PasVocabulary:
    settings, sample = (EdgeSettings(), SegmentSettings()), batch.images[:: len(batch) // 40 + 1]
    found = thread_map(lambda pixels: _photo_pas(pixels, batch.size, *settings), sample)
    descriptors = np.concatenate([pas.descriptors for pas in found])
    strengths = np.concatenate([pas.strengths for pas in found])
    return PasVocabulary(learn_codebook(descriptors, strengths, CodebookSettings(120, 3.0), rng=rng), *settings)


def pas_pyramid(batch: Batch, learnt: PasVocabulary) -> list[Array]:
    """Soft histograms of PAS types over the whole subject and its 3 by 3 tiles (Ferrari and others, 2008)."""
    return [
        _histograms(_photo_pas(pixels, batch.size, learnt.edges, learnt.segments), learnt.codebook, subject)
        for pixels, subject in with_subjects(batch)
    ]


def _photo_pas(pixels: Array, size: int, edges: EdgeSettings, segments: SegmentSettings) -> Pas:
    """With locations from -0.5 to 0.5."""
    small = resized(pixels, 0.7 * size)
    pas = find_pas(find_segments(find_edges(small, edges), segments))
    return replace(pas, locations=pas.locations / small.shape[1::-1] - 0.5)


def _histograms(pas: Pas, codebook: Codebook, subject: Subject) -> Array:
    offsets = subject.relative(pas.locations)[:, :, None] - np.array([-1.1, 0, 1.1])
    across, down = np.exp(-1.5 * offsets**2).transpose(1, 0, 2)
    tiles = np.column_stack([(down[:, :, None] * across[:, None]).reshape(-1, 9), np.full(len(across), 0.3)])
    weights = pas.strengths * np.sqrt(pas.scales * subject.weights(pas.locations))
    counts = (tiles * weights[:, None]).T @ codebook.likeness(pas.descriptors)
    # One more number, so that a photo without contours, or a codebook without types, still has a unit vector.
    counts = np.append(counts, 1e-3)
    return np.sqrt(counts / counts.sum())
