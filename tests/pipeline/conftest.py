import pytest

from core.base.cache import MemoryCache
from core.pipeline.train import train


@pytest.fixture(scope="package")
def cache():
    return MemoryCache()


@pytest.fixture(scope="package")
def model(sample_train, cache):
    return train(sample_train, cache=cache)
