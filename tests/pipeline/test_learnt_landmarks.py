import cv2
import numpy as np

import core
from core.data.dataset import Dataset
from core.data.images import as_rgb
from core.measurement.export import tables
from tests.measure.making import fish


def test_a_trained_model_keeps_its_landmarks_and_they_reach_tps(tmp_path):
    core.save_model(core.train(Dataset(tuple(map(fish, range(6))))), tmp_path / "fish.model")
    new = [fish(seed) for seed in (50, 51, 52)]
    measured = core.measure(Dataset(tuple(new)), model=core.load_model(tmp_path / "fish.model"), scale=4)
    (tmp_path / "landmarks.tps").write_text(tables(measured)["landmarks.tps"])
    for photo in new:
        cv2.imwrite(str(tmp_path / photo.file_name), as_rgb(photo))
    for photo, read in zip(new, core.load_dataset(tmp_path / "landmarks.tps").photos, strict=True):
        assert np.abs(read.objects[0].landmarks - photo.objects[0].landmarks).mean() < 1.5
        assert read.calibration.pixels_per_unit == 4
