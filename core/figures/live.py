"""Figures and text that follow a control in the browser, with no call to the server.

Python works out every case ahead and sends them all as JSON. Wherever a value depends on a control, a node stands in
its place: a dictionary whose key `$` names an operation of pages/ui/live/resolve.js.
"""

import base64
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..base.arrays import Array

Node = Any  # JSON in which any part may be a node.
Path = tuple[str | int, ...]


def node(operation: str, **arguments: Node) -> Node:
    return {"$": operation, **arguments}


@dataclass(frozen=True)
class Dial:
    """A control that moves in the browser: its key in the link, and every value that it can take."""

    key: str
    values: tuple[Any, ...]

    @property
    def now(self) -> Node:
        return node("value", key=self.key)

    def each(self, case: Callable[[Any], Node]) -> Node:
        """A node that gives `case(value)`."""
        return self.listed(map(case, self.values))

    def listed(self, cases: Iterable[Node]) -> Node:
        """A node that gives one of the `cases`, which are in the order of `values` and hold no NumPy arrays."""
        runs: list[tuple[Any, Node]] = []
        for value, case in zip(self.values, cases, strict=True):
            # Numbers are in order, so a run of equal cases needs only its start.
            if not (runs and case == runs[-1][1] and not isinstance(value, str)):
                runs.append((value, case))
        starts, kept = zip(*runs, strict=True)
        return kept[0] if len(runs) == 1 else node("pick", index=node("place", key=self.key, starts=starts), cases=kept)

    def passed(self, scores: Array) -> Array:
        """For each value, how many of the scores reach it."""
        return len(scores) - np.searchsorted(np.sort(scores), self.values)


def first(count: Node, items: Node) -> Node:
    return node("first", count=count, items=items)


def packed(values: Array, dtype: str = "f4") -> Node:
    """A vector, or the rows of a matrix, in binary. `dtype` is f4 or f8."""
    data = base64.b64encode(np.ascontiguousarray(values, f"<{dtype}").tobytes()).decode()
    return node("array", dtype=dtype, data=data, shape=np.shape(values))


@dataclass(frozen=True, eq=False)
class LiveFigure:
    """A figure, and nodes to put in it at paths such as `("data", 0, "x")`. Plotly's own classes would refuse them."""

    figure: go.Figure
    nodes: Mapping[Path, Node]

    @property
    def layout(self) -> go.Layout:
        return self.figure.layout

    def to_dict(self) -> dict[str, Any]:
        spec = self.figure.to_dict()
        for (*parents, name), value in self.nodes.items():
            place = spec
            for parent in parents:
                place = place[parent]
            place[name] = value
        return spec


def either(dial: Dial, figure: Callable[[Any], go.Figure]) -> LiveFigure:
    """A whole figure for each of a few values."""
    figures = list(map(figure, dial.values))
    specs = [one.to_dict() for one in figures]
    index = dial.listed(range(len(specs)))
    parts: dict[Path, Node] = {
        (part,): node("pick", index=index, cases=[spec[part] for spec in specs]) for part in ("data", "layout")
    }
    return LiveFigure(figures[0], parts)
