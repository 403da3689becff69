from dataclasses import dataclass, field

import pytest

from core.base.cache import MemoryCache
from core.base.graph import StageGraph, stage
from core.base.settings import SettingsBase, setting


@dataclass(frozen=True)
class ChoiceSettings(SettingsBase):
    limit: int = setting(5, "", "", low=0, high=9)


@dataclass(frozen=True)
class ExtraSettings(SettingsBase):
    amount: int = setting(1, "", "", low=0, high=9)


@dataclass(frozen=True)
class ToySettings(SettingsBase):
    choice: ChoiceSettings = field(default_factory=ChoiceSettings)
    extra: ExtraSettings = field(default_factory=ExtraSettings)


@stage()
def choose(data_key: str, settings: ChoiceSettings) -> bool:
    return len(data_key) > settings.limit


@stage(per_group=True)
def add_extra(group: int, settings: ExtraSettings, ran: list) -> int:
    ran.append(group)
    return settings.amount * (group + 1)


def chosen(choice: bool) -> bool:
    return choice


@stage(only_if={"extras": chosen})
def add_up(extras: tuple[int, ...] | None) -> int:
    return sum(extras or ())


class Toy(StageGraph, settings=ToySettings):
    groups, data_key = range(2), "four"
    choice, extra, total = choose, add_extra, add_up

    def __init__(self, cache, limit, amount):
        super().__init__(ToySettings(ChoiceSettings(limit), ExtraSettings(amount)), 0, cache)
        self.ran = []


def test_an_input_that_a_learnt_choice_refuses_is_neither_computed_nor_in_the_key():
    toy = Toy(MemoryCache(), limit=5, amount=1)
    assert toy.total() == 0 and not toy.ran
    assert toy.key("total") == Toy(None, limit=6, amount=2).key("total")


@pytest.mark.parametrize("order", [1, -1])
def test_a_shared_cache_never_gives_the_result_of_another_choice(order):
    cache = MemoryCache()
    for limit, amount, total in [(5, 1, 0), (3, 1, 3), (3, 2, 6), (5, 2, 0)][::order]:
        assert Toy(cache, limit, amount).total() == total
    again = Toy(cache, limit=2, amount=2)
    assert again.total() == 6 and not again.ran
