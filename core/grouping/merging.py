"""Buckets merged into groups by how often items share them."""

import numpy as np

from ..base.arrays import Array
from .space import squared_distances


def sharing(members: Array) -> Array:
    """For (L, n) buckets, the share of tables in which each two items meet: a positive semidefinite kernel."""
    counts = np.zeros((members.shape[1],) * 2, np.uint8)
    for table in (members - members.min(1, keepdims=True)).astype(np.uint16):
        counts += (table[:, None] == table).view(np.uint8)
    return counts / np.float32(len(members))


def ward_cuts(shared: Array, most: int) -> list[Array]:
    """Ward's merging under the sharing kernel: the labels at `most` groups, at one fewer, and so on down to one."""
    count = len(shared)
    costs = 1 - shared
    np.fill_diagonal(costs, np.inf)
    labels, sizes, cuts = np.arange(count), np.ones(count, np.float32), []
    for left in range(count, 0, -1):
        if left <= most:
            cuts.append(np.unique(labels, return_inverse=True)[1])
        if left == 1:
            break
        a, b = divmod(int(costs.argmin()), count)
        merged = (sizes + sizes[a]) * costs[a] + (sizes + sizes[b]) * costs[b] - sizes * costs[a, b]
        costs[a] = costs[:, a] = merged / (sizes + sizes[a] + sizes[b])
        costs[b] = costs[:, b] = np.inf
        sizes[a] += sizes[b]
        labels[labels == b] = a
    return cuts


def silhouette(distances: Array, labels: Array) -> float:
    """Rousseeuw's mean silhouette; 0 for one group."""
    member = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    if member.shape[1] < 2:
        return 0.0
    sizes, sums, rows = member.sum(0), distances @ member, np.arange(len(labels))
    own = sums[rows, labels] / np.maximum(sizes[labels] - 1, 1)
    other = np.where(member > 0, np.inf, sums / sizes).min(1)
    return float(np.mean((sizes[labels] > 1) * (other - own) / np.maximum(np.maximum(own, other), 1e-12)))


def clearest_cut(cuts: list[Array], points: Array) -> Array:
    """The finest cut whose groups stand apart nearly as well as those of the best."""
    distances = np.sqrt(squared_distances(points, points))
    scores = np.array([silhouette(distances, cut) for cut in cuts])
    return cuts[int(np.argmax(scores >= 0.95 * scores.max()))]


def bucket_votes(members: Array, labels: Array, buckets: int) -> Array:
    """The (buckets + 1, groups) share of each group that lies in each bucket. The last row, for unseen keys, is 0."""
    groups = labels.max() + 1
    counts = np.bincount((members * groups + labels).ravel(), minlength=(buckets + 1) * groups)
    return (counts.reshape(-1, groups) / np.bincount(labels)).astype(np.float32)


def affinities(votes: Array, members: Array) -> Array:
    """How often each item meets a member of each group: (n, groups)."""
    if members.shape[1] < 256:
        return votes[members].mean(0)
    total = votes.take(members[0], axis=0)
    for table in members[1:]:
        total += votes.take(table, axis=0)
    return total / len(members)


def cohesion(votes: Array, tables: int) -> Array:
    """How often two members of each group meet."""
    return np.einsum("bg,bg->g", votes, votes) / tables


def settle(members: Array, seeds: Array, labels: Array, buckets: int, min_size: float) -> Array:
    """The buckets' votes, grown from the `labels` of the `seeds`. Items move to the group that they meet most, and
    the smallest group is folded into its neighbours until all reach `min_size`."""
    known, moves = members[:, seeds], 0
    while True:
        votes = bucket_votes(known, labels, buckets)
        scores = 2 * affinities(votes, members) - cohesion(votes, len(members))
        moved = scores.argmax(1)
        sizes = np.bincount(moved, minlength=scores.shape[1])
        moves += 1
        if moves >= 8 or (len(moved) == len(labels) and np.mean(moved != labels) < 0.005):
            if len(sizes) == 1 or sizes.min() >= min_size:
                return votes[:, np.argsort(-sizes, kind="stable")]
            scores[:, sizes.argmin()] = -np.inf
            moved, moves = scores.argmax(1), 5
        known, labels = members, np.unique(moved, return_inverse=True)[1]
