"""The places worth a closer look, from dense templates, part votes or both."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..base.arrays import Array
from ..base.settings import SettingsBase, setting
from ..geometry.boxes import clipped, log_aspects
from .scene import Scene
from .suppression import strongest
from .templates import Template
from .voting import Voter, VoteSpace

# Small windows far outnumber large ones, so more of them score high by chance. This evens the odds.
_LARGER_IS_RARER = 0.9
_OVERLAP = 0.55
_SHOWN = 0.5  # the least of an object that must lie inside the photo
_VOTED_SHARE = 0.3  # of the proposals, when both sources are on


@dataclass(frozen=True)
class ProposalSettings(SettingsBase):
    source: str = setting(
        "dense", "Proposals from", "Templates slid over the photo, the paper's part votes, or both.",
        choices=("dense", "votes", "both"),
    )  # fmt: skip
    count: int = setting(
        25, "Proposals a photo", "Places verified for each class; more in a photo crowded with good ones.",
        low=1, high=200,
    )  # fmt: skip
    smallest: float = setting(
        0.0, "Smallest object",
        "As a share of the photo's long side. 0 takes two thirds of the smallest training box, and at most 0.16.",
        low=0, high=0.9, step=0.01,
    )  # fmt: skip


@dataclass(frozen=True, eq=False)
class Proposals:
    boxes: Array  # of the whole object stood upright, so they may reach beyond the photo; see `Scene.extents`
    flips: Array
    groups: Array
    tilts: Array  # a cut at this angle shows the object upright
    terms: dict[str, Array]  # each source's score for every box

    def __len__(self) -> int:
        return len(self.boxes)

    @property
    def strengths(self) -> Array:
        """The templates' scores, or else the votes'."""
        return next(iter(self.terms.values()))

    def take(self, rows: Array) -> Self:
        terms = {name: values[rows] for name, values in self.terms.items()}
        return type(self)(self.boxes[rows], self.flips[rows], self.groups[rows], self.tilts[rows], terms)


@dataclass(frozen=True, eq=False)
class Proposer:
    templates: tuple[Template, ...]  # none if proposals come from votes alone
    voters: tuple[Voter, ...]  # one a group, or none
    smallest: float
    count: int
    promising: float = np.inf  # a template score that three in four training objects reach

    def propose(self, scene: Scene) -> Proposals:
        spaces = [VoteSpace(voter, scene, self.smallest) for voter in self.voters]
        dense = voted = np.empty((0, 8))
        if self.templates:
            pyramid = scene.pyramid(self.smallest)
            dense = np.concatenate([template.search(pyramid) for template in self.templates])
            dense = _within(dense, scene)
            dense[:, 4] += _size_bonus(dense[:, :4], scene)
            dense = _best(dense, self.count + min(int((dense[:, 4] >= self.promising).sum()) // 8, 400))
        if spaces:
            peaks = [space.peaks() for space in spaces]
            peaks = [np.column_stack([rows, np.tile([g, 0], (len(rows), 1))]) for g, rows in enumerate(peaks)]
            voted = _best(
                _within(np.concatenate(peaks), scene), round(self.count * (_VOTED_SHARE if self.templates else 1))
            )
        rows = np.concatenate([dense, voted])
        boxes, flips, groups, terms = rows[:, :4], rows[:, 5] > 0, rows[:, 6].astype(int), {}
        if self.templates:
            terms["template"] = np.array([*dense[:, 4], *(self._template_score(scene, row) for row in voted)])
        if spaces:
            terms["votes"] = np.array(
                [spaces[g].at(box, flip) for box, flip, g in zip(boxes, flips, groups, strict=True)]
            )
        return Proposals(boxes, flips, groups, rows[:, 7], terms)

    def _template_score(self, scene: Scene, row: Array) -> float:
        box, aspect = row[:4], log_aspects(row[:4])
        own = [template for template in self.templates if template.group == row[6] and not template.tilt]
        nearest = min(own, key=lambda template: abs(np.log(template.grid[1] / template.grid[0]) - aspect))
        return nearest.score(scene, box, row[5] > 0) + float(_size_bonus(box, scene))


def _within(rows: Array, scene: Scene) -> Array:
    """Rows of box (4), score, flip, group and tilt, without those that lie mostly outside the photo."""
    return rows[scene.shown(rows[:, :4]) > _SHOWN]


def _size_bonus(boxes: Array, scene: Scene) -> Array:
    return _LARGER_IS_RARER * scene.log_sizes(clipped(boxes, scene.width, scene.height))


def _best(rows: Array, count: int) -> Array:
    if len(rows) > (most := min(12 * count, 2000)):
        rows = rows[np.sort(np.argpartition(-rows[:, 4], most)[:most])]
    return rows[strongest(rows[:, :4], rows[:, 4], _OVERLAP, count)]
