"""Crowded, turned and bent objects: the `lab` packs, beside a U-Net and a watershed that are given true masks."""

import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np
from PIL import Image

from core.base.cache import MemoryCache
from core.crowds.prior import ShapePrior
from core.crowds.search import FITTED, Hypotheses, hypothesise
from core.data.dataset import Dataset
from core.data.images import load_photo
from core.evaluation.scores import evaluate
from core.formats.load import load_dataset
from core.formats.results import results_json
from core.geometry.boxes import iou, sizes
from core.pipeline.detect import detect, detect_photos
from core.pipeline.model import Model, save_model
from core.pipeline.settings import Settings
from core.pipeline.train import train
from core.segmentation.pixel_classifier import PixelEvidence

from .api_call import warm_up
from .processes import measured, script_figures, timed
from .report import Cell, Table

PARTS = ("accuracy", "labels", "ablation", "large")
CROWDS = ("worms", "nuclei", "seeds")
# The targets for mask AP and for count error.
PACKS = {
    "worms": (0.92, 0.04), "nuclei": (0.85, 0.07), "seeds": (0.98, 0.02), "tools": (0.85, 0.10),
    "pedestrians": (0.82, 0.12),
}  # fmt: skip
VARIANTS: dict[str, dict[str, object]] = {
    "Defaults: KPCA and E2LSH-MKL": {},
    "PCA": {"outline.constraint": "pca"},
    "No constraint": {"outline.constraint": "none"},
    "Plain MKL": {"verifier.mkl.method": "mkl"},
    "No verifier": {"verifier.enabled": False},
}
UNFITTED = "No fitted shapes"


def run(
    data: Path, part: str = "accuracy", tools: Path | None = None, peer_python: str = sys.executable
) -> list[Table]:
    warm_up("coins")
    if part == "accuracy":
        return _beside_peers(data / "lab", tools or data.parent / "tools", peer_python)
    return {"labels": _labels, "ablation": _ablation, "large": _large}[part](data / "lab")


def _scored(model: Model, pack: Path) -> dict[str, float]:
    photos = load_dataset(pack / "test.json").photos
    return evaluate(photos, detect_photos(model, photos, keep_weak=True), model.labels).summary()["mean"]


def _beside_peers(lab: Path, tools: Path, peer_python: str) -> list[Table]:
    accuracy: list[list[Cell]] = []
    speed: list[list[Cell]] = []
    with tempfile.TemporaryDirectory() as scratch:
        results, launcher = Path(scratch) / "results.json", Path(__file__).with_name("peer_torch.py")
        for name, (wanted_ap, wanted_error) in PACKS.items():
            pack, photos = lab / name, load_dataset(lab / name / "test.json").photos
            scoring = sys.executable, tools / "score_masks.py", pack / "test.json", results
            model, train_s = timed(lambda: train(load_dataset(pack / "train.json")))  # noqa: B023
            found, detect_s = timed(lambda: detect_photos(model, photos, keep_weak=True))  # noqa: B023
            results.write_text(results_json(photos, found), encoding="utf-8")
            ours, ms = script_figures(*scoring), 1000 * detect_s / len(photos)
            unet, watershed = (
                script_figures(peer_python, launcher, tools / f"peer_{peer}.py", pack, results)
                | script_figures(*scoring) if name in CROWDS else {} for peer in ("unet", "watershed")
            )  # fmt: skip
            accuracy.append([
                name, ours["mask_ap"], wanted_ap, unet.get("mask_ap"), watershed.get("mask_ap"), ours["mask_ap75"],
                ours["count_error"], wanted_error, unet.get("count_error"), ours["area_error"],
            ])  # fmt: skip
            if unet:
                speed.append(
                    [name, train_s, unet["train_s"], train_s / unet["train_s"], ms, unet["ms"], ms / unet["ms"]]
                )
    return [
        Table(
            "Lab images: accuracy",
            "Shapewright trains on the boxes of `train.json` at default settings. The peers get the true masks of "
            "the same photos, and know one class only. `score_masks.py` scores all three on `test.json`. Mask AP is at "
            "an IoU of 0.5, and count error is the sum over photos of |found − true|, over the true objects.",
            ["Pack", "Mask AP", "Target", "U-Net", "Watershed", "AP at 0.75", "Count error", "Target error",
             "U-Net's error", "Area error"],
            accuracy,
        ),
        Table(
            "Lab images: speed",
            "Wall time of the same run, decoding included and start-up left out. Both sides use every core. The "
            "targets are ratios of 0.25 for training and 0.5 for a photo. On a processor without bfloat16, the U-Net "
            "runs in float32.",
            ["Pack", "Train, s", "U-Net train, s", "Train ratio", "A photo, ms", "U-Net, ms", "Photo ratio"], speed,
        ),
    ]  # fmt: skip


def _labels(lab: Path) -> list[Table]:
    rows: list[list[Cell]] = []
    for name in PACKS:
        few: list[Cell] = [None] * 3
        if name in CROWDS:
            data = load_dataset(lab / name / "few.json")
            marked = _scored(train(Dataset(tuple(replace(photo, partial=True) for photo in data.photos))), lab / name)
            few = [marked["mask_ap"], marked["count_error"], _scored(train(data), lab / name)["mask_ap"]]
        masks = _scored(train(load_dataset(lab / name / "masks.json")), lab / name)
        rows.append([name, *few, masks["mask_ap"], masks["mask_ap75"]])
    rows.append(["Mean", None, None, None, *(mean(float(row[k] or 0) for row in rows) for k in (4, 5))])
    method = (
        "`few.json` has four boxes in each of three photos, and leaves the other objects unboxed. It is trained with "
        "`--partial`, and unmarked. `masks.json` has true outlines."
    )
    columns = ["Pack", "12 boxes: mask AP", "Count error", "Unmarked: mask AP", "Masks: mask AP", "AP at 0.75"]
    return [Table("Lab images: from a dozen boxes, and from masks", method, columns, rows)]


def _ablation(lab: Path) -> list[Table]:
    figures, gaps = {}, list[list[Cell]]()
    for name in CROWDS:
        data, cache = load_dataset(lab / name / "train.json"), MemoryCache()
        for variant, changes in VARIANTS.items():
            model = train(data, Settings().updated(changes), cache=cache)
            figures[variant, name] = _scored(model, lab / name)
        model = train(data, cache=cache)
        with patch("core.crowds.detector.hypothesise", _regions):
            figures[UNFITTED, name] = _scored(model, lab / name)
        own = _half_turn_gaps(model, lab / name)
        gaps.append([name, len(own), float(np.median(own)), mean(own), mean(gap > 0.1 for gap in own)])
    rows: list[list[Cell]] = [
        [variant, *(figures[variant, name]["mask_ap"] for name in CROWDS)] for variant in (*VARIANTS, UNFITTED)
    ]
    return [
        Table(
            "What the shape model and the verifier add in crowds",
            "Mask AP on `test.json`, with one seed and the same pixel classifier. Without a constraint the fits still "
            "start from the training shapes, deform smoothly, and are verified. The last row keeps only blobs "
            "and watershed basins.",
            ["Variant", *CROWDS], rows,
        ),
        Table(
            "Corresponding points in a photo and its half turn",
            "For the objects of ten test photos, the mean distance between points of one number, as a share of the "
            "box's diagonal. An object is reversed when that is over 0.1, as when its two ends look alike.",
            ["Pack", "Objects", "Median", "Mean", "Reversed"], gaps,
        ),
    ]  # fmt: skip


def _regions(evidence: PixelEvidence, prior: ShapePrior, constraint: str) -> Hypotheses:
    found = hypothesise(evidence, prior, constraint)
    return found.take(found.sources != FITTED)


def _half_turn_gaps(model: Model, pack: Path) -> list[float]:
    gaps = []
    for photo in load_dataset(pack / "test.json").photos[:10]:
        pixels, size = load_photo(photo), np.array([photo.width, photo.height])
        upright, turned = detect(model, pixels), detect(model, pixels[::-1, ::-1])
        overlaps = iou(upright.boxes, np.tile(size, 2) - turned.boxes[:, [2, 3, 0, 1]])
        for row, other in np.argwhere(overlaps > 0.7):
            apart = np.linalg.norm(upright.outlines[row][0] - (size - turned.outlines[other][0]), axis=1)
            gaps.append(float(apart.mean() / np.hypot(*sizes(upright.boxes[row]))))
    return gaps


def _large(lab: Path) -> list[Table]:
    rows: list[list[Cell]] = []
    with tempfile.TemporaryDirectory() as scratch:
        model, image, results = (Path(scratch) / name for name in ("large.model", "large.jpg", "found.json"))
        for name, across, down in ("seeds", 7, 7), ("worms", 10, 14):
            save_model(train(load_dataset(lab / name / "train.json")), model)
            photo = load_dataset(lab / name / "test.json").photos[0]
            Image.fromarray(np.tile(load_photo(photo), (down, across, 1))).save(image, quality=95)
            results.unlink(missing_ok=True)
            _, seconds, megabytes = measured("core", "detect", model, image, "--out", results)
            found, pixels = len(json.loads(results.read_bytes())), photo.width * photo.height * across * down
            rows.append([name, pixels / 1e6, len(photo.objects) * across * down, found, seconds, megabytes])
    method = (
        "A pack's first test photo, repeated to fill 50 megapixels and searched by the `detect` command, start-up "
        "included. The target is 3,000 objects in 20 s and 2 GB."
    )
    return [
        Table("One very large photo", method, ["Pack", "Megapixels", "Objects", "Found", "Seconds", "Peak MB"], rows)
    ]
