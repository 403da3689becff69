import json
import shutil

import cv2
import numpy as np
import pytest

from core.base.errors import ShapewrightError
from core.classification.classifier import (
    ClassifySettings,
    classify,
    load_classifier,
    save_classifier,
    train_classifier,
)
from core.classification.examples import boxed_examples, load_labelled, load_unlabelled
from core.classification.study import Study, kinds_sample
from core.features.describer import TITLES
from core.formats import video
from core.formats.samples import SAMPLE_DATA
from core.mkl.settings import MklSettings

KINDS = ("butterfly", "egg", "leaf")
NO_DESCRIPTORS = ClassifySettings().updated({f"descriptors.{name}": False for name in TITLES})


def write_video(path, kinds, frames=15):
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 10, (128, 128))
    for kind in kinds:
        for _ in range(frames):
            writer.write(cv2.imread(str(SAMPLE_DATA / "kinds" / "shore" / f"{kind}-01.jpg")))
    writer.release()
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """train/ and test/, with a folder for each kind and the same file names in all."""
    root = tmp_path_factory.mktemp("classes")
    for split, habitat, count in (("train", "meadow", 6), ("test", "wood", 2)):
        for kind in KINDS:
            (root / split / kind).mkdir(parents=True)
            for n in range(1, count + 1):
                shutil.copy(SAMPLE_DATA / "kinds" / habitat / f"{kind}-{n:02}.jpg", root / split / kind / f"{n}.jpg")
    return root


@pytest.fixture(scope="module")
def model(folder, tmp_path_factory, run_cli):
    path = tmp_path_factory.mktemp("model") / "kinds.model"
    assert "Left out 6 photos" in run_cli("classify", "train", folder, "--out", path).stderr
    return path


def test_e2lsh_mkl_clearly_beats_every_single_mix_on_the_sample():
    study = Study(kinds_sample())
    accuracy = {trial.method: trial.accuracy for trial in study.trials(MklSettings())}
    assert accuracy["e2lsh-mkl"] > max(accuracy[name] for name in ("single", "average", "product", "mkl")) + 0.04
    classifier = study.model(MklSettings()).classifier
    assert study.titles[classifier.weights[:, classifier.groups[0]].mean(0).argmax()] == "Colour"  # a butterfly


def test_predict_labels_photos_and_key_frames_and_skips_a_bad_file(folder, model, run_cli, tmp_path):
    write_video(tmp_path / "more" / "clip.mp4", ["egg", "leaf"])
    (tmp_path / "more" / "broken.jpg").write_bytes(b"\xff\xd8\xff nothing")
    result = run_cli("classify", "predict", model, folder / "test", tmp_path / "more", "--out", tmp_path / "out.json")
    rows = json.loads((tmp_path / "out.json").read_text())
    assert "broken.jpg" in result.stderr and all(0.34 < row["score"] <= 1 for row in rows)
    assert {row["file_name"]: row["label"] for row in rows[:6]} == {f"{k}/{n}.jpg": k for k in KINDS for n in (1, 2)}
    assert [(row["seconds"], row["label"]) for row in rows[6:]] == [
        (0, "egg"),
        (1, "egg"),
        (1.6, "leaf"),
        (2.6, "leaf"),
    ]


def test_the_same_photos_give_the_same_model_however_they_are_given(folder, model, tmp_path):
    archive = shutil.make_archive(str(tmp_path / "photos"), "zip", folder / "train")
    for sources in ([archive], [folder / "train" / kind for kind in reversed(KINDS)]):
        save_classifier(train_classifier(load_labelled(*sources))[0], tmp_path / "again")
        assert (tmp_path / "again").read_bytes() == model.read_bytes()


def test_videos_train_and_their_frames_are_never_split(folder, tmp_path):
    for kind in KINDS:
        write_video(tmp_path / kind / "clip.mp4", [kind], frames=25)
    examples = load_labelled(tmp_path)
    assert examples.origins.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    rows = classify(train_classifier(examples)[0], load_unlabelled(folder / "test")).records()
    assert np.mean([row["file_name"].startswith(row["label"]) for row in rows]) > 0.8


def test_own_features_alone_decide_and_are_asked_for_again(folder, tmp_path):
    names = [f"{split}/{kind}/{n}.jpg" for split in ("train", "test") for kind in KINDS for n in range(1, 7)]
    lines = [f"{name},{KINDS.index(name.split('/')[1]) + row % 3 / 10}" for row, name in enumerate(names)]
    (tmp_path / "own.csv").write_text("\n".join(["file_name,size", *lines]))
    features, new = {"own": tmp_path / "own.csv"}, load_unlabelled(folder / "test")
    trained = train_classifier(load_labelled(folder), NO_DESCRIPTORS, features=features)[0]
    assert all(row["file_name"].startswith(row["label"]) for row in classify(trained, new, features=features).records())
    with pytest.raises(ShapewrightError, match="--features own=FILE"):
        classify(trained, new)


def test_one_class_gets_one_line_of_advice(folder, run_cli, tmp_path):
    result = run_cli("classify", "train", folder / "train" / "egg", "--out", tmp_path / "model", status=2)
    assert result.stderr.count("\n") == 1 and "more than one class" in result.stderr
    assert not (tmp_path / "model").exists()


def test_the_model_is_not_overwritten_by_its_results(folder, model, run_cli):
    run_cli("classify", "predict", model, folder, "--out", model, status=2)
    assert load_classifier(model).labels == KINDS


@pytest.mark.parametrize("content", [b"", b"#EXTM3U\nother.mp4\n", b"\0\0\0\x18ftypmp42 cut short"])
def test_what_is_not_a_whole_video_is_named(tmp_path, content, capfd):
    (tmp_path / "clip.mp4").write_bytes(content)
    with pytest.raises(ShapewrightError, match="clip.mp4: The video is damaged"):
        load_unlabelled(tmp_path / "clip.mp4")
    assert not capfd.readouterr().err


def test_too_many_key_frames_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(video, "MAX_KEY_FRAMES", 5)
    with pytest.raises(ShapewrightError, match="--every"):
        load_unlabelled(write_video(tmp_path / "clip.mp4", ["egg"]), every=0.1)


def test_boxes_are_cut_from_their_photos(sample):
    item = boxed_examples(sample.photos).items[0]
    (x0, y0, x1, y1), pixels = item.box, item.pixels(64)
    assert max(pixels.shape[:2]) == 64 and pixels.shape[1] / pixels.shape[0] == pytest.approx(
        (x1 - x0) / (y1 - y0), 0.2
    )
