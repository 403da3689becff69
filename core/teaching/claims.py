"""What the two papers claim, each beside what is measured on the data at hand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array, spaced
from ..base.progress import Progress, quiet
from ..classification.study import Study
from ..data.counts import counted
from ..deformation.modes import fit_modes
from ..deformation.scoreboard import Scoreboard
from ..deformation.settings import ModeSettings
from ..grouping.comparison import adjusted_rand
from ..grouping.groups import Groups, GroupSettings, fit_groups
from ..grouping.kmeans import kmeans, nearest_centre
from ..grouping.neighbours import search_quality
from ..mkl.comparison import Trial
from ..mkl.settings import METHODS, MklSettings

HOLDS, PARTLY, TIE, FAILS = "Holds", "Holds in part", "No clear difference", "Does not hold"
_CLOSE = 0.05  # Shares that differ by less than this are a tie.


@dataclass(frozen=True)
class Finding:
    claim: str
    verdict: str
    measured: str


def shape_findings(shapes: Array, board: Scoreboard, seed: int = 0) -> list[Finding]:
    """The first paper's claims, on (n, p, 2) shapes and their scoreboard."""
    pca, kpca, rng = board.pca, board.kpca, np.random.default_rng(seed)
    paper = fit_modes(shapes, ModeSettings(paper_sigma=True), rng=rng)
    alike = abs(np.corrcoef(paper.pca.example_scores[:, 0], paper.kpca.example_scores[:, 0])[0, 1])
    six = spaced(shapes, 6)
    most = fit_modes(six, ModeSettings(), rng=rng).pca.count
    return [
        Finding(
            "Kernel PCA captures more complex structure than PCA.",
            {"kpca": HOLDS, "tie": PARTLY if board.headline.startswith("Neither") else TIE, "pca": FAILS}[board.winner],
            f"{board.reason[0].upper()}{board.reason[1:]}.",
        ),
        Finding(
            "One kernel component is enough.", HOLDS if kpca.modes_needed == 1 else FAILS,
            f"It needs {counted(kpca.modes_needed, 'mode')} to bring the error down to {board.goal:.3f}.",
        ),
        Finding(
            "PCA needs nine or more, from six photos, and the number varies with the object.",
            HOLDS if min(pca.modes_needed, most) >= 9 else FAILS,
            f"It needs {pca.modes_needed} here, and {len(six)} shapes give only {counted(most, 'mode')} in all.",
        ),
        Finding(
            "A kernel width of 20 works well.", TIE if alike > 0.99 else HOLDS if board.winner == "kpca" else FAILS,
            f"At that width its first scores correlate with plain PCA's at {alike:.4f}.",
        ),
        Finding(
            "Kernel PCA is much faster.", _by_ratio(kpca.fit_seconds / pca.fit_seconds),
            f"{1e3 * kpca.fit_seconds:,.1f} ms to fit and tune, against {1e3 * pca.fit_seconds:,.1f} ms; "
            f"{1e6 * kpca.projection_seconds:,.0f} µs a shape, against {1e6 * pca.projection_seconds:,.0f} µs.",
        ),
        Finding(
            "Kernel PCA takes much less space.", _by_ratio(kpca.bytes_stored / pca.bytes_stored),
            f"{kpca.bytes_stored / 1e3:,.1f} kB, against PCA's {pca.bytes_stored / 1e3:,.1f} kB.",
        ),
    ]  # fmt: skip


def grouping_findings(study: Study, seed: int = 0) -> list[Finding]:
    """The second paper's claims for E2LSH, most of them against k-means."""
    hashed, means = study.grouping_scores(GroupSettings())
    near, far = search_quality(study.index(GroupSettings())).collisions[[0, -1]]
    points, whole = study.placed().points, study.groups(GroupSettings())
    late = np.arange(len(points)) % 3 == 2
    same_count = GroupSettings(max_groups=whole.count, pick_count=False)
    joined = fit_groups(points[~late], same_count, rng=np.random.default_rng(seed)).assign(points[late])
    agreement = adjusted_rand(joined, whole.labels[late])
    steady, shaken = np.mean([_under_crowding(points, whole, same_count, [seed, n]) for n in range(3)], axis=0)
    return [
        Finding(
            "Near photos share a bucket more often than far ones.", _by_gain(near - far),
            f"The nearest pairs meet in {near:.0%} of the tables, the furthest in {far:.0%}.",
        ),
        Finding(
            "E2LSH groups are cheaper than k-means.", _by_ratio(hashed.seconds / means.seconds),
            f"{1e3 * hashed.seconds:,.1f} ms against {1e3 * means.seconds:,.1f} ms, on {len(points):,} photos.",
        ),
        Finding(
            "They depend less on the random start.", _by_gain(hashed.stability - means.stability),
            f"Two seeds agree at {hashed.stability:.2f}, against {means.stability:.2f}; 1 is the same groups.",
        ),
        Finding(
            "They are not drawn to crowded places, as k-means is.", _by_gain(steady - shaken),
            f"With one group five times as crowded, the groups agree with the old at {steady:.2f}, against "
            f"{shaken:.2f}.",
        ),
        Finding(
            "New photos join without grouping again.", HOLDS if agreement >= 0.5 else FAILS,
            f"A third of the photos, added late, agree at {agreement:.2f} with grouping all at once.",
        ),
    ]  # fmt: skip


def kernel_findings(study: Study, progress: Progress = quiet) -> list[Finding]:
    """The second paper's claims for its classifier, by accuracy on held-out photos."""
    trials = {trial.method: trial for trial in study.trials(MklSettings(), progress)}
    linear = next(t for t in study.trials(replace(MklSettings(), hadamard=0), progress) if t.method == "e2lsh-mkl")
    ours = trials.pop("e2lsh-mkl")
    rival = max(trials.values(), key=lambda trial: trial.accuracy)
    return [
        _contest("Several kernels beat one.", (trials["mkl"], trials["single"]), "the best single kernel"),
        _contest("Weights for each group beat one set for all.", (linear, trials["mkl"]), "shared weights"),
        _contest("Hadamard products of kernels add to that.", (ours, linear), "the same without them"),
        _contest("E2LSH-MKL beats the other methods.", (ours, rival), f"the best of them, {METHODS[rival.method]}"),
    ]


def _under_crowding(points: Array, groups: Groups, settings: GroupSettings, seed: Sequence[int]) -> list[float]:
    """How far E2LSH and k-means each keep their groups when the first group gains four near copies of every point."""
    rng = np.random.default_rng(seed)
    copies = np.repeat(points[groups.labels == 0], 4, axis=0)
    crowded = np.concatenate([points, copies + 0.2 * copies.std(axis=0) * rng.normal(size=copies.shape)])
    hashed = [fit_groups(rows, settings, rng=rng).labels[: len(points)] for rows in (points, crowded)]
    means = [nearest_centre(points, kmeans(rows, groups.count, rng)) for rows in (points, crowded)]
    return [adjusted_rand(*hashed), adjusted_rand(*means)]


def _contest(claim: str, trials: Sequence[Trial], against: str) -> Finding:
    """A gain counts if it is twice the standard error of the difference on the same photos."""
    first, second = (trial.predicted == trial.truth for trial in trials)
    noise = 2 * np.sqrt((first != second).sum()) / len(first)
    measured = f"{first.mean():.1%} right, against {second.mean():.1%} for {against}."
    return Finding(claim, _by_gain(first.mean() - second.mean(), noise), measured)


def _by_gain(gain: float, noise: float = _CLOSE) -> str:
    return TIE if abs(gain) <= noise else HOLDS if gain > 0 else FAILS


def _by_ratio(cost: float) -> str:
    return _by_gain(-float(np.log(cost)), 0.2)
