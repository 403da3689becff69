import pytest

from core.deformation.sample import make_sample
from core.formats.shapes.samples import load_shape_sample


@pytest.fixture(scope="session")
def koi():
    return make_sample(load_shape_sample("koi.tps"))


@pytest.fixture(scope="session")
def leaves():
    return make_sample(load_shape_sample("leaves.csv"))
