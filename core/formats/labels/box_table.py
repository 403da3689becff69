"""CSV with one box on a row: TensorFlow's, Roboflow's, Open Images', RetinaNet's and their like."""

import json
import re

from ..documents import Unreadable
from ..names import is_photo_name
from ..splits import split_of
from ..tables import Row, check_points, column_key, decimal_mark, find_column, parse_number, read_rows
from . import landmark_table, via
from .records import FOR_SHAPES, UNNAMED, RawAnnotation, RawImage, Reading, declared_size, flag, number, points, ring

# Headings as `column_key` gives them, likeliest first.
_HEADINGS = {
    "photo": "filename imagename imagefilename imagefile imagepath filepath image file path photo imageid img frame",
    "label": "class classname label labelname category categoryname name classid categoryid",
    "ignore": "ignore difficult iscrowd isgroupof",
    "split": "split set subset",
    "polygons": "polygons",
    "score": "score confidence conf",
    "photo_width": "imagewidth imgwidth width",
    "photo_height": "imageheight imgheight height",
}
_WIDTH, _HEIGHT = "bboxwidth boxwidth bboxw w width", "bboxheight boxheight bboxh h height"
_LAYOUTS = {
    "corners": ("xmin x1 minx left xtl", "ymin y1 miny top ytl", "xmax x2 maxx right xbr", "ymax y2 maxy bottom ybr"),
    "corners from 0": ("x0", "y0", "x1", "y1"),
    "centre": ("xcenter xcentre centerx centrex cx xc", "ycenter ycentre centery centrey cy yc", _WIDTH, _HEIGHT),
    "corner": ("bboxx xmin x left x1 x0", "bboxy ymin y top y1 y0", _WIDTH, _HEIGHT),
}
_POSITION = re.compile(r".*(box|coord|polygon|rect).*|(min|max)?[xy](min|max|\d+)?|left|top|(row|col)(min|max|\d+)")
_TITLE_ROWS = 30
_FRACTION = 1.5  # if no coordinate in a table is larger, they are fractions of the photo's size


def read(reading: Reading) -> None:
    rows = read_rows(reading.file.path)
    for index, header in enumerate(rows[:_TITLE_ROWS]):
        keys = [column_key(cell) for cell in header.cells]
        body = [row for row in rows[index + 1 :] if row.cells != header.cells]  # joined files repeat their header
        if not body and {"filename", "file"} & set(keys):
            raise Unreadable("The table has a header and no rows.", header.line)
        if "regionshapeattributes" in keys:
            return via.read_table(reading, {key: column for column, key in enumerate(keys)}, body)
        if landmark_table.read(reading, header, body):
            return None
        for layout, headings in _LAYOUTS.items():
            box = [find_column(keys, names) for names in headings]
            if None not in box:
                return _read_body(reading, body, header, keys, layout, box)
    if any(map(_is_retinanet, rows)) and is_photo_name(rows[0][0]):
        header = Row(0, ["filename", "xmin", "ymin", "xmax", "ymax", "class"])
        return _read_body(reading, rows, header, header.cells, "corners", [1, 2, 3, 4])
    if not reading.file.named and _holds_facts(rows):
        return None
    raise Unreadable(
        f"No row names the columns of a box, such as filename, class, xmin, ymin, xmax, ymax. {FOR_SHAPES}"
    )


def _holds_facts(rows: list[Row]) -> bool:
    """A table about photos, such as their group or scale, with no heading that hints at a position."""
    first = next((index for index, row in enumerate(rows[:_TITLE_ROWS]) if any(map(is_photo_name, row.cells))), None)
    if first is None:
        return (
            bool(rows)
            and find_column(list(map(column_key, rows[0].cells)), "file filename photo specimen") == 0
            and not _places(rows[0])
        )
    return first > 0 and not _places(rows[first - 1])


def _places(header: Row) -> bool:
    return any(_POSITION.fullmatch(column_key(cell)) for cell in header.cells)


def _is_retinanet(row: Row) -> bool:
    """Its rows are `photo, x0, y0, x1, y1, class`, with no header."""
    is_photo = is_photo_name(row[0])
    return (
        is_photo
        and len(row.cells) == 6
        and all(cell.lstrip("-")[:1].isdigit() for cell in row.cells[1:5])
        and row[5][:1].isalpha()
    )


def _read_body(
    reading: Reading, rows: list[Row], header: Row, keys: list[str], layout: str, box: list[int | None]
) -> None:
    others = ["" if column in box else key for column, key in enumerate(keys)]
    columns = {role: find_column(others, names) for role, names in _HEADINGS.items()}
    if columns["photo"] is None:
        raise Unreadable("No column names the photo. Head it `filename`.", header.line)
    for column in (*box, columns["photo"], columns["label"]):
        if column is not None and keys.count(keys[column]) > 1:
            raise Unreadable(f"Two columns are headed {header[column]!r}. Remove or rename one.", header.line)

    images: dict[str, RawImage] = {}
    mark = decimal_mark(row[column] for row in rows for column in box)
    if not mark:
        check_points(rows, box)
    for row in rows:
        name = row[columns["photo"]]
        if not name:
            reading.report("The row is left out. It names no photo.", row.line)
            continue
        if name not in images:
            size = _size(row[columns["photo_width"]], row[columns["photo_height"]])
            images[name] = reading.add_image(name, size=size, split=split_of([row[columns["split"]]]), line=row.line)
        with reading.attempt("The row", images[name], row.line):
            if any(row.cells[len(header.cells) :]):
                raise Unreadable("It has more cells than the header. Put quotes round values that hold a comma.")
            if any(row[column] for column in box):  # a row with no box means a background photo
                values = [number(row[column], mark) for column in box]
                images[name].annotations.append(_annotation(row, columns, _corners(layout, *values)))
            elif row[columns["label"]] or len(row.cells) < len(header.cells):
                raise Unreadable("It has no box.")

    reach = max(
        (abs(value) for image in images.values() for item in image.annotations for value in item.box), default=0
    )
    for image in images.values():
        image.relative = reach <= _FRACTION


def _size(width: str, height: str) -> tuple[float, float] | None:
    """Sizes are whole, so a separator before three digits marks thousands."""
    try:
        return declared_size(*(parse_number(cell, "." if "," in cell else ",") for cell in (width, height)))
    except Unreadable:
        return None


def _corners(layout: str, x: float, y: float, a: float, b: float) -> tuple[float, ...]:
    if layout == "centre":
        return x - a / 2, y - b / 2, x + a / 2, y + b / 2
    return (x, y, x + a, y + b) if layout == "corner" else (x, y, a, b)


def _annotation(row: Row, columns: dict[str, int | None], box: tuple[float, ...]) -> RawAnnotation:
    rings = tuple(found for values in json.loads(row[columns["polygons"]] or "[]") for found in ring(points(values)))
    if columns["label"] is not None and not row[columns["label"]]:
        raise Unreadable("It has no class.")
    scored = row[columns["score"]] not in ("", "1")  # Open Images gives its labels a confidence of 1.
    return RawAnnotation(
        row[columns["label"]] or UNNAMED, box, rings, flag(row[columns["ignore"]]), row.line, scored=scored
    )
