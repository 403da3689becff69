"""A classifier's groups renumbered to agree with another grouping of the same photos."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Array
from ..mkl.classifier import Classifier


def numbered_like(classifier: Classifier, reference: Array) -> Classifier:
    """The same classifier, with as many training rows as possible in the group whose number `reference` gives them."""
    from scipy.optimize import linear_sum_assignment  # This import is slow, and only the pages need it.

    model, gate = classifier.model, classifier.model.gate
    if gate is None:
        return classifier
    count = len(gate.centres)
    shared = np.zeros((count, max(count, reference.max() + 1)))
    np.add.at(shared, (classifier.groups, reference), 1)
    new = linear_sum_assignment(shared[:, :count], maximize=True)[1]
    old = np.argsort(new)
    hashed = gate.hashed and replace(
        gate.hashed, labels=new[gate.hashed.labels], votes=gate.hashed.votes[:, old], centres=gate.hashed.centres[old]
    )
    model = replace(
        model, gate=replace(gate, hashed=hashed, centres=gate.centres[old]), groups=new[model.groups],
        machines=tuple(replace(machine, betas=machine.betas[old]) for machine in model.machines),
    )  # fmt: skip
    return replace(classifier, model=model, groups=new[classifier.groups])
