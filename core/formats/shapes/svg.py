"""A sheet of shapes as SVG, for drawing programs."""

import html
from collections.abc import Sequence

import numpy as np

from ...base.arrays import Array
from ...data.shapes import Shape

_CELL = 200


def svg_text(shapes: Sequence[Shape], paths: Sequence[Array], columns: int = 7) -> str:
    """The shapes at one scale, each above its name. `paths` are the runs of point numbers to join up."""
    scale = 0.8 * _CELL / (max(np.ptp(shape.points, axis=0).max() for shape in shapes) or 1)
    width, height = min(columns, len(shapes)) * _CELL, -(-len(shapes) // columns) * _CELL
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}">']
    for number, shape in enumerate(shapes):
        row, column = divmod(number, columns)
        middle = (shape.points.min(axis=0) + shape.points.max(axis=0)) / 2
        points = (shape.points - middle) * scale + (_CELL / 2, 0.45 * _CELL)
        parts.append(f'<g transform="translate({column * _CELL} {row * _CELL})">')
        for path in paths:
            listed = " ".join(f"{x:.2f},{y:.2f}" for x, y in points[path])
            parts.append(f'<polyline points="{listed}" fill="none" stroke="black" stroke-linejoin="round"/>')
        loose = np.delete(points, [index for path in paths for index in path], axis=0)
        parts += [f'<circle cx="{x:.2f}" cy="{y:.2f}" r="2"/>' for x, y in loose]
        name = html.escape("".join(filter(str.isprintable, shape.name)))
        parts.append(f'<text x="{_CELL // 2}" y="{_CELL - 10}" text-anchor="middle" font-size="12">{name}</text></g>')
    return "\n".join([*parts, "</svg>\n"])
