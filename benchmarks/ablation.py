"""What each stage of the detector adds: the same packs, with one thing changed at a time."""

import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from core.base.cache import MemoryCache
from core.data.detections import Detections
from core.evaluation.scores import Evaluation, evaluate
from core.formats.load import load_dataset
from core.geometry.boxes import iou
from core.pipeline.detect import detect_photos
from core.pipeline.settings import Settings
from core.pipeline.train import train

from .report import Table

PARTS = ("boxes", "outlines")
BOXES = {
    "Default": "",
    "Boxes only: no shape fit. The rows below start from this": "score.shape=0",
    "Part votes in place of dense proposals": "proposals.source=votes",
    "Part votes beside dense proposals": "proposals.source=both",
    "No verifier": "verifier.enabled=false",
    "No box regression": "align.steps=0",
    "One shape group": "examples.groups=1",
    "No Hadamard terms": "verifier.mkl.hadamard=0",
    "Plain MKL: no kernel groups or Hadamard terms": "verifier.mkl.method=mkl",
}
OUTLINES = {
    "Default (KPCA constraint)": "",
    "PCA constraint": "outline.constraint=pca",
    "No constraint": "outline.constraint=none",
    "KPCA, not snapped": "outline.snap=false",
    "PCA, not snapped": "outline.snap=false outline.constraint=pca",
    "No constraint, not snapped": "outline.snap=false outline.constraint=none",
    "No box regression": "align.steps=0",
    "One region trial": "regions.trials=1",
    "No region evidence, KPCA": "regions.enabled=false",
    "No region evidence, PCA": "regions.enabled=false outline.constraint=pca",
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
        "Means over the classes of a pack, trained on `CLASS.train.json` and scored on `CLASS.test.json`, with one "
        "seed. One object more or less found moves the `ethz` mean by about 0.01."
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
        dataset, cache, figures = load_dataset(training), MemoryCache(2 << 30), []
        photos = load_dataset(training.with_name(training.name.replace(".train.", ".test."))).photos
        for number, changes in enumerate(variants):
            model = train(dataset, Settings().updated(dict(pair.split("=") for pair in changes.split())), cache=cache)
            found = detect_photos(model, photos, keep_weak=True, outlines=number < outlined)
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
