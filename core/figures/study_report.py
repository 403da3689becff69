"""Everything that is taken away from a study: tables, SVG figures, and one HTML page that needs nothing else."""

import base64
from pathlib import Path
from typing import Any

import jinja2

from ..formats.load import describe
from ..measurement.export import TABLES, tables
from ..measurement.study import TRAITS, Comparison
from ..measurement.table import Measurements
from ..measurement.wording import finding, methods, shape_table, title_of, trait_table
from ..workspace.versions import versions
from . import study
from .paper import svg

_CAPTIONS = {
    "pca": "Shape space by PCA. An ellipse holds about 95% of its group.",
    "kpca": "Shape space by kernel PCA. Its shares are of the variance in feature space.",
    "means": "Each group's mean over the mean of all, in grey, with the differences enlarged {times} times.",
    "confusion": "Where shape alone puts objects that it has not seen.",
    "kernels": "Accuracy by each kind of evidence alone, and by all together.",
    "allometry": "Shape against size.",
    **{name: f"{title_of(name)} of each object." for name in TRAITS},
}
FILES = (*TABLES, "report.html", *(f"figures/{name}.svg" for name in _CAPTIONS))
_MOST_PROBLEMS = 200


def study_files(
    measured: Measurements, comparison: Comparison | None = None, title: str = "Measurements"
) -> dict[str, str]:
    """The text of each of `FILES` that there are data for."""
    figures = study_figures(measured, comparison)
    drawn = {f"figures/{name}.svg": text for name, text in figures.items()}
    return tables(measured, comparison) | {"report.html": _report(measured, comparison, figures, title)} | drawn


def study_figures(measured: Measurements, comparison: Comparison | None) -> dict[str, str]:
    """SVG by name."""
    design = comparison.design if comparison else None
    figures: dict[str, Any] = {}
    if measured.space:
        figures |= {name.lower(): study.space_figure(measured, design, name) for name in measured.space.scores}
    if comparison:
        figures["means"] = study.means_figure(measured, comparison, study.magnification(comparison))
        if comparison.shape:
            figures["confusion"] = study.confusion_figure(comparison.shape, comparison.design.names)
        if comparison.appearance:
            figures["kernels"] = study.kernels_figure(comparison.appearance)
        if comparison.allometry:
            figures["allometry"] = study.allometry_figure(measured, comparison.design)
    traits = comparison.traits if comparison else measured.known(TRAITS)
    figures |= {name: study.trait_figure(measured, design, name) for name in traits}
    return {name: svg(figure) for name, figure in figures.items()}


def _report(measured: Measurements, comparison: Comparison | None, figures: dict[str, str], title: str) -> str:
    times = study.magnification(comparison) if comparison else 1
    captions = {name: text.format(times=times) for name, text in _CAPTIONS.items()}
    captions["means"] = captions["means"].replace(", with the differences enlarged 1 times", "")
    template = jinja2.Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"), autoescape=True)
    return template.render(
        title=title,
        summary=measured.summary,
        finding=finding(comparison) if comparison else "",
        notes=[*measured.notes, *(comparison.notes if comparison else ())],
        tables=[shape_table(comparison), trait_table(measured, comparison)] if comparison else [],
        figures=[(base64.b64encode(text.encode()).decode(), captions[name]) for name, text in figures.items()],
        methods=f"{methods(measured, comparison)} Analyses used Shapewright {versions()['shapewright']}.",
        excluded=measured.objects["name"][measured.objects["excluded"] == 1].tolist(),
        problems=[describe(problem) for problem in measured.problems[:_MOST_PROBLEMS]],
        problem_count=len(measured.problems),
    )
