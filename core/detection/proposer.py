"""The proposals of all sources, thinned by non-maximum suppression."""

from dataclasses import dataclass, fields, replace

import numpy as np

from ..base.graph import stage
from ..base.settings import SettingsBase, setting
from ..geometry.poses import Turning
from ..learning.examples import Positives
from ..learning.training_set import FEWEST_PIXELS, TrainingSet
from .context import ImageContext
from .nms import nms
from .proposals import Proposals, ProposalSource
from .templates import TemplateSource, TemplateTerms, lenient
from .voting import Voter, VoteSource

_CROWD_SHARE = 1.4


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
    crowd_share: float = 0.0  # a crowd gets at least this many proposals for each distinct hopeful one
    fewest_pixels: float = FEWEST_PIXELS
    turning: Turning = Turning()

    @property
    def sources(self) -> list[ProposalSource]:
        values = (getattr(self, item.name) for item in fields(self))
        return [value for value in values if isinstance(value, ProposalSource)]

    def propose(self, image: ImageContext) -> Proposals:
        """Each source's best, scored by every source."""
        sources, parts = self.sources, []
        smallest = self.smallest * image.view_sides[0] / image.long_side
        smallest = min(max(smallest, self.fewest_pixels / max(image.pixels.shape)), 0.95)
        for source in sources:
            found = self._best(source.search(image, smallest), image, leading=source is sources[0])
            terms = {
                other.name: found.scores if other is source else other.score(image, smallest, found)
                for other in sources
            }
            parts.append(replace(found, terms=terms))
        return Proposals.joined(parts)

    def _best(self, found: Proposals, image: ImageContext, leading: bool) -> Proposals:
        found = found[image.visible(found.poses) > self.least_visible]
        # More places and more angles give more chance matches, which must not push the objects out.
        chances = np.sqrt(image.views(image.view_sides[0])) * (3 if self.turning.any_angle else 1)
        count = round(self.count * chances * (1 if leading else self.minor_share))
        if leading:
            count += int((found.scores >= self.promising).sum()) // 8
        hopeful = np.flatnonzero(found.scores >= (lenient(self.promising) if leading and self.crowd_share else np.inf))
        if self.crowd_share * len(hopeful) > count:
            count = max(count, round(self.crowd_share * len(self._thinned(found[hopeful], len(hopeful)))))
        if len(found) > (most := max(12 * count, 2 * len(hopeful))):
            found = found[np.sort(np.argpartition(-found.scores, most)[:most])]
        return self._thinned(found, count)

    def _thinned(self, found: Proposals, count: int) -> Proposals:
        return found[nms(self.turning.compared(found.poses, found.poses.boxes), found.scores, self.nms_iou, count)]


def uses_templates(settings: ProposalSettings) -> bool:
    return settings.source != "votes"


def uses_votes(settings: ProposalSettings) -> bool:
    return settings.source in ("votes", "both")


@stage(cached=False, only_if={"templates": uses_templates, "voters": uses_votes})
def make_proposer(
    training: TrainingSet,
    examples: Positives,
    templates: tuple[TemplateTerms, ...] | None,
    voters: tuple[Voter, ...] | None,
    settings: ProposalSettings,
) -> Proposer:
    return Proposer(
        settings.smallest or training.smallest, settings.count,
        templates=TemplateSource.of(templates) if templates else None, votes=VoteSource(voters) if voters else None,
        crowd_share=_CROWD_SHARE, fewest_pixels=training.fewest_pixels, turning=examples.turning,
    )  # fmt: skip
