"""The first shape: one occurrence of each part, chosen to be confident, connected and from few photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.settings import SettingsBase, setting
from ..contours.codebook import Codebook
from ..contours.segments import Segments
from ..data.frame import Windows
from .parts import SCALE_STEP, Parts, PartVotes, PasFeatures

_WEAKEST = 0.05  # an occurrence less confident than this share of the best is none


@dataclass(frozen=True)
class AssemblySettings(SettingsBase):
    alpha: float = setting(
        1.0, "Connectedness α", "The reward for taking connected parts from the same photo.", low=0, high=10, step=0.1
    )
    beta: float = setting(5.0, "Photo cost β", "The price of drawing on one more photo.", low=0, high=20, step=0.1)


@dataclass(frozen=True, eq=False)
class Assembly:
    confidences: Array  # (parts, windows), 0 to 1: of each part's best occurrence; zero where it has none
    connectedness: Array  # (parts, parts), 0 to 1
    chosen: Array  # the window that gives each part; -1 for a part left out
    terms: Array  # (steps, 3): confidence, alpha * connectedness and -beta * photos after each greedy step
    curves: tuple[Array, ...]  # the chosen segments, in canonical units
    sources: Array  # the window of each curve


@stage("Assembling the shape", cost=1, per_group=True)
def assemble(
    parts: PartVotes,
    pas_features: PasFeatures,
    codebook: Codebook,
    segments: Sequence[Segments],
    windows: Windows,
    settings: AssemblySettings,
) -> Assembly:
    confidences, pairs = _occurrences(parts.parts, pas_features, codebook, len(segments))
    present = (confidences > 0).astype(float)
    # Two occurrences share none, one or both of their segments.
    shared = (pairs[:, None, :, :, None] == pairs[None, :, :, None, :]).sum(axis=(3, 4)) * present * present[:, None]
    connectedness = shared.sum(axis=2) / (2 * len(segments))
    np.fill_diagonal(connectedness, 0)
    chosen, terms = choose_occurrences(confidences, connectedness, settings)
    used = sorted({(int(w), int(segment)) for part, w in enumerate(chosen) if w >= 0 for segment in pairs[part, w]})
    curves = tuple(windows.frame.from_pixels(segments[window].curve(segment)) for window, segment in used)
    return Assembly(confidences, connectedness, chosen, terms, curves, np.array([window for window, _ in used], int))


def _occurrences(parts: Parts, pas_features: PasFeatures, codebook: Codebook, windows: int) -> tuple[Array, Array]:
    """The best PAS of each window for each part: alike in shape, place and scale."""
    offsets = sum((pas_features.locations[:, axis, None] - parts.locations[:, axis]) ** 2 for axis in (0, 1))
    stretch = np.log(pas_features.scales)[:, None] - np.log(parts.scales)
    fit = np.exp(-0.5 * (offsets / (1.5 * parts.spread) ** 2 + (stretch / SCALE_STEP) ** 2))
    fit *= codebook.likeness(pas_features.descriptors)[:, parts.types] * pas_features.weights[:, None]
    confidences, pairs = np.zeros((len(parts.types), windows)), np.zeros((len(parts.types), windows, 2), int)
    for window in np.unique(pas_features.windows):
        rows = np.flatnonzero(pas_features.windows == window)
        confidences[:, window], pairs[:, window] = (
            fit[rows].max(axis=0),
            pas_features.pairs[rows[fit[rows].argmax(axis=0)]],
        )
    confidences /= confidences.max(initial=1e-12)
    return confidences * (confidences >= _WEAKEST), pairs


def choose_occurrences(confidences: Array, connectedness: Array, settings: AssemblySettings) -> tuple[Array, Array]:
    """Greedily raise confidence + alpha * connectedness within a photo - beta * photos (equations 1 and 2).

    A step gives one part its occurrence. A new photo seldom pays for itself with one part, so it is judged by all
    that it would bring, and the run is cut where the objective was highest.
    """
    chosen, used = np.full(len(confidences), -1), np.zeros(confidences.shape[1], bool)
    bonus, totals, order, terms = np.zeros(confidences.shape), np.zeros(3), [], []
    while (free := (confidences > 0) & (chosen < 0)[:, None]).any():
        gains = np.where(free, confidences + bonus, 0)
        if (gains * used).any():
            margin = (gains - (gains * used).max(axis=1, keepdims=True)).clip(0).sum(axis=0)
            gains = gains * (used | (margin > settings.beta))
        part, window = np.unravel_index(gains.argmax(), gains.shape)
        totals = totals + [confidences[part, window], bonus[part, window], -settings.beta * (not used[window])]
        chosen[part], used[window] = window, True
        bonus[:, window] += settings.alpha * connectedness[part]
        order.append(part)
        terms.append(totals)
    steps = np.reshape(terms, (-1, 3))
    kept = int(steps.sum(axis=1).argmax()) + 1 if terms else 0
    chosen[order[kept:]] = -1
    return chosen, steps[:kept]
