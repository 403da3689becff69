"""Prints EasyMKL's best time of three, and its labels, for the kernels in an NPZ file. Needs only MKLpy."""

import json
import sys
import time

import numpy as np
import torch
from MKLpy.algorithms import EasyMKL


def main(path: str) -> None:
    given = np.load(path)
    known, new = (list(torch.from_numpy(given[name]).double()) for name in ("known", "new"))
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        model = EasyMKL(multiclass_strategy="ova").fit(known, torch.from_numpy(given["classes"]))
        seconds.append(time.perf_counter() - start)
    print(json.dumps({"seconds": min(seconds), "labels": [int(label) for label in model.predict(new)]}))


if __name__ == "__main__":
    main(sys.argv[1])
