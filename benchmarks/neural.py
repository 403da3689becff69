"""The defaults, `neural=true` and SAM 2.1 side by side, for accuracy and time.

The networks are slow on a processor, so each part takes a sample. `--label '*'` measures a whole pack.
"""

import json
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from core.base.arrays import spread
from core.formats.load import load_dataset
from core.formats.results import results_json
from core.neural import dinov2, sam
from core.pipeline.detect import detect_photos
from core.pipeline.settings import Settings
from core.pipeline.train import train

from .api_call import warm_up
from .detection import PACKS, Figures
from .processes import script_figures, timed
from .report import Cell, Table

PARTS = ("ethz", "six", "sysu", "outlines", "lab")
# Each part's classes, and the most test photos of one.
SAMPLES = {
    "ethz": ("Bottles", 120), "six": ("Bottles", 120), "sysu": ("boat", 100), "outlines": ("*", 20),
    "lab": ("pedestrians", 30),
}  # fmt: skip
TARGETS = {"ethz": 0.99, "six": 0.98, "sysu": 0.96, "outlines": 0.82}
TIME_TARGET = 0.15  # as a share of SAM's
WAYS = {"Default": Settings(), "Neural": Settings(neural=True)}
HEADINGS = {"ap": "AP", "outline_f": "outline F", "mask_ap": "mask AP", "mask_ap75": "mask AP at 0.75"}
_FOR_SAM = 4  # test photos of each class

Rows = list[dict[str, Any]]  # of a results file


def run(data: Path, part: str = "outlines", tools: Path | None = None, label: str | None = None) -> list[Table]:
    names, most = (label, sys.maxsize) if label else SAMPLES[part]
    if part == "lab":
        title, scorer, pattern = "Lab images", "score_masks.py", f"lab/{names}/train.json"
    else:
        title, scorer, pattern = PACKS[part].title, "score.py", f"{PACKS[part].folder}/{names}.{PACKS[part].split}.json"
    if not (files := sorted(data.glob(pattern))):
        raise FileNotFoundError(f"{data} holds no {pattern}.")
    warm_up()  # The peer too is loaded before its clock starts.
    dinov2.Identity.current()
    sam.embed(np.zeros((8, 8, 3), np.uint8))
    with tempfile.TemporaryDirectory() as scratch:
        bench = _Bench(tools or data.parent / "tools", scorer, Path(scratch))
        found = {
            Path(file.stem).stem if part != "lab" else file.parent.name: bench.measure(file, most) for file in files
        }
        if names == "*":
            shared = set.intersection(*map(set, found.values()))
            found["Mean"] = {key: mean(figures[key] for figures in found.values()) for key in shared}
        tables = [_accuracy(f"{title} with pretrained networks", part, found, most)]
        return [*tables, bench.beside_sam(found)] if part == "outlines" else tables


class _Bench:
    def __init__(self, tools: Path, scorer: str, scratch: Path) -> None:
        self._tools, self._scorer, self._scratch = tools, scorer, scratch
        # A few photos of every class so far, and each way's detections in them.
        self._few: dict[str, Rows] = {"images": [], "annotations": []}
        self._found: dict[str, Rows] = {way: [] for way in WAYS}

    def measure(self, training: Path, most: int) -> Figures:
        """One class's figures, each under the name of its way and its measure."""
        test = training.with_name(".".join([*training.name.split(".")[:-2], "test.json"]))
        coco = json.loads(test.read_text(encoding="utf-8"))
        coco["images"] = [one | {"file_name": str(test.parent / one["file_name"])} for one in coco["images"]]
        photos, figures = load_dataset(test).photos, {}
        photos = tuple(photos[row] for row in spread(len(photos), most))
        truth = self._written("truth", _only(coco, {photo.image_id for photo in photos}))
        few = _only(coco, {photos[row].image_id for row in spread(len(photos), _FOR_SAM)})
        self._few["images"] += [one | {"id": f"{test}{one['id']}"} for one in few["images"]]
        self._few["annotations"] += [one | {"image_id": f"{test}{one['image_id']}"} for one in few["annotations"]]
        names = {Path(one["file_name"]).name for one in few["images"]}
        for way, settings in WAYS.items():
            model, figures[f"{way} train"] = timed(partial(train, load_dataset(training), settings))
            found, seconds = timed(partial(detect_photos, model, photos, keep_weak=True))
            rows = json.loads(results_json(photos, found, model.labels))
            figures |= {f"{way} {key}": value for key, value in self._score(truth, self._written(way, rows)).items()}
            figures[f"{way} ms"] = 1000 * seconds / len(photos)
            self._found[way] += [row for row in rows if Path(row["file_name"]).name in names]
        print(f"{training.name}: {figures}", file=sys.stderr)
        return figures

    def beside_sam(self, found: dict[str, Figures]) -> Table:
        truth = self._written("truth", self._few)
        results = {way: self._written(way, rows) for way, rows in self._found.items()} | {"SAM": self._scratch / "SAM"}
        peer = Path(__file__).with_name("peer_torch.py"), self._tools / "peer_sam.py"
        times = {way: mean(figures[f"{way} ms"] for figures in found.values()) for way in WAYS}
        times["SAM"] = script_figures(sys.executable, *peer, truth, results["Default"], results["SAM"])["ms"]
        rows: list[Sequence[Cell]] = [
            [way, self._score(truth, results[way])["outline_f"], ms, ms / times["SAM"]] for way, ms in times.items()
        ]
        method = (
            f"SAM 2.1 outlines the default model's boxes in {_FOR_SAM} test photos a class, and outline F is for those "
            f"{len(self._few['images'])} photos alone, so it is rough. Shapewright's times are those of the table "
            "above, and include finding the objects. On a processor without bfloat16, SAM runs in float32."
        )
        columns = ["Way", "Outline F", "A photo, ms", "Ratio to SAM"]
        return Table("Beside SAM", method, columns, [*rows, ["Target, neural", None, None, TIME_TARGET]])

    def _score(self, truth: Path, results: Path) -> Figures:
        return script_figures(sys.executable, self._tools / self._scorer, truth, results)

    def _written(self, name: str, value: object) -> Path:
        path = self._scratch / f"{name}.json"
        path.write_text(json.dumps(value), encoding="utf-8")
        return path


def _only(coco: dict[str, Rows], ids: set[int | None]) -> dict[str, Rows]:
    images = [one for one in coco["images"] if one["id"] in ids]
    return coco | {"images": images, "annotations": [one for one in coco["annotations"] if one["image_id"] in ids]}


def _accuracy(title: str, part: str, found: dict[str, Figures], most: int) -> Table:
    measures = (HEADINGS | {"train": "train, s", "ms": "photo, ms"}).items()
    columns = {f"{way} {key}": f"{way} {heading}" for key, heading in measures for way in WAYS}
    columns = {key: heading for key, heading in columns.items() if all(key in figures for figures in found.values())}
    rows: list[Sequence[Cell]] = [[name, *map(figures.get, columns)] for name, figures in found.items()]
    if "Mean" in found and part in TARGETS:
        rows.append(["Target", *(TARGETS[part] if key == f"Neural {PACKS[part].measure}" else None for key in columns)])
    method = "Training is on boxes alone. Times are wall times, with decoding and weak detections, without loading."
    if most < sys.maxsize:
        method += (
            f" This is a sample: the classes shown, each on at most {most} evenly spaced test photos. "
            "`--label '*'` measures the whole pack."
        )
    return Table(title, method, ["Class", *columns.values()], rows)
