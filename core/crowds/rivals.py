"""An object is of one class: where two classes claim the same pixels, the weaker claim loses."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..data.detections import Detections
from ..detection.scoring import summed
from .rings import filled, meeting, ring_boxes

_CONTESTED = 0.35, 0.75  # between these shares of a detection's area, a rival's claim grows from nothing to full


def contested(found: Detections, rivals: Mapping[str, Sequence[str]]) -> Detections:
    """The detections, best first, with a further term in the scores of those that a rival class explains better.

    Two classes are rivals if each names the other in `rivals`. The loser's odds are divided by one plus the winner's,
    which is a softmax over the two classes and the background.
    """
    rows = np.flatnonzero([label in rivals for label in found.labels])
    if len(rivals) < 2 or not len(rows) or not found.size:
        return found
    names = list(rivals)
    named = np.array([[other in rivals[name] for other in names] for name in names])
    classes = np.array([names.index(found.labels[row]) for row in rows])
    rings = np.array([(found.outlines[row][0][:-1] - 0.5) @ [1, 1j] for row in rows])
    runs, odds = filled(rings, found.size[::-1]), summed(found.terms)[rows]
    pairs = meeting(ring_boxes(rings), ring_boxes(rings))
    # Weighing by size keeps a sure part, such as a handle, from ousting the whole.
    worth, (own, other) = odds * np.sqrt(runs.areas), pairs.T
    pairs = pairs[(named & named.T)[classes[own], classes[other]] & (worth[other] > worth[own]) & (odds[other] >= 0)]
    claims = np.interp(runs.shared(runs, pairs) / np.maximum(runs.areas[pairs[:, 0]], 1), _CONTESTED, [0, 1])
    term, stronger = np.zeros(len(found)), np.maximum(odds[pairs[:, 0]], odds[pairs[:, 1]])
    np.minimum.at(term, rows[pairs[:, 0]], -claims * np.logaddexp(0, stronger))
    terms = found.terms | {"other classes": term}
    found = replace(found, terms=terms, scores=np.where(term < 0, 1 / (1 + np.exp(-summed(terms))), found.scores))
    return found[np.argsort(-found.scores, kind="stable")]
