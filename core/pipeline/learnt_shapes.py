"""The shapes that a class's modes are learnt from, each tied to its photo."""

import numpy as np

from ..base.progress import Progress, quiet
from ..crowds.detector import photo_outlines
from ..data.shapes import Shape
from ..deformation.sample import Sample
from .stages import Stages


def learnt_sample(
    stages: Stages, group: int = 0, progress: Progress = quiet, *, by_pixels: bool | None = None
) -> Sample:
    """The outlines that pixel evidence gives, which form one group, or else the matches of the first paper's shape.

    By default they come from the way that training tries first. No detector is trained.
    """
    if stages.plan().pixels_first if by_pixels is None else by_pixels:
        return _from_pixels(stages, progress)
    refined = stages.refinement(group, progress)
    examples, windows, photos = stages.examples(), stages.windows(group), stages.window_photos(group)
    sources = []
    for window, points in zip(refined.kept, refined.matches, strict=True):
        placed = windows.frame.to_photo(points, examples.poses[windows.examples[window]])
        sources.append(Shape(photos[window].file_name, placed, stages.label, photo=photos[window]))
    paths = refined.shape.curves(np.arange(len(refined.shape.points)))
    return Sample(refined.matches, tuple(sources), paths, refined.shape.closed, numbers=tuple(range(len(sources))))


def _from_pixels(stages: Stages, progress: Progress) -> Sample:
    prior, photos = stages.shape_prior(progress=progress), stages.training.photos
    sources = tuple(
        Shape(photos[number].file_name, points, stages.label, photo=photos[number])
        for number, points in photo_outlines(stages.tiles(), stages.pixels(), prior)
    )
    paths = prior.shape.curves(np.arange(prior.matches.shape[1]))
    return Sample(prior.matches, sources, paths, True, numbers=tuple(range(len(sources))))
