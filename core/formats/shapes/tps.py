"""Rohlf's TPS files. Their y runs upwards, and `-1 -1` is a missing point."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...data.dataset import Photo, Problem
from ...data.shapes import Shape
from ..documents import Unreadable, read_text
from ..files import File
from ..tables import parse_number
from .coordinates import points_on

Line = tuple[int, str]
_START = re.compile(r"LM3?\s*=", re.I)


def read_tps(file: File, problems: list[Problem], photo_named: Callable[[str], Photo | None]) -> list[Shape]:
    shapes, count = [], 0
    for count, record in enumerate(_records(read_text(file.path)), 1):
        try:
            shapes.append(_specimen(record, f"{file.stem} {count}", photo_named))
        except Unreadable as error:
            problems.append(Problem(file.name, f"Specimen {count} is left out. {error.cause}", error.line))
    if not count:
        raise Unreadable("No line begins with LM=, so this is not a TPS file.")
    return shapes


def tps_text(shapes: Sequence[Shape]) -> str:
    lines = []
    for shape in shapes:
        # Raised to lie above zero, so that no real point can be taken for the missing mark.
        floor = shape.photo.height if shape.photo else max(np.nanmax(shape.points[:, 1], initial=0), 0)
        points = ["-1 -1" if np.isnan(x) else f"{x:.10g} {floor - y:.10g}" for x, y in shape.points.tolist()]
        done = len(points) - sum(shape.curves)
        lines += [f"LM={done}", *points[:done], *([f"CURVES={len(shape.curves)}"] if shape.curves else [])]
        for count in shape.curves:
            lines += [f"POINTS={count}", *points[done : done + count]]
            done += count
        if shape.photo:
            lines.append("IMAGE=" + " ".join(shape.photo.file_name.split()))
        lines.append("ID=" + " ".join(shape.name.split()))
    return "\n".join(lines) + "\n"


def _records(text: str) -> Iterator[list[Line]]:
    record: list[Line] = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if _START.match(line):
            if record:
                yield record
            record = [(number, line)]
        elif record and line.strip("\x1a") and not line.startswith("#"):
            record.append((number, line))
    if record:
        yield record


def _specimen(record: list[Line], fallback: str, photo_named: Callable[[str], Photo | None]) -> Shape:
    fields: dict[str, Line] = {}
    blocks: list[tuple[Line, list[Line]]] = []
    taking = False
    for number, line in record:
        key, equals, value = (part.strip() for part in line.partition("="))
        if equals:
            fields[key.upper()] = number, value
            if taking := key.upper() in ("LM", "POINTS"):
                blocks.append(((number, value), []))
        elif taking:
            blocks[-1][1].append((number, line))
    if "LM3" in fields:
        raise Unreadable("Its landmarks have three dimensions, and only two are read.", record[0][0])
    for (number, declared), found in blocks:
        if declared.lstrip("0") != str(len(found)).lstrip("0"):
            raise Unreadable(f"It declares {declared[:20]} points but has {len(found)}.", number)
    points = points_on(row for _, found in blocks for row in found)
    points[(points == -1).all(axis=1)] = np.nan
    image, name = (fields.get(key, (0, ""))[1] for key in ("IMAGE", "ID"))
    photo = photo_named(image) if image else None
    points = points * (1, -1) + (0, photo.height) if photo else points * (1, -1) * _scale(*fields.get("SCALE", (0, "")))
    curves = tuple(len(found) for _, found in blocks[1:] if found)
    # tpsDig numbers its specimens, so the photo's name says more.
    return Shape((image if image and name.isdigit() else name or image) or fallback, points, curves=curves, photo=photo)


def _scale(line: int, text: str) -> float:
    try:
        return abs(parse_number(text.replace(",", ".") or "1")) or 1
    except Unreadable as error:
        raise Unreadable(f"Its SCALE is wrong: {error.cause}", line) from error
