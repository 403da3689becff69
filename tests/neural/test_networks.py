"""SAM 2.1 and DINOv2 themselves. The first run downloads them."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest

from core.base.errors import ShapewrightError
from core.data.dataset import Dataset
from core.formats.load import load_dataset
from core.geometry.polylines import fill_rings
from core.neural import dinov2, sam
from core.neural.weights import DINOV2, NETWORKS, SAM, has_extra
from core.pipeline.detect import detect
from core.pipeline.model import Model, load_model, save_model
from core.pipeline.settings import Settings
from core.pipeline.stages import Stages

pytestmark = pytest.mark.skipif(not has_extra(), reason="needs the dinov2 extra")


@pytest.fixture(scope="module", autouse=True)
def downloaded():
    for weights in NETWORKS:
        try:
            weights.download()
        except ShapewrightError as error:
            pytest.skip(str(error))


def swans(path):
    """Photos that show one swan."""
    photos = [photo for photo in load_dataset(path).photos if len(photo.boxes("swan")) == 1]
    return [replace(photo, objects=tuple(o for o in photo.objects if o.label == "swan")) for photo in photos]


def overlap(rings, photo):
    found, true = (fill_rings(one, photo.width, photo.height) for one in (rings, photo.objects[0].polygons))
    return (found & true).sum() / (found | true).sum()


@pytest.fixture(scope="module")
def taught(sample_folder):
    """The stages of six photos of which only the first keeps its polygon, and those photos with all of theirs."""
    photos = swans(sample_folder / "train.json")[:6]
    boxed = [replace(photo, objects=(replace(photo.objects[0], polygons=()),)) for photo in photos[1:]]
    settings = Settings(neural=True).updated({"proposals.source": "dense", "proposals.count": 8})
    return Stages(Dataset((photos[0], *boxed)), "swan", settings), photos


def test_a_neural_model_learns_from_sam_and_detects_without_it(taught, sample_folder, tmp_path, monkeypatch):
    stages, photos = taught
    given, *outlines = stages.sam_outlines().rings
    assert not given and min(map(overlap, outlines, photos[1:], strict=False)) > 0.85
    added = stages.sam_outlines().added_to(stages.training).photos
    assert [photo.objects[0].polygons for photo in added] == [photos[0].objects[0].polygons, *outlines]

    file = tmp_path / "swan.model"
    save_model(Model((stages.detector(),), stages.settings, 0), file)
    assert file.stat().st_size < 10e6
    monkeypatch.setenv(SAM.variable, str(tmp_path))
    model = load_model(file)
    (detector,) = model.classes
    assert model.settings.neural and "dinov2 ninths" in detector.verifier.classifier.kernels
    assert detector.outliners[0].patch_head.identity.name == "facebook/dinov2-small"
    for photo in swans(sample_folder / "test.json")[:3]:
        found = detect(model, photo)
        assert len(found) == 1 and overlap(found.outlines[0], photo) > 0.8


def test_clicks_add_and_remove_a_part():
    pixels = np.full((200, 320, 3), 110, np.uint8)
    cv2.circle(pixels, (110, 100), 50, (210, 40, 40), -1)
    cv2.rectangle(pixels, (150, 70), (250, 130), (40, 60, 210), -1)
    embedding, disc, bar = sam.embed(pixels), (100, 100), (210, 100)
    alone, both = embedding.logits(None, [disc], [bar]) > 0, embedding.logits((60, 50, 250, 150), [disc, bar]) > 0
    red, drawn = pixels[..., 0] == 210, pixels[..., 0] != 110
    assert (alone ^ red).sum() < 0.1 * red.sum() and (both ^ drawn).sum() < 0.1 * drawn.sum()


def test_tokens_are_those_of_the_whole_network_whatever_the_batch():
    import torch
    from transformers import Dinov2Model

    images = cv2.resize(np.random.default_rng(0).integers(256, size=(12, 4, 3), dtype=np.uint8), (56, 84))
    images = images.reshape(2, 42, 56, 3)
    standard = (images / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    true = Dinov2Model.from_pretrained(DINOV2.folder())(torch.tensor(standard).float().permute(0, 3, 1, 2))
    true = true.last_hidden_state.detach().numpy()[:, 1:].reshape(2, 3, 4, -1)
    for found in (dinov2.tokens(images)[1][1], dinov2.tokens(images[1:], (0.5, 1))[1][0, ..., 384:]):
        assert np.linalg.norm(found - true[1]) < 0.1 * np.linalg.norm(true[1])


def test_a_folder_serves_in_place_of_the_hub_and_other_weights_are_refused(tmp_path, monkeypatch):
    from safetensors.numpy import load_file, save_file

    learnt, source = dinov2.Identity.current(), DINOV2.folder()

    def use(name, change):
        folder, arrays = tmp_path / name, load_file(source / "model.safetensors")
        folder.mkdir()
        shutil.copy(source / "config.json", folder)
        save_file(change(arrays), folder / "model.safetensors", {"format": "pt"})
        monkeypatch.setenv(DINOV2.variable, str(folder))

    use("same", dict)
    learnt.check()
    use("other", lambda arrays: arrays | {"embeddings.cls_token": 2 * arrays["embeddings.cls_token"]})
    with pytest.raises(ShapewrightError, match="other weights"):
        learnt.check()
    use("part", lambda arrays: dict(list(arrays.items())[:5]))
    with pytest.raises(ShapewrightError, match="does not hold DINOv2 whole"):
        learnt.check()
