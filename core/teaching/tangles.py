"""What a crowd's pixels give by themselves, to set beside what fitted shapes give."""

from dataclasses import replace

import numpy as np

from ..crowds.detector import CrowdDetector, Explanation
from ..crowds.search import FITTED


def without_fits(detector: CrowdDetector, explained: Explanation, size: tuple[int, int]) -> Explanation:
    """The best explanation of the same image, of this height and width, by its blobs and watershed basins alone."""
    rows = np.flatnonzero(explained.hypotheses.sources != FITTED)
    regions, margins = explained.hypotheses.take(rows), explained.margins[rows]
    chosen, terms = detector.judge.choose(regions, margins, size)
    return replace(explained, hypotheses=regions, margins=margins, chosen=chosen, terms=detector.judge.log_odds(terms))
