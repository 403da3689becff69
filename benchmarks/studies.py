"""Whole studies: groups told apart by shape, landmarks placed, p under no difference, and 5,000 objects."""

import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter
from typing import Any

import cv2
import numpy as np

from core.formats.load import load_dataset
from core.measurement.study import compare_groups
from core.measurement.table import measure
from core.pipeline.detect import detect_photos
from core.pipeline.train import train
from core.statistics.anova import anova, indicators

from .processes import script_figures
from .report import Cell, Table

PARTS = ("groups", "landmarks", "null", "speed")
_NULL_STUDIES = 4000


def run(data: Path, part: str, tools: Path | None = None) -> list[Table]:
    if part == "groups":
        return [_groups(data / "specimens", tools or data.parent / "tools")]
    return [{"landmarks": _landmarks, "null": _null, "speed": _speed}[part](data)]


def _groups(specimens: Path, tools: Path) -> Table:
    otoliths = {"table": specimens / "otoliths" / "specimens.csv", "scale": "pixels_per_mm"}
    studies: dict[str, tuple[str, dict[str, Any], float]] = {
        "Leaves, 15 species": ("leaves", {}, 0.90),
        "Otoliths, 3 populations": ("otoliths", otoliths, 0.78),
    }
    rows: list[list[Cell]] = []
    for name, (folder, facts, target) in studies.items():
        measured = measure(specimens / folder, **facts)
        found = compare_groups(measured, "folder")
        assert found.shape and found.appearance
        peer = script_figures(sys.executable, tools / "peer_fourier.py", specimens / folder)["accuracy"]
        rows.append([name, len(measured), found.shape.accuracy, target, peer, found.appearance.validation.accuracy])
    method = (
        "Plain photos, a folder a group, at the defaults. Accuracy is from five-fold cross-validation, repeated 20 "
        "times for shape alone. The smoothing of outlines before they are matched was chosen from two widths on these "
        "sets, and adds about 0.02 on the otoliths. The rest was fixed before either set was scored. The peer is "
        "the usual outline study: a threshold, elliptic Fourier descriptors and discriminant analysis, at the best of "
        "three harmonic counts."
    )
    columns = ["Study", "Specimens", "Shape alone", "Target", "Elliptic Fourier", "With appearance"]
    return Table("Groups told apart", method, columns, rows)


def _landmarks(data: Path) -> Table:
    folder = data / "landmarks" / "shells"
    test = load_dataset(folder / "test.json").photos
    rows: list[list[Cell]] = []
    for name, target in (("train", 1.0), ("ten", 1.5)):
        training, errors = load_dataset(folder / f"{name}.json"), []
        for photo, found in zip(test, detect_photos(train(training), test), strict=True):
            truth, placed = photo.objects[0], found.landmarks[0] if len(found) else None
            distance = np.inf if placed is None else np.linalg.norm(placed - truth.landmarks, axis=1).mean()
            errors.append(min(100 * distance / np.hypot(*np.subtract(truth.box[2:], truth.box[:2])), 10))
        rows.append([len(training.photos), float(np.mean(errors)), target])
    method = (
        f"Fifteen landmarks on {len(test)} snail shells, placed in the best detection of each photo. The error is the "
        "mean distance in per cent of the true box's diagonal, and a miss counts 10. The method's constants were "
        "chosen by cross-validation on the 60 training photos, so the row for ten has seen more than ten."
    )
    return Table("Landmarks placed", method, ["Training photos", "Error, %", "Target, %"], rows)


def _null(_data: Path) -> Table:
    rng = np.random.default_rng(0)

    def p_values(most: int) -> list[float]:
        photos = np.repeat(np.arange(18), rng.integers(1, most + 1, 18))
        rows = rng.normal(size=(len(photos), 6)) + rng.normal(size=(18, 6))[photos]
        tests = (anova(rows, indicators(photos % 3), units, 199, rng) for units in (photos, np.arange(len(photos))))
        return [test.p for test in tests if test]

    rows: list[list[Cell]] = []
    for most in (1, 30):
        ours, naive = np.array([p_values(most) for _ in range(_NULL_STUDIES)]).T
        rows.append(
            [most, *(float(np.mean(ours <= level)) for level in (0.01, 0.05, 0.5)), float(np.mean(naive <= 0.05))]
        )
    method = (
        f"{_NULL_STUDIES:,} simulated studies of 18 photos in three groups that do not differ. Photos vary as much as "
        "the objects within them. Each figure is the share of studies with p at or below a level."
    )
    columns = ["Most objects a photo", "At 0.01", "At 0.05", "At 0.5", "At 0.05, counting each object"]
    return Table("False findings", method, columns, rows)


def _speed(_data: Path) -> Table:
    rows: list[list[Cell]] = []
    for photos, side in ((50, 10), (5000, 1)):
        with tempfile.TemporaryDirectory() as folder:
            write_seeds(Path(folder, "seeds"), photos, side)
            words = ["measure", f"{folder}/seeds", "--by", "folder", "--scale", "1", "--out", f"{folder}/out"]
            began = perf_counter()
            subprocess.run([sys.executable, "-m", "core", *words], check=True, capture_output=True)
            rows.append([photos, perf_counter() - began, 10])
    method = "The whole `measure --by folder` command on 5,000 drawn seeds in two groups, with 9,999 permutations."
    return Table("Measuring 5,000 objects", method, ["Photos", "Time, s", "Target, s"], rows)


def write_seeds(folder: Path, photos: int, side: int) -> None:
    """Each photo has `side` by `side` ellipses."""
    rng = np.random.default_rng(0)
    for number in range(photos):
        pixels = np.full((96 * side, 96 * side), 235, np.uint8)
        for y, x in np.ndindex(side, side):
            size = float(rng.uniform(50, 80)), float(rng.uniform(24, 36) + 2 * (number % 2))
            cv2.ellipse(pixels, ((96 * x + 48, 96 * y + 48), size, float(rng.uniform(0, 180))), (60,), -1, cv2.LINE_AA)
        (folder / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(folder / "ab"[number % 2] / f"{number}.png"), pixels)
