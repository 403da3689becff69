"""What to change when the hashes are of little use, judged from the buckets themselves."""

import numpy as np

from .groups import Groups, GroupSettings
from .neighbours import NeighbourIndex

_NEARLY_ALL = 0.8


def bucket_advice(index: NeighbourIndex) -> str:
    """Advice for buckets that are far too full or too empty, and otherwise nothing."""
    count, tables = len(index.points), index.buckets.family.tables
    if count < 10:
        return ""
    sizes = [np.array([len(bucket) for bucket in index.table(table)]) for table in range(min(tables, 8))]
    if min(own.max() for own in sizes) >= _NEARLY_ALL * count:
        return "Nearly all photos share one bucket. Narrow w, or use more hashes a key."
    if min((own == 1).sum() for own in sizes) >= _NEARLY_ALL * count:
        return "Nearly every photo has a bucket to itself. Widen w, or use fewer hashes a key."
    return ""


def group_advice(groups: Groups, index: NeighbourIndex, settings: GroupSettings) -> str:
    """Advice on the buckets, or else the reason why there is only one group."""
    if (advice := bucket_advice(index)) or groups.count > 1 or settings.max_groups == 1:
        return advice
    if len(groups.labels) < 2 * settings.min_size:
        return "There are too few photos for two groups. Add photos, or lower the smallest group."
    return "These buckets set no group apart from the rest. Use more tables, or another w."
