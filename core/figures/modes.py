"""What the modes do to a shape, PCA beside kernel PCA."""

import numpy as np
import plotly.graph_objects as go

from ..base.arrays import Array, spaced
from ..deformation.explore import Repair, along_mode, nearest_examples, scores_along
from ..deformation.modes import Modes
from . import theme
from .player import add_player
from .shapes import COLOURS, TITLES, Panels, Pen, Trace, faded, plain, xy

OVERLAYS = ("real", "range", "arrows", "grid", "none")
_FRAMES = np.linspace(-1, 1, 21)
_OPENING = 20  # the frame shown before anything is played
_MOST_ARROWS = 40
_MOST_ANCHORS = 200
_GRID_LINE = {"color": faded(theme.NEUTRAL, 0.6), "width": 1}


def mode_animation(modes: Modes, pen: Pen, mode: int = 0, overlay: str = "real", height: int = 500) -> go.Figure:
    """One mode of each model, with a slider and a play button that run in the browser."""
    sweeps = {name: along_mode(m, mode, _FRAMES) for name, m in modes.by_name().items() if mode < m.count}
    figure, moving = _side_by_side(modes, sweeps, pen, overlay, height, _OPENING)
    last = len(_FRAMES) - 1
    there_and_back = [str(step) for step in (*range(_OPENING, last), *range(last, 0, -1), *range(_OPENING + 1))]
    return add_player(figure, {str(step): data for step, data in enumerate(moving)}, there_and_back * 10, 50)


def mix_figure(modes: Modes, pen: Pen, amounts: Array, overlay: str = "none", height: int = 460) -> go.Figure:
    """Both models at the same amounts of their first modes."""
    shapes = {name: model.shapes(model.scores_for(amounts[None])) for name, model in modes.by_name().items()}
    return _side_by_side(modes, shapes, pen, overlay, height, 0, modes.pca.examples)[0]


def strips_figure(modes: Modes, pen: Pen, name: str, count: int = 3, steps: int = 7) -> go.Figure:
    """The paper's figures 3 and 4: a row of shapes along each mode of the model called `name`, with their scores b."""
    amounts = np.linspace(-1, 1, steps)
    strips = {
        key: [along_mode(model, mode, amounts) for mode in range(min(count, model.count))]
        for key, model in modes.by_name().items()
    }
    panels = Panels.around(*(strip for rows in strips.values() for strip in rows), margin=0.14)
    rows = len(strips[name])
    notes = []
    for row in range(rows):
        scores = scores_along(modes.by_name()[name], row, amounts)[:, row]
        place = {"showarrow": False, "font": {"color": theme.NEUTRAL, "size": 13}}
        x, y = panels.size
        notes += [
            {"text": f"{round(b, 9) + 0:.3g}", "x": (at + 0.5) * x, "y": (row + 1) * y, **place}
            for at, b in enumerate(scores)
        ]
        notes.append(
            {**place, "text": f"Mode {row + 1}", "x": 0, "y": (row + 0.5) * y, "textangle": -90, "xshift": -10}
        )
    placed = [panels.place(s, at, row) for row, strip in enumerate(strips[name]) for at, s in enumerate(strip)]
    depth = int(np.clip(860 / steps * panels.size[1] / panels.size[0], 50, 170))
    figure = panels.canvas(
        steps, rows, 60 + depth * rows, margin={"l": 24, "t": 36, "b": 18},
        annotations=[*notes, panels.title(TITLES[name], COLOURS[name], (steps - 1) / 2)],
    )  # fmt: skip
    return figure.add_traces(pen.traces(placed, COLOURS[name], 1.6))


def mean_figure(modes: Modes, pen: Pen, height: int = 340) -> go.Figure:
    """The paper's figure 5: the model's own shape, here over the aligned shapes that it was learnt from."""
    examples = spaced(modes.pca.examples, 60)
    panels = Panels.around(examples)
    cloud = pen.ghost(panels.place(examples, 0), opacity=0.2)
    mean = pen.traces([panels.place(modes.pca.mean, 0)], theme.TRUTH)
    return panels.canvas(1, 1, height).add_traces([cloud, *mean])


def repair_figure(result: Repair, pen: Pen, height: int = 440) -> go.Figure:
    """The damaged shape, then what each model makes of it, each over the true shape."""
    panels = Panels.around(result.truth, result.damaged, *result.restored.values())
    dots = {"mode": "markers", "marker": {"color": theme.DETECTION, "size": 6}}
    traces = [pen.ghost([panels.place(result.truth, column) for column in range(3)])]
    traces.append(plain(xy([panels.place(result.damaged, 0)]), **dots))
    titles = [panels.title("Damaged<br> ", theme.DETECTION, 0)]
    for column, (name, shape) in enumerate(result.restored.items(), 1):
        traces += pen.traces([panels.place(shape, column)], COLOURS[name])
        titles.append(panels.title(f"{TITLES[name]}<br>error {result.errors[name]:.3f}", COLOURS[name], column))
    return panels.canvas(3, 1, height, annotations=titles, margin={"t": 60}).add_traces(traces)


def _side_by_side(
    modes: Modes, sweeps: dict[str, Array], pen: Pen, overlay: str, height: int, shown: int, *also: Array
) -> tuple[go.Figure, list[list[Trace]]]:
    """The figure at one step of the sweeps, and for every step the coordinates of its last traces, which move."""
    mean = modes.pca.mean
    grids = {name: _warped_grid(mean, sweep) for name, sweep in sweeps.items()} if overlay == "grid" else {}
    panels = Panels.around(mean, *sweeps.values(), *grids.values(), *also)
    titles, still, styled = [], [], []
    moving: list[list[Trace]] = [[] for _ in next(iter(sweeps.values()))]
    for column, (name, sweep) in enumerate(sweeps.items()):
        rest, sweep, colour = panels.place(mean, column), panels.place(sweep, column), COLOURS[name]
        titles.append(panels.title(TITLES[name], colour, column))
        extras: list[list[Trace]] = [[] for _ in sweep]
        if overlay == "real":
            extras = [[pen.ghost([real], theme.TRUTH, 1, 2)] for real in nearest_examples(modes.pca, sweep)]
        elif overlay == "range":
            still.append(pen.ghost(sweep[::10], colour, 0.35))
        elif overlay == "arrows":
            still.append(pen.ghost([rest]))
            extras = [[_arrows(rest, shape)] for shape in sweep]
        elif overlay == "grid":
            lines = (xy([*grid, *grid.swapaxes(0, 1)]) for grid in panels.place(grids[name], column))
            extras = [[plain(line, mode="lines", line=_GRID_LINE)] for line in lines]
        styled += [*extras[shown], *pen.traces([sweep[shown]], colour)]
        for step, shape, extra in zip(moving, sweep, extras, strict=True):
            step += [{axis: trace[axis] for axis in "xy"} for trace in extra] + pen.places([shape])
    figure = panels.canvas(len(sweeps), 1, height, annotations=titles, margin={"t": 36})
    return figure.add_traces([*still, *styled]), moving


def _arrows(start: Array, end: Array) -> Trace:
    pairs = spaced(np.stack([start, end], axis=1), _MOST_ARROWS)
    heads = {"symbol": "arrow", "angleref": "previous", "size": [0, 9, 0] * len(pairs), "color": theme.DETECTION}
    return plain(xy(pairs), mode="lines+markers", line={"color": theme.DETECTION, "width": 1.3}, marker=heads)


def _warped_grid(mean: Array, shapes: Array) -> Array:
    """Thompson's grid: squares laid over the mean, carried to each shape by a thin-plate spline."""
    from scipy.interpolate import RBFInterpolator  # slow to import, and only this view needs it

    side = np.ptp(mean, axis=0).max() / 14
    x, y = (np.arange(low - side / 2, high + side, side) for low, high in zip(mean.min(0), mean.max(0), strict=True))
    grid = np.stack(np.meshgrid(x, y), axis=-1)
    # A spline through points in one line has no solution, so they get a speck of jitter.
    anchors, targets = spaced(mean, _MOST_ANCHORS), spaced(shapes.swapaxes(0, 1), _MOST_ANCHORS)
    anchors = anchors + np.random.default_rng(0).normal(0, 1e-4 * side, anchors.shape)
    warped = RBFInterpolator(anchors, targets, smoothing=1e-2 * side**2)(grid.reshape(-1, 2))
    return warped.swapaxes(0, 1).reshape(len(shapes), *grid.shape)
