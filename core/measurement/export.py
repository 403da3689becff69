"""A study as tidy CSV, TPS and JSON."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ..data.shapes import Shape
from ..formats.shapes.tps import tps_text
from ..formats.tables import csv_text
from .study import Comparison
from .table import FLAGS, Columns, Measurements
from .wording import finding, methods

TABLES = ("objects.csv", "photos.csv", "landmarks.tps", "tests.csv")
_TEST_HEADINGS = ("response", "predictor", "first", "second", "r2", "f", "df1", "df2", "z", "p", "corrected_p")


def tables(measured: Measurements, comparison: Comparison | None = None) -> dict[str, str]:
    """Those of `TABLES` that there are data for."""
    files = {"objects.csv": _csv(measured.objects), "photos.csv": _csv(measured.photos)}
    if shapes := _landmarks(measured):
        files["landmarks.tps"] = tps_text(shapes)
    if comparison:
        files["tests.csv"] = csv_text([_TEST_HEADINGS, *rows_of_tests(comparison)])
    return files


def _landmarks(measured: Measurements) -> list[Shape]:
    """Where they lie in their photos, with the study's scale."""
    specimens, scale = measured.raw.specimens, measured.scale
    if not specimens.by_landmarks:
        return []
    numbers = {name: number for number, name in enumerate(measured.objects["name"])}
    shapes = []
    for shape in specimens.shapes().shapes:
        size = 1 / scale.pixels_per_unit[numbers[shape.name]]
        if not measured.objects["excluded"][numbers[shape.name]]:
            known = scale.source and size > 0
            points = shape.points * size if known and not shape.photo else shape.points
            shapes.append(replace(shape, points=points, scale=size if known else None))
    return shapes


def rows_of_tests(comparison: Comparison) -> list[Sequence[Any]]:
    by, names = comparison.design.by, comparison.design.names
    tests = [("shape", by, "", "", comparison.anova, comparison.anova.p)]
    if len(names) > 2:
        tests += [("shape", by, names[p.first], names[p.second], p.test, p.corrected_p) for p in comparison.pairs]
    if allometry := comparison.allometry:
        tests.append(("shape", "log centroid size", "", "", allometry, allometry.p))
    tests += [(name, by, "", "", trait.test, trait.corrected_p) for name, trait in comparison.traits.items()]
    return [(*words, test.r2, test.f, *test.df, test.z, test.p, corrected) for *words, test, corrected in tests]


def summary_json(measured: Measurements, comparison: Comparison | None) -> dict[str, Any]:
    summary = {
        "objects": len(measured),
        "photos": len(measured.photos["file_name"]),
        "source": measured.raw.specimens.origin,
        "unit": measured.scale.unit,
        "methods": methods(measured, comparison),
        "notes": [*measured.notes, *(comparison.notes if comparison else ())],
        "problems": [asdict(problem) for problem in measured.problems],
    }
    return summary | {"comparison": _comparison_json(comparison)} if comparison else summary


def _comparison_json(comparison: Comparison) -> dict[str, Any]:
    design, shape, appearance = comparison.design, comparison.shape, comparison.appearance
    names = design.names
    return {
        "by": design.by,
        "independent": design.unit,
        "groups": [
            {"name": name, "objects": int((design.groups == group).sum()), "units": design.units_in(group)}
            for group, name in enumerate(names)
        ],
        **asdict(comparison.anova),
        "shape_accuracy": comparison.shape_accuracy,
        "chance": shape and shape.chance,
        "confusion": shape and shape.confusion.tolist(),
        "pairs": [
            {"groups": [names[pair.first], names[pair.second]], **asdict(pair.test), "corrected_p": pair.corrected_p}
            for pair in comparison.pairs
        ],
        "allometry": comparison.allometry and asdict(comparison.allometry),
        "measures": {
            name: {"means": trait.means.tolist(), **asdict(trait.test), "corrected_p": trait.corrected_p}
            for name, trait in comparison.traits.items()
        },
        "appearance": appearance
        and {"accuracy": appearance.validation.accuracy, "weights": appearance.weights, "alone": appearance.alone},
        "finding": finding(comparison),
    }


def _csv(columns: Columns) -> str:
    """A missing number is an empty cell, which R and pandas both read as missing."""

    def cells(name: str) -> list[Any]:
        if columns[name].dtype == object:
            return columns[name].tolist()
        kind = bool if name in FLAGS else lambda value: int(value) if value.is_integer() else float(f"{value:.7g}")
        return ["" if np.isnan(value) else kind(value) for value in columns[name].tolist()]

    return csv_text([list(columns), *zip(*map(cells, columns), strict=True)])
