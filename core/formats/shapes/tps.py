"""Rohlf's TPS files. Their y runs upwards, and `-1 -1` is a missing point."""

from collections.abc import Callable, Sequence

import numpy as np

from ...data.dataset import Photo, Problem
from ...data.shapes import Shape
from ..documents import Unreadable, read_text
from ..files import File
from ..tps import Line, tps_records, tps_specimen


def read_tps(file: File, problems: list[Problem], photo_named: Callable[[str], Photo | None]) -> list[Shape]:
    shapes, count = [], 0
    for count, record in enumerate(tps_records(read_text(file.path)), 1):
        try:
            shapes.append(_specimen(record, f"{file.stem} {count}", photo_named))
        except Unreadable as error:
            problems.append(Problem(file.name, f"Specimen {count} is left out. {error.cause}", error.line))
    if not count:
        raise Unreadable("No line begins with LM=, so this is not a TPS file.")
    return shapes


def tps_text(shapes: Sequence[Shape]) -> str:
    """Specimens as they were digitised, each in its own frame. `aligned_tps_text` is for shapes that share one."""
    lines = []
    for shape in shapes:
        # y is measured up from the photo's or the shape's lower edge, so that no real point looks like a missing one.
        bottom = shape.photo.height if shape.photo else max(np.nanmax(shape.points[:, 1], initial=0), 0)
        points = ["-1 -1" if np.isnan(x) else f"{x:.10g} {bottom - y:.10g}" for x, y in shape.points.tolist()]
        done, opened = shape.landmark_count, len(shape.curves) - shape.closed
        lines += [f"LM={done}", *points[:done]]
        for key, counts in ("CURVES", shape.curves[:opened]), ("OUTLINES", shape.curves[opened:]):
            lines += [f"{key}={len(counts)}"] * bool(counts)
            for count in counts:
                lines += [f"POINTS={count}", *points[done : done + count]]
                done += count
        if shape.photo:
            lines.append("IMAGE=" + " ".join(shape.photo.file_name.split()))
        lines.append(_id_line(shape))
        if shape.photo and shape.scale:
            lines.append(f"SCALE={shape.scale:.10g}")
    return "\n".join(lines) + "\n"


def aligned_tps_text(shapes: Sequence[Shape]) -> str:
    """Superimposed shapes. Every point is written as a landmark, since many programs skip curves.

    All the shapes move by one offset, because geomorph takes negative coordinates for missing ones.
    """
    offset = np.floor(max(np.abs(shape.points).max() for shape in shapes)) + 1
    lines = []
    for shape in shapes:
        points = (f"{offset + x:.10f} {offset - y:.10f}" for x, y in shape.points.tolist())
        lines += [f"LM={len(shape.points)}", *points, _id_line(shape)]
    return "\n".join(lines) + "\n"


def _id_line(shape: Shape) -> str:
    return "ID=" + " ".join(shape.name.split())


def _specimen(record: list[Line], fallback: str, photo_named: Callable[[str], Photo | None]) -> Shape:
    found = tps_specimen(record)
    points, scale = found.points, found.scale
    image, name = (found.fields.get(key, "") for key in ("IMAGE", "ID"))
    photo = photo_named(image) if image else None
    # Points stay in the pixels of their photo. Without one they are put in real units.
    points = points * (1, -1) + (0, photo.height) if photo else points * (1, -1) * (scale or 1)
    return Shape(
        (image if image and name.isdigit() else name or image) or fallback,  # tpsDig's own IDs are mere numbers.
        points,
        curves=found.curves,
        closed=found.closed,
        photo=photo,
        scale=scale if photo or not scale else 1.0,
    )
