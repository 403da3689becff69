"""What the later stages made of all the windows: types, votes, parts, the assembled shape and its refinement."""

import cv2
import numpy as np
import plotly.graph_objects as go

from ..base.arrays import Array
from ..contours.pas import pas_sketch
from ..geometry.boxes import around, bounding, centres, sizes
from ..geometry.polylines import closed_up
from ..geometry.procrustes import fit_similarity
from ..learning.assembly import Assembly
from ..matching.rpm import Match
from . import theme
from .contours import Evidence, mean_window_sketch
from .sketch import BRIGHT, CHALK, Sketch, Stroke, as_box, bright, graded, heat
from .sketch_plot import film_figure

SHAPE = BRIGHT[2]
_MOST_SIGHTINGS = 400
_REACHES_DRAWN = 8
_CIRCLE = np.column_stack([np.cos(np.linspace(0, 2 * np.pi, 33)), np.sin(np.linspace(0, 2 * np.pi, 33))])


def type_sketch(evidence: Evidence, kind: int) -> Sketch:
    """The medoid of one type of the codebook."""
    first, second = pas_sketch(evidence.stages.codebook(evidence.group).types[[kind]])[0]
    box = bounding(np.concatenate([first, second]))
    view = around(centres(box), np.array([1.9, 1.45]) * sizes(box).max())
    return Sketch(as_box(view), strokes=(Stroke((first,), bright(0), 9), Stroke((second,), bright(1), 9)))


def pas_of_type_sketch(evidence: Evidence, kind: int) -> Sketch:
    """The pairs of all windows that resemble one type, bolder the more they count for it."""
    stages, group = evidence.stages, evidence.group
    seen = stages.pas_features(group)
    weights = stages.codebook(group).likeness(seen.descriptors)[:, kind] * seen.weights
    rows = np.argsort(-weights)[:_MOST_SIGHTINGS]
    ends = [evidence.segment_ends(window) for window in range(len(stages.windows(group)))]
    pairs = np.array([ends[seen.windows[row]][seen.pairs[row]] for row in rows])
    strokes = [stroke for side in (0, 1) for stroke in graded(pairs[:, side], weights[rows], bright(side), 3.5)]
    return mean_window_sketch(evidence, 0.3).adding(*strokes)


def votes_sketch(evidence: Evidence, kind: int | None = None) -> Sketch:
    """The vote map of one type, with the parts found in it; or the highest vote of any type at each place."""
    votes, frame = evidence.stages.parts(evidence.group), evidence.frame
    plane = votes.maps.max(axis=0) if kind is None else votes.maps[kind]
    # The map's first and last cells lie on the sides of the box.
    x, y = (
        (np.interp(np.linspace(0, len(axis) - 1, 3 * len(axis)), range(len(axis)), axis) + 1) / 2 * (cells - 1)
        for axis, cells in zip(frame.axes, plane.shape[::-1], strict=True)
    )
    places = np.stack(np.meshgrid(x, y), axis=-1).astype(np.float32)
    smooth = cv2.remap(plane.astype(np.float32), places[..., 0], places[..., 1], cv2.INTER_CUBIC)
    sketch = evidence.blank(heat(smooth / (plane.max() + 1e-12)))
    if kind is None:
        return sketch.adding(Stroke((votes.parts.locations,), CHALK, 6, "dots", halo=True, name="A part"))
    lines = _part_lines(evidence)[votes.parts.types == kind].reshape(-1, 2, 2)
    return sketch.adding(Stroke(tuple(lines), CHALK, 4, halo=True, name="A part"))


def parts_sketch(evidence: Evidence) -> Sketch:
    """Each part as its type's medoid, at its place and scale, bolder the more votes it won."""
    confidences = evidence.stages.parts(evidence.group).parts.confidences
    return evidence.blank().adding(
        *graded(_part_lines(evidence).reshape(-1, 2, 2), np.sqrt(confidences.repeat(2)), SHAPE, 5)
    )


def source_colours(assembly: Assembly) -> dict[int, str]:
    """For each window that gave segments, the most generous first."""
    windows, counts = np.unique(assembly.sources, return_counts=True)
    return {int(window): bright(rank) for rank, window in enumerate(windows[np.argsort(-counts, kind="stable")])}


def assembly_sketch(evidence: Evidence, only: int | None = None) -> Sketch:
    """The chosen segments coloured by their window, or one window with those that it gave."""
    assembly = evidence.stages.assembly(evidence.group)
    strokes = [
        Stroke(
            tuple(_eased(assembly.curves[row]) for row in np.flatnonzero(assembly.sources == window)),
            colour, 4, name=f"From window {window + 1}",
        )
        for window, colour in source_colours(assembly).items()
        if only in (None, window)
    ]  # fmt: skip
    return (evidence.blank() if only is None else evidence.backdrop(only, 0.45)).adding(*strokes[::-1])


def objective_figure(assembly: Assembly, height: int = 360) -> go.Figure:
    """The terms of the objective after each greedy step."""
    steps = np.arange(1, len(assembly.terms) + 1)
    figure = theme.new_figure(height, xaxis={"title": "Parts placed", "showgrid": False}, hovermode="x unified")
    series = zip(("Confidence", "α · connectedness", "−β · photos"), assembly.terms.T, (0, 2, 5), strict=True)
    for name, values, colour in series:
        figure.add_scatter(x=steps, y=values, name=name, line={"color": theme.series_colour(colour), "width": 2.5})
    figure.add_scatter(x=steps, y=assembly.terms.sum(axis=1), name="Sum", line={"color": theme.NEUTRAL, "width": 4})
    return figure.update_traces(mode="lines", hovertemplate="%{y:.2f}")


def round_sketch(evidence: Evidence, number: int = -1, matches: bool = True) -> Sketch:
    """The shape after a round, over the aligned matches of that round. Round 0 is the first shape."""
    refined = evidence.stages.refinement(evidence.group)
    number %= len(refined.rounds)
    mean, shape = refined.rounds[number], refined.shape
    if number == 0:
        under = Stroke(tuple(map(_eased, evidence.stages.assembly(evidence.group).curves)), BRIGHT[0], 3, opacity=0.7)
    else:
        fits = fit_similarity(refined.fits[number - 1][:60], mean)
        under = Stroke(tuple(curve for fit in fits for curve in shape.curves(fit)), BRIGHT[0], 1.2, opacity=0.45)
    return evidence.blank().adding(*[under] * matches, Stroke(shape.curves(mean), SHAPE, 4, fill=0.12 * shape.closed))


def match_sketch(evidence: Evidence, window: int, number: int = -1) -> Sketch:
    """The shape as one round found it in a window. Points of one colour correspond."""
    refined = evidence.stages.refinement(evidence.group)
    points = refined.fits[number, window]
    line = Stroke(refined.shape.curves(points), CHALK, 1.5)
    return evidence.backdrop(window, 0.55).adding(line, Stroke((points,), CHALK, 7, "beads"))


def annealing_figure(evidence: Evidence, window: int) -> go.Figure:
    """The last round's match, step by step. Circles show how far some of the points look."""
    refined = evidence.stages.refinement(evidence.group)
    match, ring = refined.annealings[window], evidence.stages.regions(evidence.group).boundaries[window]

    def frame(points: Array, reach: float) -> list[Stroke]:
        circles = points[:: max(len(points) // _REACHES_DRAWN, 1), None] + reach * _CIRCLE
        return [
            Stroke(tuple(circles), CHALK, 1, opacity=0.6, fill=0.1),
            Stroke(refined.shape.curves(points), SHAPE, 3.5),
        ]

    frames = {"The mean shape": frame(match.steps[0], match.reaches[0])}
    for step, reach in enumerate(match.reaches, 1):
        frames[f"Step {step} of {len(match.reaches)}"] = frame(match.steps[step], reach)
    still = evidence.backdrop(window, 0.5)
    if ring:
        still = still.adding(Stroke((closed_up(ring.points),), CHALK, 1.5, "dashed"))
        frames["Slid onto the boundary"] = frame(refined.fits[-1, window], 0)
    return film_figure(still, frames)


def cooling_figure(match: Match, height: int = 220) -> go.Figure:
    steps = np.arange(1, len(match.reaches) + 1)
    figure = theme.new_figure(
        height, xaxis={"title": "Step", "showgrid": False}, hovermode="x unified",
        yaxis={"title": "Box heights", "rangemode": "tozero"},
    )  # fmt: skip
    figure.add_scatter(x=steps, y=match.reaches, name="Reach", line_color=theme.NEUTRAL)
    figure.add_scatter(x=steps, y=match.costs, name="Distance left to the matches", line_color=theme.series_colour(1))
    return figure.update_traces(mode="lines+markers", hovertemplate="%{y:.3f}")


def _eased(chain: Array) -> Array:
    """A chain of pixels without its staircase."""
    return np.concatenate([chain[:1], (chain[:-2] + chain[1:-1] + chain[2:]) / 3, chain[-1:]])


def _part_lines(evidence: Evidence) -> Array:
    parts = evidence.stages.parts(evidence.group).parts
    lines = pas_sketch(evidence.stages.codebook(evidence.group).types[parts.types])
    return lines * parts.scales[:, None, None, None] + parts.locations[:, None, None]
