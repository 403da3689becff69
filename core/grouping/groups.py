"""E2LSH groups: hash, merge the buckets, and let new items join without reclustering."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from ..base.settings import SettingsBase, setting
from .hashing import Buckets, HashFamily, draw_family, fill_buckets, width_for
from .merging import affinities, clearest_cut, cohesion, settle, sharing, ward_cuts
from .space import Projection, leading_axes, pair_distances, sample_rows, squared_distances

_VOTERS = 2000  # The buckets of this many items define the groups. The rest join as new items do.
_SEEDS = 300  # Ward's linkage runs on this many items.
_BLOCK_HASHES = 1 << 17  # This many hashes are computed at once, to stay in the processor's cache.


@dataclass(frozen=True)
class GroupSettings(SettingsBase):
    width: float = setting(
        0.0, "Bucket width w", "In median distances between items. Wider buckets hold more. 0 sets it from the data.",
        low=0, high=8, step=0.1,
    )  # fmt: skip
    hashes: int = setting(
        0, "Hashes a key, k", "More hashes make buckets smaller and purer. 0 sets it from the data.", low=0, high=16
    )
    tables: int = setting(
        0, "Tables L", "More tables miss fewer neighbours and steady the groups. 0 sets it from the data.",
        low=0, high=128,
    )  # fmt: skip
    max_groups: int = setting(6, "Most groups", "Buckets are merged into at most this many groups.", low=1, high=64)
    min_size: int = setting(
        5, "Smallest group", "A smaller group is folded into its neighbours.", low=1, high=1000, advanced=True
    )
    pick_count: bool = setting(
        True, "Count groups from the data", "Keep merging while that makes the groups stand apart more clearly.",
        advanced=True,
    )  # fmt: skip
    dimensions: int = setting(
        16, "Dimensions hashed", "Vectors are first reduced to this many principal axes. 0 hashes them as they are.",
        low=0, high=256, advanced=True,
    )  # fmt: skip


@dataclass(frozen=True, eq=False)
class Groups:
    labels: Array  # The group of each item. Group 0 is the largest.
    projection: Projection
    buckets: Buckets
    votes: Array  # (buckets + 1, groups): the share of each group in each bucket
    centres: Array  # The group means in the projected space, for items whose keys were never seen.
    median_distance: float

    @property
    def count(self) -> int:
        return len(self.centres)

    def assign(self, vectors: Array) -> Array:
        """The group that each vector joins. The fitted vectors get their `labels`."""
        family = self.buckets.family
        tightness, block = cohesion(self.votes, family.tables), max(_BLOCK_HASHES // family.offsets.size, 256)
        labels = np.empty(len(vectors), np.intp)
        for start in range(0, len(vectors), block):
            points = self.projection(vectors[start : start + block])
            members = self.buckets.find(points)
            chosen = (2 * affinities(self.votes, members) - tightness).argmax(1)
            # A few chance meetings say less than plain distance does.
            strangers = np.flatnonzero((members >= 0).sum(0) * 4 <= family.tables)
            chosen[strangers] = squared_distances(points[strangers], self.centres).argmin(1)
            labels[start : start + block] = chosen
        return labels

    def joined(self, vectors: Array) -> Self:
        """These groups with more items. No earlier item moves."""
        return replace(self, labels=np.concatenate([self.labels, self.assign(vectors)]))


def fit_groups(vectors: Array, settings: GroupSettings = GroupSettings(), *, rng: np.random.Generator) -> Groups:  # noqa: B008
    """Split (n, d) vectors into at most `max_groups` groups. Too few for two groups give one."""
    vectors = np.asarray(vectors, np.float32)
    if vectors.ndim != 2 or not vectors.size:
        raise ShapewrightError("Grouping needs at least one item with at least one number.")
    voters = vectors[sample_rows(len(vectors), _VOTERS, rng)]
    if not np.isfinite(voters).all():
        raise ShapewrightError("Grouping needs finite numbers, but some are missing or infinite.")
    projection = leading_axes(voters, settings.dimensions, rng)
    points = projection(voters)
    seeds = sample_rows(len(points), _SEEDS, rng)
    distances = pair_distances(points[seeds])
    most = max(min(settings.max_groups, len(vectors) // settings.min_size), 1)
    family = _family(points.shape[1], len(vectors), distances, most, settings, rng)
    buckets, members = fill_buckets(family, points)
    cuts = ward_cuts(sharing(members[:, seeds]), most)
    cut = clearest_cut(cuts, points[seeds]) if settings.pick_count else cuts[0]
    votes = settle(members, seeds, cut, len(buckets), settings.min_size * len(points) / len(vectors))
    labels = (2 * affinities(votes, members) - cohesion(votes, family.tables)).argmax(1)
    centres = np.array([points[labels == group].mean(0) for group in range(votes.shape[1])])
    groups = Groups(labels, projection, buckets, votes, centres, float(np.median(distances)))
    return groups if len(points) == len(vectors) else replace(groups, labels=groups.assign(vectors))


def _family(
    dimensions: int, count: int, distances: Array, groups: int, settings: GroupSettings, rng: np.random.Generator
) -> HashFamily:
    """Draw the hashes. Small sets get many tables, and typical members of a group collide in two tables of five."""
    hashes = settings.hashes or int(np.clip(round(np.log2(count) / 2), 2, 4))
    tables = settings.tables or int(np.clip(1_000_000 // count, 16, 128))
    near = float(np.quantile(distances, 0.5 / max(groups, 2)))
    width = settings.width * float(np.median(distances)) or width_for(near, 0.4, hashes)
    return draw_family(dimensions, hashes, tables, width, rng)
