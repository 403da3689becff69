"""Detections on their photo at every threshold. They come best first, so a threshold only shortens each list."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from ..base.arrays import Array
from ..data.dataset import Photo
from ..data.detections import Detections
from . import detections as figures
from .detections import CROWD, LINES
from .live import Dial, LiveFigure, Node, first, node, packed
from .shapes import Trace
from .sketch import Sketch, Stroke, svg, svg_strokes, wheel
from .sketch_plot import sketch_figure, stroke_traces, tag_annotations

_TILE_DETAIL = 300  # A small picture's curves are exact to one part in this many of its width.


def photo_figure(
    base: Sketch, photo: Photo, found: Detections, threshold: Dial, layers: Mapping[str, Dial | None]
) -> LiveFigure:
    """`overlaid` and `detections_figure` in one. Each layer has its switch, or None if it always shows."""
    found, true = figures.in_view(base, photo, found[found.scores >= threshold.values[0]])
    counts = threshold.passed(found.scores)

    def scene(crowded: bool) -> dict[str, Node]:
        rows = found if crowded else found[:CROWD]
        shown = np.minimum(counts, len(rows))

        def cut(trace: Trace, lengths: Array) -> Trace:
            """`lengths` are the numbers of points that each row has in the trace."""
            count = threshold.listed(np.r_[0, np.cumsum(lengths, dtype=int)][shown].tolist())
            return trace | {axis: first(count, packed(trace[axis])) for axis in "xy"}

        traces = [trace for stroke in base.strokes for trace in stroke_traces(stroke)]
        for layer, switch in layers.items():
            if layer in LINES:
                objects = figures.layer_curves(layer, rows, true)
                stroke = figures.layer_stroke(layer, objects, crowded)
                own = stroke_traces(stroke)
                own = (
                    own
                    if layer == "truth"
                    else [cut(trace, _lengths(stroke, list(map(len, objects)))) for trace in own]
                )
            else:
                beads = figures.beads(rows)
                (trace,) = stroke_traces(figures.bead_stroke(np.concatenate([np.empty((0, 2)), *beads]), crowded))
                colours = cache(wheel)
                trace["marker"]["color"] = [colour for points in beads for colour in colours(len(points))]
                own = [cut(trace, np.array(list(map(len, beads))))]
            traces += [trace | {"visible": switch.now if switch else True} for trace in own]
        if crowded:
            return {"data": _packed([*traces, cut(figures.hover_spots(rows), np.ones(len(rows)))]), "tags": []}
        traces += [
            trace | {"visible": threshold.listed((shown > row).tolist())}
            for row, trace in figures.hover_boxes(rows).items()
        ]
        tags = {
            n: tag_annotations(replace(base, tags=figures.spaced_tags(rows[:n], base))) for n in set(shown.tolist())
        }
        return {"data": _packed(traces), "tags": threshold.listed(tags[count] for count in shown.tolist())}

    index = threshold.listed((counts > CROWD).astype(int).tolist())
    crowded_by_truth = len(true) > CROWD and layers.get("truth")
    if crowded_by_truth:
        index = crowded_by_truth.listed([index, 1])
    scenes = [scene(crowded) for crowded in (False, True)[: 1 + bool(len(found) > CROWD or crowded_by_truth)]]
    data, tags = (node("pick", index=index, cases=[one[part] for one in scenes]) for part in ("data", "tags"))
    return LiveFigure(sketch_figure(replace(base, strokes=()), 520), {("data",): data, ("layout", "annotations"): tags})


def tile_picture(
    base: Sketch, photo: Photo, found: Detections, threshold: Dial, weight: float, truth: bool = False
) -> Node:
    """The address of a small picture with the outlines that pass. Lines are thin if a crowd passes half way."""
    found, true = figures.in_view(base, photo, found)
    counts = threshold.passed(found.scores)
    crowded = max(counts[len(counts) // 2], len(true) * truth) > CROWD
    tolerance = (base.box[2] - base.box[0]) / _TILE_DETAIL
    if truth:
        base = base.adding(figures.layer_stroke("truth", figures.layer_curves("truth", found, true), crowded))
    objects, ends = figures.layer_curves("outline", found, true), np.unique(np.r_[0, counts])
    bands = [
        svg_strokes(replace(base, strokes=(figures.layer_stroke("outline", objects[a:b], crowded, tolerance),)), weight)
        for a, b in pairwise(ends)
    ]
    passing = first(threshold.listed(np.searchsorted(ends, counts).tolist()), bands)
    return node("svg", parts=[svg(base, weight).removesuffix("</svg>"), passing, "</svg>"])


def _lengths(stroke: Stroke, curve_counts: list[int]) -> Array:
    """The points of each object in the stroke's trace, where a gap follows every curve."""
    owners = np.repeat(np.arange(len(curve_counts)), curve_counts)
    return np.bincount(owners, [len(curve) + 1 for curve in stroke.curves], len(curve_counts))


def _packed(traces: list[Trace]) -> list[Trace]:
    return [{name: packed(v) if isinstance(v, np.ndarray) else v for name, v in trace.items()} for trace in traces]
