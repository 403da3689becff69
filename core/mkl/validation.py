"""Folds split by photo, and margins turned into probabilities."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array


def split_by_photo(classes: Array, photos: Array, folds: int, rng: np.random.Generator) -> Array:
    """A fold for each row. A photo's rows stay together, and each class is dealt out evenly.

    A photo whose absence would leave a class without examples gets fold -1: it is never held out.
    """
    photos = np.unique(photos, return_inverse=True)[1]
    rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
    rarest = np.full(photos.max() + 1, len(rarity))
    np.minimum.at(rarest, photos, rarity[classes])
    dealt = np.empty_like(rarest)
    dealt[np.lexsort((rng.random(len(rarest)), rarest))] = np.arange(len(rarest)) % folds
    for label in range(len(rarity)):
        own = photos[classes == label]
        if np.ptp(dealt[own]) == 0:
            dealt[own[0]] = -1
    return dealt[photos]


def class_margins(margins: Array) -> Array:
    """A column a class, where two classes share the one column of their one machine."""
    return margins * np.array([-0.5, 0.5]) if margins.shape[1] == 1 else margins


@dataclass(frozen=True)
class PlattScaling:
    """A softmax of the margins. For two classes this is Platt's sigmoid."""

    slope: float
    offset: float  # added to the log-odds of the second of two classes

    def logits(self, margins: Array) -> Array:
        return self.slope * margins.astype(float) + self.offset

    def probabilities(self, margins: Array) -> Array:
        logits = class_margins(self.logits(margins))
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return odds / odds.sum(1, keepdims=True)


def calibrate(margins: Array, classes: Array) -> tuple[PlattScaling, float]:
    """The calibration that best predicts held-out (n, machines) margins, and its log loss.

    Targets are smoothed as Platt's are, so that a small set without errors does not claim certainty.
    """
    terms = np.stack([class_margins(margins.astype(float)), class_margins(np.ones(margins.shape))], axis=2)
    count = terms.shape[1]
    doubt = 1 / (2 + (np.bincount(classes)[classes, None] if count == 2 else len(classes)))
    targets = np.where(np.arange(count) == classes[:, None], 1 - doubt, doubt / (count - 1))
    prior = np.array([2.0, 0.0])

    def loss(values: Array) -> tuple[float, Array]:
        chances = PlattScaling(*values).probabilities(margins)
        return -(targets * np.log(chances + 1e-300)).sum() + 0.005 * ((values - prior) ** 2).sum(), chances

    values = prior
    best, chances = loss(values)
    for _ in range(30):
        centred = terms - np.einsum("nc,nct->nt", chances, terms)[:, None]
        gradient = np.einsum("nc,nct->t", chances - targets, terms) + 0.01 * (values - prior)
        weighted = (centred * chances[..., None]).reshape(-1, 2)
        step = np.linalg.solve(weighted.T @ centred.reshape(-1, 2) + 0.01 * np.eye(2), gradient)
        while (trial := loss(values - step))[0] > best and np.abs(step).max() > 1e-6:
            step /= 2
        values, (best, chances) = values - step, trial
        if np.abs(step).max() < 1e-4:
            break
    # Margins that predict nothing must not be turned upside down.
    return PlattScaling(max(float(values[0]), 0.05), float(values[1])), best / max(len(classes), 1)
