"""ETHZ's `PHOTO_class.groundtruth`: the corners of one box on each line."""

from ..documents import Unreadable
from .lines import fields_of, read_lines
from .records import UNNAMED, RawAnnotation, Reading, number


def read(reading: Reading) -> None:
    file = reading.file
    stem, _, label = file.stem.rpartition("_") if "_" in file.stem else (file.stem, "", "")
    # The class folder has the name with its capital.
    folder = file.place[-1] if file.place else UNNAMED
    label = folder if label.casefold() in ("", folder.casefold()) else label
    lines = read_lines(file.path)
    image = reading.add_image(stem=stem)
    for line, content in lines:
        with reading.attempt("The line", image, line):
            corners = tuple(map(number, fields_of(content)))
            if len(corners) != 4:
                raise Unreadable(f"It has {len(corners)} numbers, not the four of x0 y0 x1 y1.")
            image.annotations.append(RawAnnotation(label, corners, line=line))
