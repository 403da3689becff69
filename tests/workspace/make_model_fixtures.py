"""Makes the fixtures of the current detection model format: `python -m tests.workspace.make_model_fixtures`.

Once a format is released its fixtures are never made again, since they stand for users' files.
"""

import json
from pathlib import Path

import numpy as np

import core
from benchmarks.faults import few_swans
from core.pipeline.model import VERSION
from tests.workspace.make_fixtures import SMALL

FOLDER = Path(__file__).parent / "fixtures" / f"model-{VERSION}"


def unseen_photo(name):
    photos = core.load_sample("worms" if name == "worm" else "scenes").photos
    return next(photo for photo in photos if photo.split == "test" and len(photo.boxes(name)))


def make():
    worms = core.Dataset(tuple(photo for photo in core.load_sample("worms").photos if photo.split == "train")[:2])
    models = {
        "swan": core.train(few_swans(3, 1), core.Settings().updated(SMALL), labels=["swan"], seed=7),
        "worm": core.train(worms, core.Settings().updated({"verifier.negatives": 100}), seed=7),
    }
    FOLDER.mkdir(exist_ok=True)
    answers = {}
    for name, model in models.items():
        core.save_model(model, FOLDER / f"{name}.model")
        found = core.detect(model, unseen_photo(name), keep_weak=True)[: 5 if name == "worm" else 1]
        answers[name] = [[round(row.score, 3), np.round(row.outline[0][::10], 1).tolist()] for row in found]
    (FOLDER / "answers.json").write_text(json.dumps(answers) + "\n")


if __name__ == "__main__":
    make()
