"""The shapes that a class's modes are learnt from, each tied to its photo."""

import numpy as np

from ..base.progress import Progress, quiet
from ..data.shapes import Shape
from ..deformation.sample import Sample
from .stages import Stages


def learnt_sample(stages: Stages, group: int = 0, progress: Progress = quiet) -> Sample:
    refined = stages.refinement(group, progress)
    examples, windows, photos = stages.examples(), stages.windows(group), stages.window_photos(group)
    sources = []
    for window, points in zip(refined.kept, refined.matches, strict=True):
        placed = windows.frame.to_photo(points, examples.poses[windows.examples[window]])
        sources.append(Shape(photos[window].file_name, placed, stages.label, photo=photos[window]))
    paths = refined.shape.curves(np.arange(len(refined.shape.points)))
    return Sample(refined.matches, tuple(sources), paths, refined.shape.closed, numbers=tuple(range(len(sources))))
