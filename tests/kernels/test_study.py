import pytest

from core.classification.numbering import numbered_like
from core.classification.study import Study, kinds_sample
from core.grouping.advice import bucket_advice, group_advice
from core.grouping.groups import GroupSettings
from core.mkl.settings import MklSettings
from tests.kernels.test_figures import QUICK

SETTINGS = MklSettings(tune=False)


@pytest.fixture(scope="module")
def examples():
    return kinds_sample().take(range(0, len(kinds_sample()), 3))


@pytest.fixture(scope="module")
def study(examples):
    return Study(examples, QUICK)


@pytest.mark.parametrize("seed", range(3))
def test_a_group_has_one_number_on_the_map_and_in_the_classifier(examples, seed):
    study = Study(examples, QUICK, seed=seed)
    mapped = study.groups(study.suggested(searching=False)).labels[study.training]
    assert study.model(SETTINGS).classifier.groups.tolist() == mapped.tolist()


def test_renumbering_changes_no_prediction(study):
    classifier = study.model(SETTINGS).classifier
    shifted = (classifier.groups + 1) % classifier.weights.shape[1]
    renumbered = numbered_like(classifier, shifted)
    assert renumbered.groups.tolist() == shifted.tolist() != classifier.groups.tolist()
    assert renumbered.decision(study.features) == pytest.approx(classifier.decision(study.features), abs=1e-4)


@pytest.mark.parametrize("width", [0.1, 1, 2, 8])
def test_advice_on_buckets_is_true_of_them(study, width):
    settings = GroupSettings(width=width, hashes=1 if width == 8 else 4, tables=2, min_size=29)
    index = study.index(settings)
    fullest = max(map(len, index.table(0))) / len(index.points)
    assert ("share one bucket" in group_advice(study.groups(settings), index, settings)) <= (fullest >= 0.8)
    assert ("to itself" in bucket_advice(index)) == (width == 0.1)
