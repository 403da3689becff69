"""The codebook: PAS clustered into types, each stood for by its medoid."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.settings import SettingsBase, setting
from .pas import dissimilarity

_MOST_CLUSTERED = 700


@dataclass(frozen=True)
class CodebookSettings(SettingsBase):
    types: int = setting(80, "Types", "How many kinds of segment pair to tell apart.", low=4, high=200)
    gamma: float = setting(
        2.5, "Reach γ", "A pair counts for every type from which it differs by less than this.",
        low=0.5, high=6, step=0.1,
    )  # fmt: skip


@dataclass(frozen=True, eq=False)
class Codebook:
    types: Array  # (k, 6) descriptors, commonest first
    counts: Array  # the clustered PAS nearest to each
    gamma: float

    def likeness(self, descriptors: Array) -> Array:
        """(n, k): 1 - D / gamma, or zero beyond gamma."""
        return np.maximum(1 - dissimilarity(descriptors, self.types) / self.gamma, 0)


def learn_codebook(
    descriptors: Array, weights: Array, settings: CodebookSettings, *, rng: np.random.Generator
) -> Codebook:
    """K-medoids on a sample drawn by weight, seeded greedily by how much each medoid newly covers."""
    if not len(descriptors):
        return Codebook(descriptors, np.empty(0, int), settings.gamma)
    chance = weights.astype(float) + 1e-9
    count = min(len(descriptors), _MOST_CLUSTERED)
    sample = descriptors[rng.choice(len(descriptors), count, replace=False, p=chance / chance.sum())]
    distances = dissimilarity(sample, sample)
    nearest = np.full(count, settings.gamma, np.float32)
    medoids: list[int] = []
    gains = np.maximum(nearest - distances, 0).sum(axis=1)
    while len(medoids) < settings.types and gains.max() > 1e-2:
        medoids.append(int(gains.argmax()))
        won = np.flatnonzero(distances[medoids[-1]] < nearest)
        closer = distances[medoids[-1], won, None]
        gains -= (nearest[won, None] - distances[won].clip(closer, nearest[won, None])).sum(axis=0)
        nearest[won] = closer[:, 0]
    owner = distances[medoids].argmin(axis=0)
    members = owner == np.arange(len(medoids))[:, None]
    centres = np.where(members, members.astype(np.float32) @ distances, np.inf).argmin(axis=1)
    order = np.argsort(-members.sum(axis=1), kind="stable")
    return Codebook(sample[centres[order]], members.sum(axis=1)[order], settings.gamma)
