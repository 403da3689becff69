"""Stages: functions whose parameters name their inputs. Running order, cache keys and progress follow from those."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, ClassVar, Protocol, Self, get_type_hints, overload

import numpy as np

from .cache import Cache
from .digest import digest
from .parallel import one_blas_thread
from .progress import Progress, quiet, within
from .settings import SettingsBase


class StageMethod[T](Protocol):
    def __call__(self, group: int = 0, progress: Progress = quiet) -> T: ...


@dataclass(eq=False)
class Stage[T]:
    """Call it as the plain function. Assigned in the body of a `StageGraph`, it becomes a method under that name."""

    function: Callable[..., T]
    title: str
    cost: float
    per_group: bool
    cached: bool
    only_if: Mapping[str, Callable[..., bool]]
    name: str = ""

    def __post_init__(self) -> None:
        self.parameters = get_type_hints(self.function)
        self.kind = self.parameters.pop("return")
        self.conditions = {name: stage()(test) for name, test in self.only_if.items()}

    def __call__(self, *args: Any, **kwargs: Any) -> T:
        return self.function(*args, **kwargs)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = self.name or name

    @overload
    def __get__(self, graph: None, owner: type) -> Self: ...
    @overload
    def __get__(self, graph: StageGraph, owner: type) -> StageMethod[T]: ...
    def __get__(self, graph: StageGraph | None, owner: type) -> Any:
        return self if graph is None else partial(graph.result, self.name)


def stage[T](
    title: str = "",
    *,
    cost: float = 0,
    per_group: bool = False,
    cached: bool = True,
    only_if: Mapping[str, Callable[..., bool]] = {},
) -> Callable[[Callable[..., T]], Stage[T]]:
    """Make a function a stage.

    A parameter annotated with a class of settings gets that section of the settings. One named after a stage, or its
    plural, gets that stage's result: a tuple over the groups if only the other stage is `per_group`. The rest are
    `group`, `rng`, `progress`, or attributes of the graph.

    Args:
        title: What a progress bar says while the stage runs.
        cost: Its rough share of the training time, in percent.
        per_group: Whether it runs once for each group.
        cached: False for a stage that only bundles other results.
        only_if: For an input that is not always needed, a function that says whether it is. That function's
            parameters are filled in the same way. If it says no, the input is None, is never computed, and is no part
            of the cache key.
    """
    return lambda function: Stage(function, title, cost, per_group, cached, only_if)


class _Meter:
    """Hands each stage that runs its stretch of one progress bar."""

    def __init__(self, progress: Progress, total: float) -> None:
        self._progress, self._total, self._done = progress, total or 1, 0.0

    def next(self, cost: float) -> Progress:
        start, self._done = self._done, min(self._done + cost / self._total, 1)
        return within(self._progress, start, self._done)


class StageGraph:
    """Computes each stage when it is first asked for. A subclass lists the stages and names its settings."""

    stages: ClassVar[dict[str, Stage[Any]]] = {}
    _sections: ClassVar[dict[type, str]]  # the name of each section of the settings, by its class

    def __init_subclass__(cls, settings: type[SettingsBase] | None = None) -> None:
        if settings:
            cls._sections = {item.type: item.name for item in fields(settings) if isinstance(item.type, type)}
        cls.stages = cls.stages | {item.name: item for item in vars(cls).values() if isinstance(item, Stage)}

    def __init__(self, settings: SettingsBase, seed: int, cache: Cache | None) -> None:
        self._settings, self.seed, self._cache = settings, seed, cache
        self._results: dict[tuple[str, int], Any] = {}
        self._recipes: dict[str, str] = {}

    @property
    def groups(self) -> range:
        raise NotImplementedError

    @property
    def data_key(self) -> str:
        """A digest of all that stages read from the graph's attributes."""
        raise NotImplementedError

    def key(self, name: str, group: int = 0) -> str:
        """Changes with the data and the seed, and with the settings that this stage reads, directly or not."""
        return digest(self._recipe(self.stages[name]), group, self.seed, self.data_key)

    @classmethod
    def sections(cls, name: str) -> list[str]:
        """The sections of the settings that a stage reads directly."""
        return [cls._sections[kind] for kind in cls.stages[name].parameters.values() if kind in cls._sections]

    def result(self, name: str, group: int = 0, progress: Progress = quiet) -> Any:
        item = self.stages[name]
        if (name, group) in self._results:
            return self._results[name, group]
        with one_blas_thread():
            return self._result(item, group, _Meter(progress, sum(one.cost for one in self._upstream(item))), 1)

    def _result(self, item: Stage[Any], group: int, meter: _Meter, share: float) -> Any:
        if not item.per_group:
            group, share = 0, 1
        if (item.name, group) not in self._results:
            compute = partial(self._call, item, group, meter, share)
            cache = self._cache if item.cached else None
            found = cache.fetch(self.key(item.name, group), item.kind, compute) if cache else compute()
            self._results[item.name, group] = found
        return self._results[item.name, group]

    def _call(self, item: Stage[Any], group: int, meter: _Meter, share: float) -> Any:
        arguments: dict[str, Any] = {}
        for name, source in self._inputs(item).items():
            if not self._needs(item, name, meter):
                arguments[name] = None
            elif source.per_group and not item.per_group:
                arguments[name] = tuple(self._result(source, one, meter, 1 / len(self.groups)) for one in self.groups)
            else:
                arguments[name] = self._result(source, group, meter, share)
        progress = meter.next(item.cost * share)
        if item.title:
            progress(item.title, 0)
        # Each stage has its own random stream, so its result does not depend on which others came from the cache.
        rng = np.random.default_rng([self.seed, group, *item.name.encode()])
        given = {"group": group, "progress": progress, "rng": rng} | arguments
        for name, kind in item.parameters.items():
            if kind in self._sections:
                given[name] = getattr(self._settings, self._sections[kind])
            elif name not in given:
                given[name] = getattr(self, name)
        return item(**{name: given[name] for name in item.parameters})

    def _inputs(self, item: Stage[Any]) -> dict[str, Stage[Any]]:
        names = (name for name, kind in item.parameters.items() if kind not in self._sections)
        found = {name: self.stages.get(name) or self.stages.get(name.removesuffix("s")) for name in names}
        return {name: source for name, source in found.items() if source}

    def _needs(self, item: Stage[Any], name: str, meter: _Meter) -> bool:
        return name not in item.conditions or self._call(item.conditions[name], 0, meter, 1)

    def _upstream(self, item: Stage[Any]) -> set[Stage[Any]]:
        """The stage and all that it may read."""
        found, waiting = set(), [item]
        while waiting:
            if (one := waiting.pop()) not in found:
                found.add(one)
                waiting += [*self._inputs(one).values(), *one.conditions.values()]
        return found

    def _recipe(self, item: Stage[Any]) -> str:
        if item.name not in self._recipes:
            own = [getattr(self._settings, section) for section in self.sections(item.name)]
            inputs = [
                self._needs(item, name, _Meter(quiet, 1)) and self._recipe(source)
                for name, source in self._inputs(item).items()
            ]
            self._recipes[item.name] = digest(item.name, own, inputs)
        return self._recipes[item.name]
