"""PCA beside kernel PCA: error on unseen shapes, repair, speed against scikit-learn, and 20,000 shapes."""

import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn import decomposition

from core.base.arrays import Array
from core.data.shapes import Shape
from core.deformation.estimators import KernelPCA
from core.deformation.explore import repair
from core.deformation.kernels import median_distance
from core.deformation.models import as_rows
from core.deformation.modes import fit_modes
from core.deformation.sample import make_sample
from core.deformation.scoreboard import compare
from core.deformation.settings import PREIMAGES, ModeSettings
from core.formats.samples import SAMPLE_DATA
from core.formats.shapes.load import load_shapes
from core.formats.shapes.table import table_text
from core.geometry.procrustes import align_all
from sample_data.generate.landmarks import digitised, koi

from .processes import measured
from .report import Plot, Table


def run(data: Path) -> list[Table]:
    folder = data / "shapes"
    paths = [*sorted((SAMPLE_DATA / "shapes").iterdir()), *sorted(folder.iterdir()), *sorted(folder.glob("mpeg7/*"))]
    sets = {path.stem: make_sample(load_shapes(path)).points for path in paths}
    return [_errors(sets), _preimages(sets["koi"]), _repairs(sets), _speed(), _scale()]


def _errors(sets: dict[str, Array]) -> Table:
    rows = []
    for name, shapes in sets.items():
        board = compare(shapes)[1]
        pca, kpca = board.pca.heldout_error, board.kpca.heldout_error
        rows.append(
            (name, len(shapes), pca[0], pca[1], kpca[0], kpca[0] / pca[1], (kpca / pca).min(), (kpca / pca).max())
        )
    return Table(
        "Error on unseen shapes",
        "Mean Procrustes distance between a shape and its reconstruction, by five-fold cross-validation at the default "
        "settings. The last two columns are the lowest and highest ratio of kernel PCA's error to PCA's at equal mode "
        "counts, from 1 to 10. The koi and leaves are synthetic; the last five sets are the classes of mpeg7.",
        ("Shapes", "Count", "PCA, 1 mode", "PCA, 2", "KPCA, 1", "KPCA 1 / PCA 2", "Best ratio", "Worst ratio"),
        rows,
    )


def _preimages(shapes: Array) -> Table:
    rows = [
        (
            sigma,
            *(
                compare(shapes, ModeSettings(sigma=sigma, preimage=m, count=1))[1].kpca.heldout_error[0]
                for m in PREIMAGES
            ),
        )
        for sigma in (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 20.0)
    ]
    names = [name.capitalize() for name in PREIMAGES.values()]
    return Table(
        "Sigma and the pre-image",
        "Cross-validated error of one kernel mode on the koi. Sigma is in median distances between shapes.",
        ("Sigma", *names),
        rows,
        Plot("Sigma", names, "Error", log=True),
    )


def _repairs(sets: dict[str, Array]) -> Table:
    rows, rng = [], np.random.default_rng(0)
    for name in ("koi", "leaves", "hands", "trilobites", "mpeg7"):
        test, train = np.split(rng.permutation(sets[name]), [len(sets[name]) // 4])
        modes = fit_modes(train)
        errors = [
            [
                list(repair(modes, shape, noise=0.05, hidden=hidden, start=rng.random(), rng=rng).errors.values())
                for shape in test
            ]
            for hidden in (0.25, 0.5)
        ]
        rows.append((name, *np.mean(errors, axis=1).ravel()))
    return Table(
        "Repairing damaged shapes",
        "Mean distance from the true shape (of size 1) after restoring a held-out quarter of each set, with noise "
        "of 5% of the radius and a run of points hidden at a random place.",
        ("Shapes", "PCA, quarter hidden", "KPCA, quarter hidden", "PCA, half hidden", "KPCA, half hidden"),
        rows,
    )


def _koi(count: int) -> Array:
    rng = np.random.default_rng(1)
    return np.array([digitised(koi(rng), rng) for _ in range(count)])


def _speed() -> Table:
    rows = []
    for count in (200, 2000):
        train, test = np.split(as_rows(align_all(_koi(count + 200))[0]), [count])
        sigma = 2 * median_distance(train)
        mean = train.mean(axis=0)  # scikit-learn's pre-image has no intercept, so it gets centred shapes
        ours = KernelPCA(10, sigma=sigma)
        peer = decomposition.KernelPCA(10, kernel="rbf", gamma=0.5 / sigma**2, fit_inverse_transform=True, alpha=1e-6)
        seconds, errors = [], []
        for model in ours, peer:

            def work(model: KernelPCA = model, train: Array = train - mean, test: Array = test - mean) -> Array:
                return model.inverse_transform(model.fit(train).transform(test)) - test

            seconds.append(_fastest(work))
            errors.append(np.linalg.norm(work(), axis=1).mean())
        rows.append((count, 1e3 * seconds[0], 1e3 * seconds[1], seconds[0] / seconds[1], *errors))
    return Table(
        "Kernel PCA against scikit-learn",
        "Fit ten modes and a pre-image to koi of 120 points, then reconstruct 200 more; the fastest of three runs. "
        "Both use a Gaussian kernel of twice the median distance. scikit-learn's pre-image is fixed at `alpha=1e-6`; "
        "ours tries three widths and 19 penalties within the time shown.",
        ("Shapes", "Shapewright (ms)", "scikit-learn (ms)", "Ratio", "Shapewright's error", "scikit-learn's error"),
        rows,
    )


def _fastest(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def _scale() -> Table:
    shapes = _koi(20_000)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "koi.csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            for start in range(0, len(shapes), 500):  # in parts, as a child's peak memory starts at its parent's
                text = table_text([Shape(str(n), shapes[n]) for n in range(start, start + 500)])
                file.write(text.partition("\n")[2] if start else text)
        output, seconds, peak = measured("core", "modes", path, "--json")
    kpca = json.loads(output[output.index("{") :])["kpca"]  # after any notes
    return Table(
        "Many shapes",
        "`shapewright modes` on koi of 120 points in a long CSV file, at the default settings: starting up, reading, "
        "tuning, fitting and the held-out test. The kernel is approximated through 1,000 of the shapes.",
        ("Shapes", "Whole command (s)", "Tuning and fit (s)", "Peak memory (MB)", "KPCA error, 1 mode"),
        [(len(shapes), seconds, kpca["fit_seconds"], peak, kpca["heldout_error"][0])],
    )
