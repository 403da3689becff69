"""Prints the seconds of one API call in a warm process: `train DATA` or `detect MODEL DATA`."""

import sys
from pathlib import Path
from time import perf_counter

from core.data.dataset import Dataset
from core.formats.load import load_dataset
from core.formats.samples import load_sample
from core.pipeline.detect import detect_photos
from core.pipeline.model import load_model
from core.pipeline.train import train


def warm_up(sample: str = "scenes") -> None:
    """Compiles or loads the compiled loops, on a job too small to set the process's peak memory."""
    photos = load_sample(sample).photos[:12]
    detect_photos(train(Dataset(photos), labels=["swan"] if sample == "scenes" else None), photos[:2])


def main(command: str, *paths: str) -> None:
    if command == "train":
        warm_up()
        started = perf_counter()
        train(load_dataset(paths[0]))
    else:
        detect_photos(load_model(Path(paths[0])), load_sample().photos[:2])
        started = perf_counter()
        detect_photos(load_model(Path(paths[0])), load_dataset(paths[1]).photos)
    print(perf_counter() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
