from dataclasses import dataclass, replace

import numpy as np
import pytest

from core.base.errors import ShapewrightError
from core.base.settings import SettingsBase, setting
from core.data.dataset import Dataset
from core.workspace import splits
from core.workspace.axes import parse_axis, points


@dataclass(frozen=True)
class Knobs(SettingsBase):
    early: float = setting(1.0, "Early", "", low=0, high=100)
    count: int = setting(2, "Count", "", low=1, high=3)
    kind: str = setting("a", "Kind", "", choices=("a", "b"))
    late: bool = setting(True, "Late", "")


def sweep(*texts, **how):
    return points([parse_axis(text, Knobs()) for text in texts], Knobs(), **how)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("early=1,2.5,1", (1, 2.5)),
        ("early=0:1:3", (0, 0.5, 1)),
        ("early = 100:1:3:log", (1, 10, 100)),
        ("early", (0, 25, 50, 75, 100)),
        ("count", (1, 2, 3)),
        ("kind", ("a", "b")),
        ("kind=B", ("b",)),
        ("late", (False, True)),
    ],
)
def test_values(text, values):
    assert parse_axis(text, Knobs()).values == values


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["erly=1"], "Did you mean early"),
        (["early=101"], "from 0 to 100"),
        (["early=1:2:x"], "A range is"),
        (["early=1:2:99999999999"], "A range is"),
        (["early=0:1:log"], "above 0"),
        (["kind=a:b"], "one of"),
        (["early=,"], "a value of each"),
        (["late", "late"], "twice"),
        (["early=0:100:400", "late"], "800 points"),
    ],
)
def test_mistakes_are_named(texts, message):
    with pytest.raises(ShapewrightError, match=message):
        sweep(*texts)


def test_a_grid_changes_the_early_setting_least_often():
    assert [(p["early"], p["late"]) for p in sweep("late", "early=1,2")] == [
        (1, False),
        (1, True),
        (2, False),
        (2, True),
    ]


def test_random_points_are_seeded_and_cover_each_range():
    drawn = sweep("early", "kind", draws=10, seed=4)
    assert drawn == sweep("early", "kind", draws=10, seed=4) != sweep("early", "kind", draws=10, seed=5)
    assert np.histogram([point["early"] for point in drawn], 10, (0, 100))[0].tolist() == [1] * 10
    assert sum(point["kind"] == "a" for point in drawn) == 5


def test_a_sweep_never_sees_test_photos(sample):
    split = splits.for_sweep(sample)
    assert not set(split.train) & set(split.score)
    assert {sample.photos[place].split for place in split.train + split.score} == {"train"}
    assert splits.take(sample, split.score).labels == splits.take(sample, split.train).labels == sample.labels


def test_the_datas_own_validation_photos_are_used(swans):
    marked = Dataset((replace(swans.photos[0], split="val"), *swans.photos[1:]))
    assert splits.for_sweep(marked) == splits.Split((1, 2, 3, 4, 5), (0,), "validation")
    assert splits.for_run(marked) == splits.Split((1, 2, 3, 4, 5), (6,), "test")


def test_one_photo_is_too_few_to_sweep(swans):
    with pytest.raises(ShapewrightError, match="Add a few more"):
        splits.for_sweep(Dataset(swans.photos[:1]))
