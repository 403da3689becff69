"""Pascal VOC XML. It counts pixels from 1, and a box includes its last pixel."""

from ...base.text import xml_text
from ...data.dataset import Photo
from ...data.found import Found
from ..locate import name_parts
from .regions import one_ring


def write(photo: Photo) -> str:
    size = _tag("width", photo.width) + _tag("height", photo.height) + _tag("depth", 3)
    lines = [_tag("filename", xml_text((name_parts(photo.file_name) or [""])[-1])), _tag("size", size)]
    for item in photo.objects:
        x0, y0, x1, y1 = item.box
        corners = {"xmin": x0 + 1, "ymin": y0 + 1, "xmax": max(x1, x0 + 1), "ymax": max(y1, y0 + 1)}
        box = "".join(_tag(name, _figure(value)) for name, value in corners.items())
        parts = [_tag("name", xml_text(item.label)), _tag("pose", "Unspecified"), _tag("truncated", 0)]
        parts += [_tag("difficult", int(item.ignore)), _tag("bndbox", box)]
        parts += [_tag("score", item.score)] if isinstance(item, Found) else []
        if item.polygons:
            points = enumerate((one_ring(item.polygons) + 1).tolist(), 1)
            vertices = (_tag(f"x{n}", _figure(x)) + _tag(f"y{n}", _figure(y)) for n, (x, y) in points)
            parts.append(_tag("polygon", "".join(vertices)))
        lines += ["<object>", *(f"  {part}" for part in parts), "</object>"]
    return "<annotation>\n" + "".join(f"  {line}\n" for line in lines) + "</annotation>\n"


def _tag(name: str, content: object) -> str:
    return f"<{name}>{content}</{name}>"


def _figure(value: float) -> str:
    """Whole numbers stay whole, since many VOC readers take nothing else."""
    return f"{value:.2f}".rstrip("0").rstrip(".")
