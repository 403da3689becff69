"""The defaults, `neural=true` and SAM 2.1 side by side, for accuracy and time."""

import json
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np

from core.base.arrays import spread
from core.formats.load import load_dataset
from core.formats.results import results_json
from core.neural import dinov2, sam
from core.pipeline.detect import detect_photos
from core.pipeline.model import Model
from core.pipeline.settings import Settings
from core.pipeline.train import train

from .api_call import warm_up
from .detection import PACKS, Figures
from .processes import script_figures, timed
from .report import Cell, Table

PARTS = ("ethz", "six", "sysu", "outlines", "lab")
TARGETS = {"ethz": 0.99, "six": 0.98, "sysu": 0.96, "outlines": 0.82}
TIME_TARGET = 0.15  # as a share of SAM's
LAB = ("worms", "nuclei", "seeds", "tools", "pedestrians")
WAYS = {"Default": Settings(), "Neural": Settings(neural=True)}
SAMPLE = 16  # test photos of each class that SAM is given


def run(data: Path, part: str = "outlines", tools: Path | None = None, label: str | None = None) -> list[Table]:
    tools = tools or data.parent / "tools"
    warm_up()  # The peer too is loaded before its clock starts.
    sam.embed(np.zeros((8, 8, 3), np.uint8))
    dinov2.Identity.current()
    with tempfile.TemporaryDirectory() as scratch:
        if part == "lab":
            return [_lab(data / "lab", [label] if label else LAB, tools, Path(scratch))]
        pack = PACKS[part]
        files = sorted((data / pack.folder).glob(f"{label or '*'}.{pack.split}.json"))
        if not files:
            raise FileNotFoundError(f"{data / pack.folder} holds no {label or 'CLASS'}.{pack.split}.json.")
        found = {file.name.partition(".")[0]: _side_by_side(file, tools, Path(scratch)) for file in files}
    shared = set.intersection(*map(set, found.values()))
    found["Mean"] = {key: mean(figures[key] for figures in found.values()) for key in shared}
    return [_accuracy(part, found), _speed(part, found)]


def _side_by_side(training: Path, tools: Path, scratch: Path) -> Figures:
    """One class's figures, each under the name of its way and its measure."""
    test = training.with_name(f"{training.name.partition('.')[0]}.test.json")
    sample, figures = _sampled(test, scratch / "sample.json"), {}

    def score(way: str, truth: Path, results: Path) -> None:
        measures = script_figures(sys.executable, tools / "score.py", truth, results)
        figures.update({f"{way} {key}": value for key, value in measures.items()})

    for way, settings in WAYS.items():
        model, figures[f"{way} train"] = _trained(training, settings)
        photos, results = load_dataset(test).photos, scratch / f"{way}.json"
        found = detect_photos(model, photos, keep_weak=True)
        results.write_text(results_json(photos, found), encoding="utf-8")
        score(way, test, results)
        rows = spread(len(photos), SAMPLE)
        few = [photos[row] for row in rows]
        results.write_text(results_json(few, [found[row] for row in rows]), encoding="utf-8")
        score(f"{way} sample", sample, results)
        figures[f"{way} ms"] = 1000 * timed(partial(detect_photos, model, few))[1] / len(few)
    results = scratch / "sam.json"
    peer = script_figures(sys.executable, tools / "peer_sam.py", sample, scratch / "Default.json", results)
    figures["SAM ms"] = peer["ms"]
    score("SAM sample", sample, results)
    print(f"{training.name}: {figures}", file=sys.stderr)
    return figures


def _trained(training: Path, settings: Settings) -> tuple[Model, float]:
    return timed(lambda: train(load_dataset(training), settings))


def _sampled(test: Path, out: Path) -> Path:
    """A COCO file of an even sample of the test photos, in the order in which they load."""
    coco, photos = json.loads(test.read_text(encoding="utf-8")), load_dataset(test).photos
    ids = {photos[row].image_id for row in spread(len(photos), SAMPLE)}
    images = [one | {"file_name": str(test.parent / one["file_name"])} for one in coco["images"] if one["id"] in ids]
    annotations = [one for one in coco["annotations"] if one["image_id"] in ids]
    out.write_text(json.dumps(coco | {"images": images, "annotations": annotations}), encoding="utf-8")
    return out


def _accuracy(part: str, found: dict[str, Figures]) -> Table:
    columns = {f"{way} ap": f"{way} AP" for way in WAYS}
    method = "The classes, photos and measures are those of the detection benchmark."
    if "Neural outline_f" in found["Mean"]:
        columns |= {f"{way} outline_f": f"{way} outline F" for way in WAYS}
        columns |= {f"{way} sample outline_f": f"{way}, on the sample" for way in (*WAYS, "SAM")}
        method += (
            f" The last three columns are outline F on an even sample of {SAMPLE} test photos a class, in which "
            "SAM 2.1 outlines the default model's boxes."
        )
    rows: list[Sequence[Cell]] = [[name, *map(figures.get, columns)] for name, figures in found.items()]
    rows.append(["Target", *(TARGETS[part] if key == f"Neural {PACKS[part].measure}" else None for key in columns)])
    return Table(f"{PACKS[part].title} with pretrained networks", method, ["Class", *columns.values()], rows)


def _speed(part: str, found: dict[str, Figures]) -> Table:
    columns = {f"{way} train": f"{way} train, s" for way in WAYS} | {
        f"{way} ms": f"{way}, ms" for way in (*WAYS, "SAM")
    }
    rows: list[Sequence[Cell]] = [[name, *map(figures.get, columns)] for name, figures in found.items()]
    rows.append(
        ["Ratio to SAM", None, None, *(found["Mean"][f"{way} ms"] / found["Mean"]["SAM ms"] for way in WAYS), None]
    )
    rows.append(["Target ratio", None, None, None, TIME_TARGET, None])
    method = (
        f"Wall time for a photo, decoding included, on an even sample of {SAMPLE} test photos a class. Shapewright "
        "finds and outlines; `peer_sam.py` only outlines the boxes that it is given. Loading the networks is left out."
    )
    return Table(f"{PACKS[part].title} with pretrained networks: speed", method, ["Class", *columns.values()], rows)


def _lab(folder: Path, names: Sequence[str], tools: Path, scratch: Path) -> Table:
    rows, results = [], scratch / "results.json"
    for name in names:
        test, ways = folder / name / "test.json", []
        for settings in WAYS.values():
            (model, seconds), photos = _trained(test.with_name("train.json"), settings), load_dataset(test).photos
            found = detect_photos(model, photos, keep_weak=True)
            results.write_text(results_json(photos, found, model.labels), encoding="utf-8")
            figures = script_figures(sys.executable, tools / "score_masks.py", test, results)
            ways.append((figures["mask_ap"], figures["mask_ap75"], seconds))
        rows.append([name, *(cell for pair in zip(*ways, strict=True) for cell in pair)])
    columns = [f"{way} {measure}" for measure in ("mask AP", "AP at 0.75", "train, s") for way in WAYS]
    method = "Each pack trains on the boxes of `train.json`, and `score_masks.py` scores `test.json`."
    return Table("Lab images with pretrained networks", method, ["Pack", *columns], rows)
