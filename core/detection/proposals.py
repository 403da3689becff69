"""Proposals, which are poses worth verifying, and what a source of them must do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self, runtime_checkable

import numpy as np

from ..base.arrays import Array
from ..geometry.poses import Poses
from .context import ImageContext


@dataclass(frozen=True, eq=False)
class Proposals:
    poses: Poses
    groups: Array
    terms: dict[str, Array]  # each source's score for every pose

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        terms = {name: np.concatenate([part.terms[name] for part in parts]) for name in parts[0].terms}
        return cls(Poses.joined([part.poses for part in parts]), np.concatenate([part.groups for part in parts]), terms)

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(self.poses[rows], self.groups[rows], {name: own[rows] for name, own in self.terms.items()})

    @property
    def scores(self) -> Array:
        """Those of the leading source."""
        return next(iter(self.terms.values()))


@runtime_checkable
class ProposalSource(Protocol):
    """A frozen dataclass, stored in the model. `smallest` is the least size to seek, as a share of the long side."""

    name: ClassVar[str]  # of its term in the score, and of that term's weight in `ScoreSettings`

    def search(self, image: ImageContext, smallest: float) -> Proposals:
        """Every local maximum, before NMS, with its score as the one term."""

    def score(self, image: ImageContext, smallest: float, proposals: Proposals) -> Array:
        """Its (n,) scores for another source's proposals, on the scale of its own."""
