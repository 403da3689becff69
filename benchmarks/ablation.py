"""What each stage of the detector adds: the same packs, with one thing changed at a time."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import mean

from core.base.arrays import spread
from core.base.cache import MemoryCache
from core.base.parallel import thread_map
from core.data.dataset import Dataset
from core.data.detections import Detections
from core.detection.context import ImageContext
from core.evaluation.scores import Evaluation, evaluate
from core.formats.load import load_dataset
from core.geometry.boxes import iou
from core.pipeline.detect import opened, search
from core.pipeline.settings import Settings
from core.pipeline.train import train

from .report import Table

PARTS = ("boxes", "outlines")
_TRAINING, _TEST = 120, 100  # the most photos of a class
BOXES = {
    "Default": "",
    "Boxes only: no shape fit. The rows below start from this": "score.shape=0",
    "Part votes in place of dense proposals": "proposals.source=votes",
    "Part votes beside dense proposals": "proposals.source=both",
    "No verifier": "verifier.enabled=false",
    "No box regression": "align.steps=0",
    "One shape group": "examples.groups=1",
    "Plain MKL: no kernel groups or Hadamard terms": "verifier.mkl.method=mkl",
}
OUTLINES = {
    "Default (KPCA constraint)": "",
    "PCA constraint": "outline.constraint=pca",
    "No constraint": "outline.constraint=none",
    "KPCA, not snapped": "outline.snap=false",
    "No constraint, not snapped": "outline.snap=false outline.constraint=none",
    "No box regression": "align.steps=0",
    "One region trial": "regions.trials=1",
    "No region evidence": "regions.enabled=false",
}


def run(data: Path, part: str = "boxes") -> list[Table]:
    if part == "boxes":
        packs = [_measure(data / pack, list(BOXES.values()), outlined=1) for pack in ("ethz", "sysu")]
        figures = [[row[key] for key in ("ap", "overlap") for row in rows] for rows in zip(*packs, strict=True)]
        title, variants = "What each stage adds to finding objects", BOXES
        columns = ["`ethz` AP", "`sysu` AP", "`ethz` overlap", "`sysu` overlap"]
    else:
        figures = [
            [row["outline_f"], row["ap"]] for row in _measure(data / "outlines", list(OUTLINES.values()), len(OUTLINES))
        ]
        title, columns, variants = "What each stage adds to outlines", ["`outlines` F", "`outlines` AP"], OUTLINES
    method = (
        f"Means over the classes of a pack, trained on up to {_TRAINING} photos of `CLASS.train.json` and scored on "
        f"every second photo of `CLASS.test.json`, up to {_TEST}, with one seed. One object more or less found moves "
        "the `ethz` mean by about 0.02."
    )
    if part == "boxes":
        method += " Overlap is the mean intersection over union of the objects found."
    rows = [
        [name, " ".join(f"`{change}`" for change in changes.split()), *cells]
        for (name, changes), cells in zip(variants.items(), figures, strict=True)
    ]
    return [Table(title, method, ["Variant", "Settings", *columns], rows)]


def _measure(pack: Path, variants: Sequence[str], outlined: int) -> list[dict[str, float]]:
    """The mean figures of each variant. Only the first `outlined` of them fit outlines."""
    by_class = []
    for training in sorted(pack.glob("*.train.json")):
        known = load_dataset(training).photos
        dataset, cache, figures = (
            Dataset(tuple(known[i] for i in spread(len(known), _TRAINING))),
            MemoryCache(2 << 30),
            [],
        )
        unseen = load_dataset(training.with_name(training.name.replace(".train.", ".test."))).photos[1::2]
        photos = [unseen[i] for i in spread(len(unseen), _TEST)]
        images: list[ImageContext] = []  # They keep their HOG from one variant to the next.
        for number, changes in enumerate(variants):
            model = train(dataset, Settings().updated(dict(pair.split("=") for pair in changes.split())), cache=cache)
            images = images or [opened(photo, model) for photo in photos]
            found = thread_map(partial(search, model, keep_weak=True, outlines=number < outlined), images)
            evaluation = evaluate(photos, found, model.labels)
            figures.append(evaluation.summary()["mean"] | {"overlap": _overlap(evaluation, found)})
            print(training.name, changes, figures[-1], file=sys.stderr)
        by_class.append(figures)
    return [{name: mean(row[name] for row in rows) for name in rows[0]} for rows in zip(*by_class, strict=True)]


def _overlap(evaluation: Evaluation, found: Sequence[Detections]) -> float:
    return mean(
        iou(found[photo].boxes[row, None], result.object_boxes[hit, None]).item()
        for result in evaluation.classes.values()
        for photo, row, hit in zip(result.photos, result.rows, result.found, strict=True)
        if hit >= 0
    )
