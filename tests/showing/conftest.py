import pytest

from core.base.cache import MemoryCache
from core.pipeline.detect import detect_photos
from core.pipeline.stages import Stages
from core.pipeline.train import train


@pytest.fixture(scope="package")
def cache():
    return MemoryCache()


@pytest.fixture(scope="package")
def swans(sample_train, cache):
    return Stages(sample_train, "swan", cache=cache)


@pytest.fixture(scope="package")
def model(sample_train, cache):
    return train(sample_train, labels=["swan"], cache=cache)


@pytest.fixture(scope="package")
def found(model, sample_test):
    return detect_photos(model, sample_test.photos[:4], keep_weak=True)
