"""PCA beside kernel PCA, bent and overlaid in the browser. Its half of the work is in pages/ui/live/bending.js."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from ..base.arrays import Array, spaced
from ..deformation.explore import along_mode
from ..deformation.models import KernelModel, ShapeModel, as_rows
from ..deformation.modes import Modes
from ..deformation.preimages import NEIGHBOURS, Ridge
from ..grouping.space import squared_distances
from . import theme
from .live import Dial, LiveFigure, Node, Path, node, packed
from .modes import model_titles, real_trace, side_by_side
from .shapes import COLOURS, Panels, Pen, Trace, faded, plain, xy

OVERLAYS = ("real", "range", "arrows", "grid", "none")
_MOST_ARROWS = 40
_MOST_ANCHORS = 200
_GRID_LINE = {"color": faded(theme.NEUTRAL, 0.6), "width": 1}
_exact = partial(packed, dtype="f8")  # A pre-image's terms are large and nearly cancel.


def mode_figure(modes: Modes, pen: Pen, mode: int, amount: Dial, overlay: Dial) -> LiveFigure:
    """One mode of each model."""
    sweeps = {name: along_mode(model, mode, np.array(amount.values)) for name, model in modes.by_name().items()}
    return _figure(
        modes, pen, [amount.listed(map(packed, as_rows(sweep))) for sweep in sweeps.values()], sweeps, overlay
    )


def mix_figure(modes: Modes, pen: Pen, amounts: Sequence[Dial], overlay: Dial) -> LiveFigure:
    """Both models at the same amounts of their first modes. Modes after the last that is not 0 are left unused."""
    models = modes.by_name()
    extremes = dict.fromkeys(models, spaced(modes.pca.examples, 200))
    return _figure(modes, pen, [mixture(model, amounts) for model in models.values()], extremes, overlay)


def mixture(model: ShapeModel, amounts: Sequence[Dial]) -> Node:
    """A node that gives `model.shapes(model.scores_for(amounts))` as a row."""
    ranges = [
        {"expected": isinstance(expected, Ridge) and _ridge(expected), "low": free.min(), "high": free.max()}
        for expected, free in map(model.free_range, range(len(amounts)))
    ]
    return node("mix", amounts=[dial.now for dial in amounts], ranges=ranges, preimages=_preimages(model, len(amounts)))


def grid_weights(mean: Array) -> tuple[Array, Array]:
    """Thompson's grid: squares laid over the mean, and carried to a shape by a thin-plate spline.

    Gives the numbers of the anchoring points, and the (rows, columns, anchors) weights that place each corner.
    """
    side = np.ptp(mean, axis=0).max() / 14
    x, y = (np.arange(low - side / 2, high + side, side) for low, high in zip(mean.min(0), mean.max(0), strict=True))
    grid, numbers = np.stack(np.meshgrid(x, y), axis=-1), spaced(np.arange(len(mean)), _MOST_ANCHORS)
    # A spline through points in one line has no solution, so they get a speck of jitter.
    anchors, count = mean[numbers] + np.random.default_rng(0).normal(0, 1e-4 * side, (len(numbers), 2)), len(numbers)

    def basis(points: Array) -> Array:
        squares = squared_distances(points, anchors)
        return np.column_stack([squares * np.log(squares + 1e-300) / 2, np.ones(len(points)), points])

    top = basis(anchors) + 1e-2 * side**2 * np.eye(count, count + 3)
    system = np.vstack([top, np.pad(top[:, count:].T, ((0, 0), (0, 3)))])
    weights = basis(grid.reshape(-1, 2)) @ np.linalg.solve(system, np.eye(count + 3, count))
    return numbers, weights.reshape(*grid.shape[:2], count)


def _figure(modes: Modes, pen: Pen, shapes: list[Node], extremes: Mapping[str, Array], overlay: Dial) -> LiveFigure:
    """The panels keep one scale, which holds the `extremes` of each model, so that only the shapes move.

    The browser shrinks any shape that goes beyond them.
    """
    mean, names = modes.pca.mean, list(extremes)
    anchors, weights = grid_weights(mean)
    reach = np.concatenate([mean[None], *extremes.values()])
    usual = Panels.around(reach)
    views = {"grid": Panels.around(reach, weights.reshape(-1, len(anchors)) @ reach[:, anchors])}
    needs = {
        "real": {"examples": packed(as_rows(modes.pca.examples))},
        "grid": {"grid": {"anchors": anchors.tolist(), "weights": packed(weights.reshape(-1, len(anchors)))}},
    }

    def case(kind: str) -> Node:
        panels, traces = views.get(kind, usual), []
        for column, name in enumerate(names):
            traces.append(_numbered_traces(kind, pen, COLOURS[name], len(mean), weights.shape[:2]))
            if kind == "range":
                ghost = pen.ghost(panels.place(spaced(extremes[name], 3), column), COLOURS[name], 0.35)
                traces[-1].insert(0, ghost | {axis: packed(ghost[axis]) for axis in "xy"})
        origins = [panels.place(np.zeros(2), column).tolist() for column in range(len(names))]
        return {"traces": traces, "origins": origins, "size": panels.size.tolist(), **needs.get(kind, {})}

    shown = [views.get(kind, usual) for kind in overlay.values]
    nodes: dict[Path, Node] = {
        ("data",): node("panels", shapes=shapes, mean=packed(mean.ravel()), overlay=overlay.each(case)),
        ("layout", "annotations"): overlay.listed(model_titles(panels, names) for panels in shown),
        ("layout", "xaxis", "range"): overlay.listed([0, len(names) * panels.size[0]] for panels in shown),
        ("layout", "yaxis", "range"): overlay.listed([panels.size[1], 0] for panels in shown),
    }
    return LiveFigure(side_by_side(usual, names, 460), nodes)


def _numbered_traces(overlay: str, pen: Pen, colour: str, count: int, grid_size: tuple[int, ...]) -> list[Trace]:
    """A panel's traces, drawn with the numbers of the points in place of their coordinates."""
    numbers = np.arange(2 * count + max(count, int(np.prod(grid_size))))[:, None].repeat(2, axis=1)
    shape, mean, own = np.split(numbers, [count, 2 * count])
    under = []
    if overlay == "real":
        under = [real_trace(pen, own)]
    elif overlay == "arrows":
        under = [pen.ghost([mean]), _arrows(mean, shape)]
    elif overlay == "grid":
        grid = own[: np.prod(grid_size)].reshape(*grid_size, 2)
        under = [plain(xy([*grid, *grid.swapaxes(0, 1)]), mode="lines", line=_GRID_LINE)]
    return [
        trace | {"x": None, "y": None, "numbers": packed(trace["x"])} for trace in under + pen.traces([shape], colour)
    ]


def _arrows(start: Array, end: Array) -> Trace:
    pairs = spaced(np.stack([start, end], axis=1), _MOST_ARROWS)
    heads = {"symbol": "arrow", "angleref": "previous", "size": [0, 9, 0] * len(pairs), "color": theme.DETECTION}
    return plain(xy(pairs), mode="lines+markers", line={"color": theme.DETECTION, "width": 1.3}, marker=heads)


def _preimages(model: ShapeModel, count: int) -> list[Node]:
    """The way from 1, 2 and so on to `count` scores back to a shape, or one way that serves for any number."""
    if not isinstance(model, KernelModel):
        expansion = np.vstack([model.components.centre, model.components.axes[:count]])
        return [{"method": "linear", "expansion": _exact(expansion)}]
    if model.preimage == "ridge":
        return [_ridge(ridge) for ridge in map(model.preimage_for, range(1, count + 1)) if isinstance(ridge, Ridge)]
    parts, kernel = model.components, model.components.kernel
    expansion = np.vstack([parts.centre, parts.axes[:, :count].T])
    way = {
        "method": model.preimage, "anchors": _exact(parts.anchors), "expansion": _exact(expansion),
        "sigma": kernel.name == "gaussian" and kernel.sigma, "power": kernel.power,
    }  # fmt: skip
    if model.preimage == "fixed-point":
        return [way | {"known": _exact(model.example_scores[:, :count])}]
    return [way | {"images": _exact(expansion @ kernel(parts.anchors, parts.anchors)), "neighbours": NEIGHBOURS}]


def _ridge(ridge: Ridge) -> Node:
    arrays = {name: _exact(value) for name, value in vars(ridge).items() if isinstance(value, np.ndarray)}
    return {"method": "ridge", "sigma": ridge.kernel.sigma, "ceiling": ridge.ceiling, **arrays}
