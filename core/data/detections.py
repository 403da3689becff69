"""What the detector found in one photo."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..base.arrays import Array

# The curves of one object, each (n, 2). A closed curve repeats its first point.
Outline = tuple[Array, ...]


@dataclass(frozen=True, eq=False)
class Detections:
    """Parallel rows, best first, in the photo's upright pixels."""

    labels: tuple[str, ...] = ()
    boxes: Array = field(default_factory=lambda: np.empty((0, 4)))
    scores: Array = field(default_factory=lambda: np.empty(0))  # 0 to 1; the calibrated threshold is 0.5
    outlines: tuple[Outline, ...] = ()  # an empty outline where none was fitted
    guesses: tuple[Outline, ...] = ()  # the shape from which each fit started
    terms: dict[str, Array] = field(default_factory=dict)  # their sum is the score's log-odds

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: Array) -> Self:
        """The rows picked by an index array or a mask."""
        rows = np.arange(len(self))[rows]
        return type(self)(
            tuple(self.labels[row] for row in rows),
            self.boxes[rows],
            self.scores[rows],
            tuple(self.outlines[row] for row in rows),
            tuple(self.guesses[row] for row in rows),
            {name: values[rows] for name, values in self.terms.items()},
        )


def combine(parts: Sequence[Detections]) -> Detections:
    """The rows of all, best first. A term that one lacks is zero."""
    parts = [Detections(), *parts]
    names = dict.fromkeys(name for part in parts for name in part.terms)
    whole = Detections(
        sum((part.labels for part in parts), ()),
        np.concatenate([part.boxes for part in parts]),
        np.concatenate([part.scores for part in parts]),
        sum((part.outlines for part in parts), ()),
        sum((part.guesses for part in parts), ()),
        {name: np.concatenate([part.terms.get(name, np.zeros(len(part))) for part in parts]) for name in names},
    )
    return whole.take(np.argsort(-whole.scores, kind="stable"))
