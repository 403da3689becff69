"""The `.pts` files of active shape models and face data sets: one shape a file, its points between braces."""

from collections.abc import Callable

from ...data.dataset import Photo, Problem
from ...data.shapes import Shape
from ..coordinates import points_on
from ..documents import Unreadable, read_text
from ..files import File


def read_pts(file: File, problems: list[Problem], photo_named: Callable[[str], Photo | None]) -> list[Shape]:
    declared, lines = None, []
    for number, line in enumerate(read_text(file.path).splitlines(), 1):
        line = line.partition("#")[0].strip("{} \t\x1a")
        key, colon, value = line.partition(":")
        if colon and key.strip().lower() == "n_points":
            declared = number, value.strip()
        elif line and not colon:
            lines.append((number, line))
    if declared and declared[1].lstrip("0") != str(len(lines)):
        raise Unreadable(f"The file declares {declared[1][:20]} points but has {len(lines)}.", declared[0])
    if not lines:
        raise Unreadable("The file holds no points.")
    return [Shape(file.name, points_on(lines), photo=photo_named(file.name))]
