"""What the modes do to a shape, PCA beside kernel PCA."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from ..base.arrays import Array, spaced
from ..deformation.explore import Repair, along_mode, nearest_examples, scores_along
from ..deformation.modes import Modes
from . import theme
from .player import add_player
from .shapes import COLOURS, TITLES, Panels, Pen, Trace, plain, xy

_FRAMES = np.linspace(-1, 1, 21)
_OPENING = 20  # the frame shown before anything is played


def mode_animation(modes: Modes, pen: Pen, mode: int = 0, height: int = 500) -> go.Figure:
    """One mode of each model beside the nearest real shape, with Plotly's own slider and play button."""
    sweeps = {name: along_mode(m, mode, _FRAMES) for name, m in modes.by_name().items() if mode < m.count}
    panels = Panels.around(modes.pca.mean, *sweeps.values())
    frames: list[list[Trace]] = [[] for _ in _FRAMES]
    for column, (name, sweep) in enumerate(sweeps.items()):
        sweep = panels.place(sweep, column)
        for frame, shape, real in zip(frames, sweep, nearest_examples(modes.pca, sweep), strict=True):
            frame += [real_trace(pen, real), *pen.traces([shape], COLOURS[name])]
    figure = side_by_side(panels, list(sweeps), height).add_traces(frames[_OPENING])
    moving = {str(step): [{axis: trace[axis] for axis in "xy"} for trace in frame] for step, frame in enumerate(frames)}
    last = len(_FRAMES) - 1
    there_and_back = [str(step) for step in (*range(_OPENING, last), *range(last, 0, -1), *range(_OPENING + 1))]
    return add_player(figure, moving, there_and_back * 10, 50)


def side_by_side(panels: Panels, names: Sequence[str], height: int) -> go.Figure:
    return panels.canvas(len(names), 1, height, annotations=model_titles(panels, names), margin={"t": 36})


def model_titles(panels: Panels, names: Sequence[str]) -> list[Trace]:
    return [panels.title(TITLES[name], COLOURS[name], column) for column, name in enumerate(names)]


def real_trace(pen: Pen, shape: Array) -> Trace:
    return pen.ghost([shape], theme.TRUTH, 1, 2)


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
