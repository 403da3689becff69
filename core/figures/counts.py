"""Boxes by class, and detections by photo."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from ..base.arrays import Array
from ..base.text import plot_text
from ..data.counts import Count
from ..data.detections import Detections
from ..evaluation.counting import PhotoCounts, count_rows
from .live import Dial, LiveFigure, Node, Path
from .sketch import SLATE
from .theme import NEUTRAL, new_figure, series_colour

MAX_BARS = 20


def counts_figure(counts: Mapping[str, Count], colours: Mapping[str, str], height: int = 230) -> go.Figure:
    """A bar for each of the largest classes: boxes that train, boxes that test, and boxes that are left out."""
    names = sorted(counts, key=lambda name: -counts[name].boxes)[:MAX_BARS]
    rows, places = [counts[name] for name in names], list(range(len(names)))
    inks = [colours[name] for name in names]
    parts = (
        (
            "Train",
            [row.boxes - row.ignored - row.held_out for row in rows],
            {"color": [_paler(ink, 0.1) for ink in inks]},
        ),
        ("Test", [row.held_out for row in rows], {"color": [_paler(ink, 0.55) for ink in inks]}),
        ("Left out", [row.ignored for row in rows], {"color": _paler(NEUTRAL, 0.55)}),
    )
    lying = len(names) <= 6
    labels = [plot_text(name if len(name) < 24 else name[:22] + "…") for name in names]
    classes = {"tickvals": places, "ticktext": labels, "showgrid": False, "ticklabelstandoff": 6}
    classes["tickfont"] = {"size": 14 if lying else 12}
    classes |= {"range": [max(len(names), 3) - 0.5, -0.5]} if lying else {"tickangle": -45}
    figure = new_figure(
        height, barmode="stack", showlegend=False, bargap=0.25, uniformtext={"minsize": 12, "mode": "hide"}
    )
    figure.update_layout(yaxis=classes if lying else {}, xaxis={"visible": False} if lying else classes, dragmode=False)
    for part, values, marker in parts:
        if any(values):
            figure.add_bar(
                x=values if lying else places, y=places if lying else values, orientation="h" if lying else "v",
                marker=marker, customdata=list(zip(labels, values, strict=True)),
                text=[f"{value:,} {part.lower()}" if value and lying else "" for value in values],
                textposition="inside", insidetextanchor="middle", textangle=0,
                textfont={"color": "#10121C"},
                hovertemplate=f"%{{customdata[0]}}<br>{part}: %{{customdata[1]}}<extra></extra>",
            )  # fmt: skip
    return figure


def photo_counts_figure(counts: PhotoCounts, height: int = 320) -> go.Figure:
    """A bar for each photo, stacked by class, with a mark at its true count where that is known."""
    numbers, names = np.arange(1, len(counts.photos) + 1), list(map(plot_text, counts.photos))
    true = counts.true.sum(axis=1)
    top = max(counts.found.sum(axis=1).max(), np.nan_to_num(true).max())
    figure = new_figure(
        height, barmode="stack", showlegend=True, legend={"traceorder": "normal"},
        xaxis={"title": "Photo", "showgrid": False, "dtick": 1 if len(numbers) < 13 else None},
        yaxis={"title": "Objects", "rangemode": "tozero", "dtick": _whole_ticks(top)},
    )  # fmt: skip
    shared = {"x": numbers, "customdata": names, "hovertemplate": "%{customdata}: %{y}"}
    for column, label in enumerate(counts.labels):
        figure.add_bar(y=counts.found[:, column], name=plot_text(label), marker_color=series_colour(column), **shared)
    if np.isfinite(true).any():
        marker = {"symbol": "diamond", "size": 11, "color": SLATE, "line": {"color": "white", "width": 1.5}}
        figure.add_scatter(y=true, name="True count", mode="markers", marker=marker, cliponaxis=False, **shared)
    return figure


def live_counts(counts: PhotoCounts, found: Sequence[Detections], threshold: Dial) -> tuple[LiveFigure, Node, Array]:
    """The figure and the rows of `count_rows` at every threshold, and the (thresholds, labels) totals.

    `found` holds the detections of each photo, weak ones too, and `counts` are theirs.
    """
    tallies = np.array(
        [
            [threshold.passed(own.scores[np.array(own.labels, object) == name]) for name in counts.labels]
            for own in found
        ]
    )
    cells = [[threshold.listed(cell) for cell in photo] for photo in tallies.tolist()]
    nodes: dict[Path, Node] = {
        ("data", column, "y"): list(bars) for column, bars in enumerate(zip(*cells, strict=True))
    }
    top = np.maximum(tallies.sum(axis=1).max(axis=0), np.nan_to_num(counts.true.sum(axis=1)).max())
    nodes["layout", "yaxis", "dtick"] = threshold.listed(map(_whole_ticks, top))
    rows = [
        row | {f"{name}, found": cell for name, cell in zip(counts.labels, own, strict=True)}
        for row, own in zip(count_rows(counts), cells, strict=True)
    ]
    return LiveFigure(photo_counts_figure(counts), nodes), rows, tallies.sum(axis=0).T


def _whole_ticks(top: float) -> int | None:
    return 1 if top < 7 else None


def _paler(colour: str, share: float) -> str:
    """The colour mixed with white. It stays opaque, so that dark text reads on it in either theme."""
    return "#" + bytes(round(value + share * (255 - value)) for value in bytes.fromhex(colour[1:])).hex()
