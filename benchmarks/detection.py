"""Accuracy and speed of detection on each pack, beside dlib's HOG detector with GrabCut."""

import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean

from core.evaluation.scores import evaluate
from core.formats.load import load_dataset
from core.formats.results import results_json
from core.pipeline.detect import detect_photos
from core.pipeline.train import train

from .api_call import warm_up
from .processes import script_figures, timed
from .report import Cell, Plot, Table

Figures = dict[str, float]


@dataclass(frozen=True)
class Pack:
    title: str
    folder: str
    split: str  # which of a class's files trains
    measure: str  # the figure that has a target, and by which dlib's better run is chosen
    target: float
    grabcut: bool = True  # the driver's GrabCut stops with an error on some boxes at a photo's edge


PARTS = ("ethz", "six", "sysu", "outlines")
PACKS = {
    "ethz": Pack("ETHZ shapes", "ethz", "train", "ap", 0.98),
    "six": Pack("ETHZ shapes from six photos", "ethz", "six", "ap", 0.95),
    "sysu": Pack("SYSU shapes", "sysu", "train", "ap", 0.90, grabcut=False),
    "outlines": Pack("Outlines", "outlines", "train", "outline_f", 0.76),
}
# Each time's heading, and the most that it should be as a share of dlib's.
SPEEDS = {"train_s": ("Train, s", 0.35), "boxes_ms": ("Boxes, ms", 0.5), "outlined_ms": ("Outlined, ms", 0.2)}


def run(
    data: Path,
    part: str = "ethz",
    tools: Path | None = None,
    peer_python: str = sys.executable,
    label: str | None = None,
) -> list[Table]:
    pack, tools = PACKS[part], tools or data.parent / "tools"
    files = sorted((data / pack.folder).glob(f"{label or '*'}.{pack.split}.json"))
    if not files:
        raise FileNotFoundError(f"{data / pack.folder} holds no {label or 'CLASS'}.{pack.split}.json.")
    warm_up()  # dlib too is loaded before its clock starts
    ours, peer = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch) / "results.json"
        for training in files:
            name = training.name.removesuffix(f".{pack.split}.json")
            test = training.with_name(f"{name}.test.json")
            score = partial(script_figures, sys.executable, tools / "score.py", test, results)
            runs = []
            for flags in ([], ["--mirror"]):
                flags += ["--no-outlines"] * (not pack.grabcut)
                figures = script_figures(peer_python, tools / "peer_dlib.py", training, test, results, *flags) | score()
                if pack.grabcut:
                    figures["outlined_ms"] = figures["boxes_ms"] + figures["outline_ms"]
                else:
                    figures.pop("outline_f", None)
                runs.append(figures)
            peer[name] = max(runs, key=lambda figures: figures[pack.measure])
            ours[name] = _shapewright(training, test, results) | score()
            print(f"{name}: {ours[name]}\n  dlib: {peer[name]}", file=sys.stderr)
    for side in (ours, peer):
        shared = set.intersection(*map(set, side.values()))
        side["Mean"] = {key: mean(figures[key] for figures in side.values()) for key in shared}
    return [_accuracy(pack, ours, peer), _speed(pack, ours, peer)]


def _shapewright(training: Path, test: Path, results: Path) -> Figures:
    """Our times and our own evaluation's AP. The detections go to `results`."""
    model, train_s = timed(lambda: train(load_dataset(training)))
    photos = load_dataset(test).photos
    _, boxes_s = timed(lambda: detect_photos(model, photos, outlines=False))
    _, outlined_s = timed(lambda: detect_photos(model, photos))
    found, weak_s = timed(lambda: detect_photos(model, photos, keep_weak=True))
    results.write_text(results_json(photos, found), encoding="utf-8")
    seconds = {"boxes_ms": boxes_s, "outlined_ms": outlined_s, "weak_ms": weak_s}
    own_ap = evaluate(photos, found, model.labels).summary()["mean"]["ap"]
    return {"train_s": train_s, "own_ap": own_ap} | {key: 1000 * s / len(photos) for key, s in seconds.items()}


def _accuracy(pack: Pack, ours: dict[str, Figures], peer: dict[str, Figures]) -> Table:
    measures = {key: name for key, name in {"ap": "AP", "outline_f": "Outline F"}.items() if key in ours["Mean"]}
    rows: list[Sequence[Cell]] = [
        [name, *(side[name].get(key) for key in measures for side in (ours, peer))] for name in ours
    ]
    rows.append(
        ["Target", *(cell for key in measures for cell in (pack.target if key == pack.measure else None, None))]
    )
    gap = max(abs(figures["own_ap"] - figures["ap"]) for figures in ours.values())
    method = (
        f"Each class trains on `{pack.folder}/CLASS.{pack.split}.json` at default settings and is tested on "
        "`CLASS.test.json`, weak detections included. AP is at an overlap of 0.5. "
        + ("Outline F counts points within 2% of the true box's diagonal, and a miss as 0. " * (len(measures) > 1))
        + f"dlib is the better by {measures[pack.measure]} of its runs with and without mirroring. "
        f"`score.py` scores both sides; Shapewright's own AP differs from it by at most {max(gap, 0.001):.3f}."
    )
    columns = [heading for name in measures.values() for heading in (name, f"dlib {name}")]
    plotted = measures[pack.measure]
    plot = Plot("Class", [plotted, f"dlib {plotted}"], plotted)
    return Table(f"{pack.title}: accuracy", method, ["Class", *columns], rows, plot)


def _speed(pack: Pack, ours: dict[str, Figures], peer: dict[str, Figures]) -> Table:
    def row(name: str, pairs: Sequence[tuple[Cell, Cell]], weak: Cell = None) -> list[Cell]:
        return [name, *(cell for pair in pairs for cell in pair), weak]

    rows = [
        row(name, [(ours[name][key], peer[name].get(key)) for key in SPEEDS], ours[name]["weak_ms"]) for name in ours
    ]

    def ratio(key: str, theirs: str) -> Cell:
        return ours["Mean"][key] / peer["Mean"][theirs] if theirs in peer["Mean"] else None

    rows.append(row("Ratio to dlib", [(ratio(key, key), None) for key in SPEEDS], ratio("weak_ms", "outlined_ms")))
    rows.append(row("Target ratio", [(target, None) for _, target in SPEEDS.values()]))
    method = (
        "Wall time of one run, decoding included; start-up and imports are left out on both sides. Detection times "
        "are for a photo, averaged over the test photos. Shapewright shares the photos among the cores and outlines "
        "each detection above its threshold; the last column outlines the weak ones too. dlib trains on two threads "
        "and takes the photos in turn"
        + (", and GrabCut outlines its best box in each." if pack.grabcut else ". Its GrabCut fails on this pack.")
    )
    columns = [heading for name, _ in SPEEDS.values() for heading in (name, f"dlib {name.lower()}")]
    return Table(f"{pack.title}: speed", method, ["Class", *columns, "With weak, ms"], rows)
