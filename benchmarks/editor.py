"""The editor in a crowd: how soon a dozen boxes bring proposals for the rest."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.data.dataset import Dataset
from core.formats.load import load_dataset
from core.labelling.suggestions import Suggester, unboxed
from core.labelling.taking import repeats

from .api_call import warm_up
from .report import Cell, Table

DRAWN = 12


def run(data: Path) -> list[Table]:
    warm_up("coins")
    rows: list[list[Cell]] = []
    for name in ("worms", "nuclei", "seeds"):
        full = max(load_dataset(data / "lab" / name / "train.json").photos, key=lambda photo: len(photo.objects))
        objects = [full.objects[row] for row in np.random.default_rng(0).permutation(len(full.objects))]
        photo, start = replace(full, objects=tuple(objects[:DRAWN])), time.perf_counter()
        search = Suggester().ask(Dataset((photo,)), photo)
        proposals = unboxed(search.result() if search else (), photo)
        seconds, rest = time.perf_counter() - start, objects[DRAWN:]
        rows.append([name, len(rest), len(proposals), len(repeats(proposals, rest)), seconds, 3])
    headings = ["Pack", "Objects left", "Proposals", "Right, at IoU 0.4", "Seconds", "Target"]
    method = (
        "Twelve objects, chosen at random, are boxed in each pack's most crowded training photo. The time covers "
        "learning from them and searching that photo, and leaves out the page's redraw."
    )
    return [Table("From the twelfth box to proposals for the rest", method, headings, rows)]
