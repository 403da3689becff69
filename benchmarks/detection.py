"""Accuracy and speed of detection on each pack, beside dlib's HOG detector with GrabCut."""

import json
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean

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


PARTS = ("speed", "ethz", "six", "sysu", "outlines", "peer")  # "peer" is slow, and runs no code of ours
PACKS = {
    "ethz": Pack("ETHZ shapes", "ethz", "train", "ap", 0.98),
    "six": Pack("ETHZ shapes from six photos", "ethz", "six", "ap", 0.95),
    "sysu": Pack("SYSU shapes", "sysu", "train", "ap", 0.90),
    "outlines": Pack("Outlines", "outlines", "train", "outline_f", 0.76),
}
# Each time's heading, and the most that it should be as a share of dlib's.
SPEEDS = {"train_s": ("Train, s", 0.35), "boxes_ms": ("Boxes, ms", 0.5), "outlined_ms": ("Outlined, ms", 0.2)}
_TIMED = 4  # one test photo in so many is timed, since GrabCut is slow


def run(
    data: Path,
    part: str = "ethz",
    tools: Path | None = None,
    peer_python: str = sys.executable,
    label: str | None = None,
) -> list[Table]:
    with tempfile.TemporaryDirectory() as scratch:
        bench = _Bench(data, tools or data.parent / "tools", peer_python, label or "*", Path(scratch) / "results.json")
        return [bench.speed() if part == "speed" else bench.peer() if part == "peer" else bench.accuracy(PACKS[part])]


@dataclass(frozen=True)
class _Bench:
    data: Path
    tools: Path
    peer_python: str
    label: str
    results: Path

    def accuracy(self, pack: Pack) -> Table:
        ours = {}
        for name, training, test in self._classes(pack):
            model, seconds = timed(partial(train, load_dataset(training)))
            photos = load_dataset(test).photos
            self.results.write_text(results_json(photos, detect_photos(model, photos, keep_weak=True)), "utf-8")
            ours[name] = self._scores(test) | {"train_s": seconds}
        ours["Mean"], ours["Target"] = _means(list(ours.values())), {pack.measure: pack.target}
        headings = {"ap": "AP", "outline_f": "Outline F", "train_s": "Train, s"}
        keys = [key for key in headings if key in ours["Mean"]]
        rows: list[list[Cell]] = [[name, *map(figures.get, keys)] for name, figures in ours.items()]
        method = (
            f"Each class trains on `{pack.folder}/CLASS.{pack.split}.json` at default settings, and `score.py` scores "
            "it on `CLASS.test.json`, weak detections included. AP is at an overlap of 0.5."
            + " Outline F counts points within 2% of the true box's diagonal, and a miss as 0."
            * ("outline_f" in keys)
        )
        plot = Plot("Class", [headings[pack.measure]], headings[pack.measure])
        return Table(pack.title, method, ["Class", *map(headings.__getitem__, keys)], rows, plot)

    def peer(self) -> Table:
        rows: list[list[Cell]] = []
        for pack in PACKS.values():
            best, flags = [], ["--no-outlines"] * (pack.measure == "ap")
            for _, training, test in self._classes(pack):
                runs = [self._dlib(training, test, *flags, *more) | self._scores(test) for more in ([], ["--mirror"])]
                best.append(max(runs, key=lambda figures: figures[pack.measure]))
            rows.append([pack.title, _means(best)["ap"], None if flags else _means(best)["outline_f"]])
        method = (
            "dlib's HOG detector on the same files, with GrabCut for outlines, as means over the classes. Each class "
            "takes the better of its runs with and without mirroring."
        )
        return Table("dlib's accuracy", method, ["Pack", "AP", "Outline F"], rows)

    def speed(self) -> Table:
        warm_up()  # dlib too is loaded before its clock starts
        ours, peer = {}, {}
        for name, training, whole in self._classes(PACKS["ethz"]):
            test, coco = self.results.with_name("timed.json"), json.loads(whole.read_text("utf-8"))
            images = [row | {"file_name": str(whole.parent / row["file_name"])} for row in coco["images"][::_TIMED]]
            test.write_text(json.dumps(coco | {"images": images, "annotations": []}), "utf-8")
            peer[name] = self._dlib(training, test)
            peer[name]["outlined_ms"] = peer[name]["boxes_ms"] + peer[name]["outline_ms"]
            ours[name] = _times(training, [row["file_name"] for row in images])
        ours["Mean"], peer["Mean"] = _means(list(ours.values())), _means(list(peer.values()))
        ours["Ratio to dlib"] = {key: ours["Mean"][key] / peer["Mean"][key] for key in SPEEDS}
        ours["Target ratio"] = {key: target for key, (_, target) in SPEEDS.items()}
        rows: list[list[Cell]] = [
            [name, *(side.get(name, {}).get(key) for key in SPEEDS for side in (ours, peer))] for name in ours
        ]
        method = (
            "Wall time of one run, decoding included; start-up and imports are left out on both sides. Detection times "
            f"are for a photo, averaged over one test photo in {_TIMED}. Shapewright shares the photos among the cores "
            "and outlines each detection above its threshold. dlib runs without mirroring, which is its quicker way. "
            "It trains on two threads and takes the photos in turn, and GrabCut outlines its best box in each."
        )
        columns = [heading for name, _ in SPEEDS.values() for heading in (name, f"dlib {name.lower()}")]
        return Table("Speed on ETHZ shapes", method, ["Class", *columns], rows)

    def _classes(self, pack: Pack) -> list[tuple[str, Path, Path]]:
        """Each one's name, training file and test file."""
        folder, ending = self.data / pack.folder, f".{pack.split}.json"
        names = sorted(path.name.removesuffix(ending) for path in folder.glob(self.label + ending))
        if not names:
            raise FileNotFoundError(f"{folder} holds no {self.label}{ending}.")
        return [(name, folder / f"{name}{ending}", folder / f"{name}.test.json") for name in names]

    def _dlib(self, training: Path, test: Path, *flags: str) -> Figures:
        return script_figures(self.peer_python, self.tools / "peer_dlib.py", training, test, self.results, *flags)

    def _scores(self, test: Path) -> Figures:
        return script_figures(sys.executable, self.tools / "score.py", test, self.results)


def _times(training: Path, paths: list[str]) -> Figures:
    model, train_s = timed(lambda: train(load_dataset(training)))
    boxes_s = timed(lambda: detect_photos(model, paths, outlines=False))[1]
    outlined_s = timed(lambda: detect_photos(model, paths))[1]
    return {"train_s": train_s, "boxes_ms": 1000 * boxes_s / len(paths), "outlined_ms": 1000 * outlined_s / len(paths)}


def _means(rows: list[Figures]) -> Figures:
    return {key: mean(row[key] for row in rows) for key in rows[0] if all(key in row for row in rows)}
