"""A table's plot as a small SVG that reads on light and dark pages."""

from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from core.figures.theme import NEUTRAL, series_colour

from .report import Plot, Table

STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "shapewright",  # the same figures give the same file
    "text.parse_math": False,
    "font.size": 10,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.alpha": 0.3,
    "legend.frameon": False,
    **dict.fromkeys(
        ["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color", "grid.color"], NEUTRAL
    ),
}


def save_plot(table: Table, plot: Plot, path: Path) -> None:
    names = table.column(plot.x)
    series = {name: [np.nan if isinstance(c, str | None) else c for c in table.column(name)] for name in plot.y}
    bars = any(isinstance(name, str) for name in names)
    with matplotlib.rc_context(STYLE):
        figure = Figure((7, 1 + len(names) * (0.1 + 0.16 * len(series)) if bars else 3.4), layout="constrained")
        axes = figure.subplots()
        for index, (name, values) in enumerate(series.items()):
            if bars:
                thickness = 0.8 / len(series)
                rows = np.arange(len(names)) - 0.4 + (index + 0.5) * thickness
                axes.barh(rows, values, thickness, label=name, color=series_colour(index), log=plot.log)
            else:
                axes.plot(np.array(names, float), values, "o-", label=name, color=series_colour(index))
        if bars:
            axes.set_yticks(range(len(names)), [str(name) for name in names])
            axes.set(xlabel=plot.unit, ylim=(len(names) - 0.5, -0.5))
        else:
            scale = "log" if plot.log else "linear"
            axes.set(xlabel=plot.x, ylabel=plot.unit, yscale=scale, xscale=scale if 0 not in names else "linear")
        if plot.log:
            for axis in [axes.xaxis] if bars else [axes.xaxis, axes.yaxis]:
                axis.set_major_formatter("{x:,g}")
                axis.set_minor_formatter("")
        axes.grid(axis="x" if bars else "y")
        figure.legend(loc="outside upper left", ncols=min(len(series), 3))
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, transparent=True, metadata={"Date": None, "Creator": None})
