"""What a trained classifier can show of its reasons."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from .classifier import Classifier, Features


@dataclass(frozen=True, eq=False)
class KernelMatrices:
    base: Array  # (M, n, n), centred as the machines see them
    combined: Array
    groups: Array  # of each row, ascending


def kernel_matrices(
    classifier: Classifier, features: Features, classes: Array, machine: int | None = None, most: int = 180
) -> KernelMatrices:
    """Among the training rows that the model kept, ordered by group and then class. No `machine` gives their mean."""
    model = classifier.model
    order = np.lexsort((classes[classifier.kept], model.groups))
    order = order[:: -(-len(order) // most)]
    base = classifier.base_kernels({name: rows[classifier.kept[order]] for name, rows in features.items()})
    base, groups = model.prepared(base)[0].take(order, axis=2), model.groups[order]
    machines = model.machines if machine is None else model.machines[machine : machine + 1]
    combined = np.mean([model.combined(base, item.betas, groups, groups) for item in machines], axis=0)
    return KernelMatrices(base, combined, groups)


@dataclass(frozen=True, eq=False)
class Verdict:
    probabilities: Array
    winner: int
    rival: int
    group: int
    votes: Array  # each kernel's part of the log-odds of the winner against its rival
    prior: float  # the rest of those log-odds, which is the same for every photo


def explain(classifier: Classifier, features: Features) -> list[Verdict]:
    model, base = classifier.model, classifier.base_kernels(features)
    parts, chances = model.contributions(base), classifier.calibrated(model.margins(base))
    if parts.shape[1] == 1:
        parts = np.concatenate([np.zeros_like(parts), parts], axis=1)
    verdicts = []
    for row, own, group in zip(chances, parts, model.prepared(base)[1], strict=True):
        winner, rival = np.argsort(-row, kind="stable")[:2]
        votes = classifier.calibration.slope * (own[winner] - own[rival])
        odds = np.log(row[winner]) - np.log(max(row[rival], 1e-300))
        verdicts.append(Verdict(row, int(winner), int(rival), int(group), votes, float(odds - votes.sum())))
    return verdicts
