import importlib.util
import sys

import numpy as np
import pytest
from scipy.special import logsumexp

from core.base import storage
from core.base.errors import ShapewrightError
from core.classification.study import kinds_sample
from core.features.batch import Batch
from core.features.describer import Describer, DescriptorSettings, fit_describer, learn_describer
from core.features.dinov2 import dinov2_vector
from core.features.fisher import Encoding, fit_vocabulary
from core.features.patches import Patches, signed_root
from core.features.registry import FEATURES
from core.features.subject import find_subject
from core.neural.weights import DINOV2

HAS_EXTRA = all(map(importlib.util.find_spec, ("torch", "transformers")))


@pytest.fixture(scope="module")
def describer():
    loaders = [item.pixels for item in kinds_sample().items[::10]]
    return fit_describer(loaders, DescriptorSettings(), rng=np.random.default_rng(0))


def test_a_fisher_vector_is_the_gradient_of_the_log_likelihood():
    rng = np.random.default_rng(0)
    sample, photo = (Patches(*np.split(rng.normal(size=(n, 8)).astype("f4"), [6], axis=1)) for n in (500, 40))
    words, weights = fit_vocabulary(sample, 3, Encoding(4, 0.5, 0.3), rng), rng.random(40).astype("f4")
    points = np.hstack([photo.vectors @ words.axes - words.offset, 0.3 * photo.places]).astype(float)

    def likelihood(parameters):
        means, deviations = np.split(parameters, 2, axis=1)
        logs = -(0.5 * ((points[:, None] - means) / deviations) ** 2 + np.log(deviations)).sum(2)
        return weights @ logsumexp(logs + np.log(words.priors), axis=1)

    deviations = np.sqrt(words.variances, dtype=float)
    at = np.hstack([words.means, deviations])
    slopes = [(likelihood(at + step) - likelihood(at - step)) / 2e-6 for step in 1e-6 * np.eye(36).reshape(36, 3, 12)]
    whitened = np.reshape(slopes, (3, 12)) * np.hstack([deviations, deviations / 2**0.5]) / words.priors[:, None] ** 0.5
    expected = signed_root(whitened)
    expected /= np.linalg.norm(expected, axis=1, keepdims=True) ** 0.5
    assert words.encode(photo, weights) == pytest.approx(expected.ravel() / np.linalg.norm(expected), abs=1e-3)


def test_the_subject_is_found_off_centre():
    pixels = np.full((120, 160, 3), 200, np.uint8)
    pixels[20:60, 90:140] = (200, 30, 30)
    x, y = (find_subject(pixels).centre + 0.5) * (160, 120)
    assert 90 < x < 140 and 20 < y < 60


@pytest.mark.parametrize("shape", [(1, 1), (2, 320), (320, 3), (200, 300)])
@pytest.mark.parametrize("top", [1, 256])
def test_any_photo_gets_finite_vectors_of_one_length(describer, shape, top):
    usual = describer(kinds_sample().items[0].pixels(320))
    vectors = describer(np.random.default_rng(0).integers(0, top, (*shape, 3), np.uint8))
    assert all(np.isfinite(vector).all() and vector.shape == usual[name].shape for name, vector in vectors.items())


def test_every_descriptor_knows_a_photo_at_another_size(describer):
    items = kinds_sample().items[::20]
    large, small = ([describer(item.pixels(side)) for item in items] for side in (128, 112))
    for name in describer.names:
        first, second = (np.array([vectors[name] for vectors in side], float) for side in (large, small))
        nearest = np.linalg.norm(first[:, None] - second, axis=2).argmin(1)
        assert np.mean(nearest == np.arange(len(items))) > 0.7, name


@pytest.mark.parametrize("as_crops", [False, True])
def test_every_feature_describes_photos_and_crops_and_survives_a_file(as_crops, tmp_path):
    images = [item.pixels(96) for item in kinds_sample().items[::25]]
    if as_crops:
        images = np.array([pixels[:48, :64] for pixels in images])
    cover = np.random.default_rng(0).random((len(images), 12, 16), np.float32) if as_crops else None
    names = [name for name in FEATURES if not FEATURES[name].pretrained]
    describer = learn_describer(names, Batch(images, 64, cover), 8, np.random.default_rng(0))
    storage.save(describer, tmp_path / "file", kind="features", version=1)
    loaded = storage.load(Describer, tmp_path / "file", kind="features", version=1)
    before, after = (one.vectors(Batch(images, 64, cover)) for one in (describer, loaded))
    for name in names:
        assert len(before[name]) == len(images) and before[name].std(axis=0).max() > 0, name
        assert after[name] == pytest.approx(before[name], abs=1e-5), name


@pytest.mark.skipif(not HAS_EXTRA, reason="needs the dinov2 extra")
def test_dinov2_tells_the_kinds_apart():
    DINOV2.download()  # An earlier test of the app may have turned implicit downloads off.
    egg, other_egg, leaf = (dinov2_vector(kinds_sample().items[row].pixels(320)) for row in (20, 21, 40))
    assert egg.shape == (768,) and egg @ other_egg > egg @ leaf + 0.2


def test_dinov2_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ShapewrightError, match=r"shapewright\[dinov2\]"):
        dinov2_vector(np.zeros((9, 9, 3), np.uint8))
