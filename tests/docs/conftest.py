"""The files that the manual's examples name, cut from the bundled samples."""

import shutil
from dataclasses import replace

import cv2
import pytest

import core
from tests.measure.making import write_study


@pytest.fixture(scope="package")
def stand_ins(tmp_path_factory, sample_train, sample_test):
    folder = tmp_path_factory.mktemp("stand-ins")
    swans = [
        replace(photo, split="", objects=tuple(item for item in photo.objects if item.label == "swan"))
        for photo in sample_train.photos
        if len(photo.boxes("swan"))
    ][:6]
    core.export(swans, "voc", folder / "voc")
    (folder / "voc" / "images").rename(folder / "photos")
    (folder / "voc" / "Annotations").rename(folder / "labels")
    core.export(swans, "coco", folder / "birds.zip")
    core.save_model(core.train(core.Dataset(tuple(swans))), folder / "swans.model")

    new = [photo for photo in sample_test.photos if len(photo.boxes("swan"))][:2]
    _copy([photo.source for photo in new], folder / "new")
    video = cv2.VideoWriter(str(folder / "clip.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 5, (new[0].width, new[0].height))
    for _ in range(5):
        video.write(core.load_photo(new[0]))
    video.release()
    for habitat in ("meadow", "shore"):
        _copy(sorted((core.SAMPLE_DATA / "kinds" / habitat).iterdir())[:6], folder / "habitats" / habitat)

    write_study(folder / "specimens")
    shapes = core.SAMPLE_DATA / "shapes"
    shutil.copy(shapes / "leaves.csv", folder / "hands.csv")
    koi = ["LM=" + record for record in (shapes / "koi.tps").read_text().split("LM=")[1:]]
    (folder / "train.tps").write_text("".join(koi[:16]))
    (folder / "test.tps").write_text("".join(koi[16:20]))
    core.export(swans, "masks", folder / "masks", with_photos=False)
    (folder / "silhouettes" / "horse").mkdir(parents=True)
    for path in (folder / "masks" / "masks").iterdir():
        silhouette = (cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) > 0).astype("uint8") * 255
        cv2.imwrite(str(folder / "silhouettes" / "horse" / path.name), silhouette)
    shutil.copytree(folder / "silhouettes" / "horse", folder / "silhouettes" / "cow")
    shutil.copytree(core.SAMPLE_DATA, folder / "sample_data", ignore=shutil.ignore_patterns("generate"))
    return folder


def _copy(files, folder):
    folder.mkdir(parents=True)
    for file in files:
        shutil.copy(file, folder)
