"""Classification by multiple kernels, E2LSH beside k-means, speed against MKLpy, and 10,000 photos."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.cluster import KMeans, MiniBatchKMeans

from core.base.arrays import Array
from core.classification.examples import load_labelled
from core.classification.study import Study, kinds_sample
from core.features.describer import LOADED_SIDE
from core.features.patches import sift_patches
from core.grouping.comparison import score_grouping
from core.grouping.groups import GroupSettings, fit_groups
from core.mkl.gaussians import fit_gaussian, training_kernels
from core.mkl.settings import METHODS, MklSettings
from core.mkl.solver import Solver

from .processes import ROOT
from .report import Cell, Plot, Table

PARTS = ("accuracy", "peer", "groups", "scale")


def run(data: Path, part: str = "accuracy", peer_python: str = sys.executable) -> list[Table]:
    if part == "peer":
        return [_against_mklpy(Study(load_labelled(data / "caltech20")), peer_python)]
    if part == "groups":
        return [_groupings(data), _grouping_speed(data)]
    return [_scale(data)] if part == "scale" else _accuracy(data)


def _accuracy(data: Path) -> list[Table]:
    sets = {name: load_labelled(data / name) for name in ("caltech20", "caltech256-5")} | {"kinds": kinds_sample()}
    trials = {name: Study(examples).trials(MklSettings()) for name, examples in sets.items()}
    rows: list[tuple[Cell, ...]] = [
        (title, *(results[index].accuracy for results in trials.values()),
         *(results[index].average_precision for results in trials.values()))
        for index, title in enumerate(METHODS.values())
    ]  # fmt: skip
    return [
        Table(
            "Classification accuracy",
            "Accuracy, then mean AP, of every method on the same six kernels, at the default settings and without "
            "pretrained weights. The Caltech sets train on 30 photos a class and are scored on their 600 and 150 test "
            "photos, so one photo is worth 0.002 and 0.007. The synthetic kinds sample, which was drawn to need "
            "different kernels in different groups, is scored by four-fold cross-validation over its 180 photos.",
            ("Method", *sets, *(f"AP, {name}" for name in sets)),
            rows,
            Plot("Method", list(sets), "accuracy"),
        )
    ]


def _against_mklpy(study: Study, python: str) -> Table:
    train, test, classes = study.training, np.flatnonzero(study.examples.held_out), study.classes
    width = MklSettings().kernel_width
    base = training_kernels([fit_gaussian(rows, width, train) for rows in study.features.values()]).take(train, axis=2)
    known, new = base.take(train, axis=1), base.take(test, axis=1)
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "kernels.npz"), known=known, new=new, classes=classes[train])
        command = [python, str(Path(__file__).with_name("peer_mklpy.py")), str(Path(folder, "kernels.npz"))]
        peer = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    rows = [("MKLpy's EasyMKL", peer["seconds"], 1.0, float(np.mean(peer["labels"] == classes[test])))]
    for name, settings in {
        "MKL": MklSettings(method="mkl", tune=False),
        "E2LSH-MKL": MklSettings(tune=False),
        "E2LSH-MKL, with its cross-validated tuning": MklSettings(),
    }.items():
        seconds = []
        for _ in range(3):
            start = time.perf_counter()
            model = Solver(known.copy(), classes[train], train, settings, np.random.default_rng(0)).fit()
            seconds.append(time.perf_counter() - start)
        accuracy = float(np.mean(model.margins(new).argmax(1) == classes[test]))
        rows.append((name, min(seconds), min(seconds) / peer["seconds"], accuracy))
    return Table(
        "Multiple kernel learning on given kernels",
        "One fit to the six kernels of caltech20's 600 training photos, 20 classes each against the rest, best of "
        "three. EasyMKL runs at its defaults and the next two rows at ours; the last makes twelve more fits to tune.",
        ("Method", "Seconds", "Ratio to EasyMKL", "Test accuracy"),
        rows,
    )


def _groupers(points: Array, count: int) -> dict[str, Callable[[int], Array]]:
    settings = GroupSettings(max_groups=count, pick_count=False)
    return {
        "E2LSH": lambda seed: fit_groups(points, settings, rng=np.random.default_rng(seed)).labels,
        "KMeans": lambda seed: KMeans(count, random_state=seed).fit(points).labels_,
        "MiniBatchKMeans": lambda seed: MiniBatchKMeans(count, random_state=seed).fit(points).labels_,
    }


def _groupings(data: Path) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for name in ("kinds", "caltech256-5", "caltech20"):
        study = Study(kinds_sample() if name == "kinds" else load_labelled(data / name / "train"))
        truth = study.examples.labels
        if name == "kinds":
            truth = np.array([Path(item.name).name.partition("-")[0] for item in study.examples.items])
        for method, group in _groupers(study.placed().points, len(set(truth))).items():
            score = score_grouping(method, group, truth, seeds=10)
            rows.append((name, method, 1000 * score.seconds, *astuple(score)[3:]))
    return Table(
        "E2LSH beside k-means",
        "Photos in the space of the average kernel, split into as many groups as there are classes (for the sample, "
        "kinds), as means over ten seeds. Balance is the entropy of the group sizes as a share of its maximum, and "
        "stability the adjusted Rand index between seeds. Both k-means are scikit-learn's, at their defaults.",
        ("Photos", "Method", "Milliseconds", "Balance", "Purity", "Stability"),
        rows,
    )


def _grouping_speed(data: Path) -> Table:
    photos = load_labelled(data / "caltech20" / "train").items[::2]
    points = np.concatenate([sift_patches(item.pixels(LOADED_SIDE), 128).vectors[::4] for item in photos])[:100_000]
    rows = []
    for count in (6, 20, 64):
        groupers, seconds, explained = _groupers(points, count), [], []
        for group in (groupers["E2LSH"], groupers["MiniBatchKMeans"]):
            times = []
            for seed in range(5):
                start = time.perf_counter()
                labels = group(seed)
                times.append(time.perf_counter() - start)
            within = sum(points[labels == label].var(0).sum() * np.mean(labels == label) for label in set(labels))
            seconds.append(float(np.median(times)))
            explained.append(float(1 - within / points.var(0).sum()))
        rows.append((count, *seconds, seconds[0] / seconds[1], *explained))
    return Table(
        f"Grouping {len(points):,} descriptors",
        "Dense SIFT patches of 128 numbers from caltech20, each given a group; the median of five seeds. The last two "
        "columns are the share of the variance that the groups explain, which is what k-means optimises.",
        ("Groups", "E2LSH, s", "MiniBatchKMeans, s", "Ratio", "Explained, E2LSH", "Explained, MiniBatchKMeans"),
        rows,
    )


def _scale(data: Path, count: int = 10_000, side: int = 80) -> Table:
    examples, rng = load_labelled(data / "caltech20").items, np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for index, item in enumerate(examples):
            pixels = item.pixels(2 * side)
            Path(folder, "photos", item.label).mkdir(parents=True, exist_ok=True)
            for number in range(index, count, len(examples)):
                (top, left), (bottom, right) = (rng.uniform(0, 0.15, (2, 2)) * pixels.shape[:2]).astype(int)
                crop = Image.fromarray(pixels[top : -bottom - 1, left : -right - 1]).resize((side, side))
                crop.save(Path(folder, "photos", item.label, f"{number}.jpg"))
        command = [sys.executable, "-m", "core", "classify", "train", f"{folder}/photos", "--out", f"{folder}/model"]
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            raise subprocess.CalledProcessError(status, command)
        size = Path(folder, "model").stat().st_size
    return Table(
        f"Training on {count:,} photos",
        f"`classify train` at the default settings on random crops of caltech20's photos, {side} pixels a side. Larger "
        "photos take longer to describe but give vectors of the same length, and so the same memory.",
        ("Photos", "Seconds", "Processor seconds", "Peak memory, GB", "Model, MB"),
        [(count, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9, size / 1e6)],
    )
