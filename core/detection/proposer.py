"""The proposals of all sources, thinned by non-maximum suppression."""

from dataclasses import dataclass, fields, replace

import numpy as np

from ..base.graph import stage
from ..base.settings import SettingsBase, setting
from ..learning.training_set import TrainingSet
from .context import ImageContext
from .nms import nms
from .proposals import Proposals, ProposalSource
from .templates import TemplateSource, TemplateTerms
from .voting import Voter, VoteSource


@dataclass(frozen=True)
class ProposalSettings(SettingsBase):
    source: str = setting(
        "auto", "Proposals from",
        "Pixels learnt from the boxes, HOG templates slid over the photo (dense), the paper's part votes, or templates "
        "and votes both. Auto chooses between pixels and templates on the training photos.",
        choices=("auto", "pixels", "dense", "votes", "both"),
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
class Proposer:
    """Each field that holds a `ProposalSource` is one. The first of them leads."""

    smallest: float
    count: int
    templates: TemplateSource | None = None
    votes: VoteSource | None = None
    promising: float = np.inf  # many scores of the leading source above this mean a crowd, which gets more proposals
    nms_iou: float = 0.55
    least_visible: float = 0.5  # the share of a proposal that must lie inside the photo
    minor_share: float = 0.3  # of `count`, for each source after the first

    @property
    def sources(self) -> list[ProposalSource]:
        values = (getattr(self, item.name) for item in fields(self))
        return [value for value in values if isinstance(value, ProposalSource)]

    def propose(self, image: ImageContext) -> Proposals:
        """Each source's best, scored by every source."""
        sources, parts = self.sources, []
        for source in sources:
            found = self._best(source.search(image, self.smallest), image, leading=source is sources[0])
            terms = {
                other.name: found.scores if other is source else other.score(image, self.smallest, found)
                for other in sources
            }
            parts.append(replace(found, terms=terms))
        return Proposals.joined(parts)

    def _best(self, found: Proposals, image: ImageContext, leading: bool) -> Proposals:
        rows = np.flatnonzero(image.visible(found.poses.boxes) > self.least_visible)
        crowd = min(int((found.scores[rows] >= self.promising).sum()) // 8, 400)
        count = self.count + crowd if leading else round(self.count * self.minor_share)
        if len(rows) > (most := min(12 * count, 2000)):
            rows = rows[np.sort(np.argpartition(-found.scores[rows], most)[:most])]
        return found[rows[nms(found.poses.boxes[rows], found.scores[rows], self.nms_iou, count)]]


def uses_templates(settings: ProposalSettings) -> bool:
    return settings.source != "votes"


def uses_votes(settings: ProposalSettings) -> bool:
    return settings.source in ("votes", "both")


@stage(cached=False, only_if={"templates": uses_templates, "voters": uses_votes})
def make_proposer(
    training: TrainingSet,
    templates: tuple[TemplateTerms, ...] | None,
    voters: tuple[Voter, ...] | None,
    settings: ProposalSettings,
) -> Proposer:
    return Proposer(
        settings.smallest or training.smallest, settings.count,
        templates=TemplateSource.of(templates) if templates else None, votes=VoteSource(voters) if voters else None,
    )  # fmt: skip
