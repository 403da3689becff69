"""A photo's objects drawn over it, as PNG or SVG."""

import base64
from collections.abc import Mapping

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from ..base.arrays import Array
from ..base.text import xml_text
from ..data.dataset import Annotation, Photo
from ..data.found import Found
from ..data.images import load_photo
from ..geometry.polylines import closed_up
from .writers.photos import encoded
from .writers.regions import box_ring

_SVG_SIDE = 2048
_SUBPIXEL_BITS = 4
_CROWD = 50  # With more objects than this, captions and the boxes around outlines would hide the photo.
_HALO = (20, 20, 30)


def overlay_png(photo: Photo, colours: Mapping[str, str]) -> bytes:
    """At the photo's own size, upright."""
    pixels, stroke, crowded = load_photo(photo), _stroke(photo), len(photo.objects) > _CROWD

    def draw(lines: list[Array], ink: tuple[int, ...], width: float) -> None:
        # OpenCV takes whole numbers, with pixel centres at multiples of 2 ** _SUBPIXEL_BITS.
        fixed = [((line - 0.5) * 2**_SUBPIXEL_BITS).clip(-1e7, 1e7).round().astype(np.int32) for line in lines]
        cv2.polylines(pixels, fixed, False, ink, max(round(width), 1), cv2.LINE_AA, _SUBPIXEL_BITS)

    for item in photo.objects:
        colour, curves = ImageColor.getrgb(colours[item.label]), _curves(item)
        if not (crowded and curves):
            draw([closed_up(box_ring(item))], colour, stroke * (0.5 if curves else 1))
        for lines, width in (
            (curves, stroke),
            ([np.stack([point, point]) for point in _landmarks(item)], (4 if crowded else 2.5) * stroke),
        ):
            if not crowded:
                draw(lines, _HALO, width + 0.8 * stroke)
            draw(lines, colour, width)
    image = Image.fromarray(pixels)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(6 * stroke)
    for item in () if crowded else photo.objects:
        caption = _caption(item)
        width, height = pen.textlength(caption, font) + 3 * stroke, 8 * stroke
        x, y = max(min(item.box[0], photo.width - width), 0), max(item.box[1] - height, 0)
        pen.rectangle((x, y, x + width, y + height), colours[item.label])
        pen.text((x + 1.5 * stroke, y + 0.4 * stroke), caption, "black", font)
    return encoded(image, "PNG", compress_level=2)


def overlay_svg(photo: Photo, colours: Mapping[str, str], *, with_photo: bool) -> str:
    """One group an object, in the photo's pixels. In a crowd the caption is the group's title."""
    stroke, size, crowded = (
        _stroke(photo),
        f'width="{photo.width}" height="{photo.height}"',
        len(photo.objects) > _CROWD,
    )
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    lines = [f'<svg {namespaces} {size} viewBox="0 0 {photo.width} {photo.height}">']
    lines.append(f"<title>{xml_text(photo.file_name)}</title>")
    if with_photo:
        jpeg = base64.b64encode(encoded(load_photo(photo, _SVG_SIDE), "JPEG", quality=90)).decode()
        lines.append(f'<image {size} preserveAspectRatio="none" xlink:href="data:image/jpeg;base64,{jpeg}"/>')
    for item in photo.objects:
        (x0, y0, x1, y1), colour, curves = item.box, colours[item.label], _curves(item)
        lines.append(f'<g fill="none" stroke="{colour}" stroke-width="{stroke:g}" stroke-linejoin="round">')
        if not (crowded and curves):
            box = f'x="{x0:.2f}" y="{y0:.2f}" width="{x1 - x0:.2f}" height="{y1 - y0:.2f}"'
            lines.append(f'<rect {box} stroke-width="{stroke / 2:g}"/>')
        lines += [f'<polyline points="{" ".join(f"{x:.2f},{y:.2f}" for x, y in c.tolist())}"/>' for c in curves]
        lines += [f'<circle cx="{x:.2f}" cy="{y:.2f}" r="{stroke:g}" fill="{colour}"/>' for x, y in _landmarks(item)]
        font = f'font-family="sans-serif" font-size="{6 * stroke:g}" fill="{colour}" stroke="none"'
        place, caption = f'x="{x0:.2f}" y="{max(y0 - stroke, 6 * stroke):.2f}"', xml_text(_caption(item))
        lines += [f"<title>{caption}</title>" if crowded else f"<text {place} {font}>{caption}</text>", "</g>"]
    return "\n".join([*lines, "</svg>\n"])


def _curves(item: Annotation) -> list[Array]:
    return list(item.curves) if isinstance(item, Found) else [closed_up(ring) for ring in item.polygons]


def _landmarks(item: Annotation) -> Array:
    return np.empty((0, 2)) if item.landmarks is None else item.landmarks[np.isfinite(item.landmarks).all(axis=1)]


def _caption(item: Annotation) -> str:
    label = " ".join(item.label.split())[:60]
    return f"{label} {item.score:.2f}" if isinstance(item, Found) else label


def _stroke(photo: Photo) -> float:
    """In step with the photo, but in a crowd thin enough to leave its small objects visible."""
    stroke = max(round(max(photo.width, photo.height) / 300, 1), 2)
    if len(photo.objects) <= _CROWD:
        return stroke
    side = np.median([min(x1 - x0, y1 - y0) for x0, y0, x1, y1 in (item.box for item in photo.objects)])
    return float(np.clip(round(side / 20, 1), 1, stroke))
