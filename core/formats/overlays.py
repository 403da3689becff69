"""A photo's objects as pictures: drawn over it as PNG or SVG, or filled in as a mask."""

import base64
import io
from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from ..base.arrays import Array
from ..data.colours import SERIES
from ..data.dataset import Annotation, Photo
from ..data.found import Found
from ..data.images import load_photo
from ..geometry.boxes import areas
from ..geometry.polylines import closed_up
from .labels.masks import SUBPIXEL_BITS, fixed_point, paint
from .labels.records import box_corners
from .labels.voc import xml_text

_SVG_SIDE = 2048


def overlay_png(photo: Photo, colours: Mapping[str, str]) -> bytes:
    """At the photo's own size, upright."""
    pixels, stroke = load_photo(photo), _stroke(photo)
    for item in photo.objects:
        colour, box = ImageColor.getrgb(colours[item.label]), [closed_up(box_corners(item.box))]
        curves = _curves(item)
        for lines, ink, width in (
            (box, colour, stroke * (0.5 if curves else 1)),
            (curves, (20, 20, 30), stroke * 1.8),
            (curves, colour, stroke),
        ):
            cv2.polylines(pixels, fixed_point(lines), False, ink, max(round(width), 1), cv2.LINE_AA, SUBPIXEL_BITS)
    image = Image.fromarray(pixels)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(6 * stroke)
    for item in photo.objects:
        caption = _caption(item)
        width, height = pen.textlength(caption, font) + 3 * stroke, 8 * stroke
        x, y = max(min(item.box[0], photo.width - width), 0), max(item.box[1] - height, 0)
        pen.rectangle((x, y, x + width, y + height), colours[item.label])
        pen.text((x + 1.5 * stroke, y + 0.4 * stroke), caption, "black", font)
    return _encoded(image, "PNG", compress_level=2)


def overlay_svg(photo: Photo, colours: Mapping[str, str], *, with_photo: bool) -> str:
    """One group an object, in the photo's pixels."""
    stroke, size = _stroke(photo), f'width="{photo.width}" height="{photo.height}"'
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    lines = [f'<svg {namespaces} {size} viewBox="0 0 {photo.width} {photo.height}">']
    lines.append(f"<title>{xml_text(photo.file_name)}</title>")
    if with_photo:
        jpeg = base64.b64encode(_encoded(Image.fromarray(load_photo(photo, _SVG_SIDE)), "JPEG", quality=90)).decode()
        lines.append(f'<image {size} preserveAspectRatio="none" xlink:href="data:image/jpeg;base64,{jpeg}"/>')
    for item in photo.objects:
        (x0, y0, x1, y1), colour = item.box, colours[item.label]
        lines.append(f'<g fill="none" stroke="{colour}" stroke-width="{stroke:g}" stroke-linejoin="round">')
        box = f'x="{x0:.2f}" y="{y0:.2f}" width="{x1 - x0:.2f}" height="{y1 - y0:.2f}"'
        lines.append(f'<rect {box} stroke-width="{stroke / 2:g}"/>')
        lines += [f'<polyline points="{" ".join(f"{x:.2f},{y:.2f}" for x, y in curve)}"/>' for curve in _curves(item)]
        font = f'font-family="sans-serif" font-size="{6 * stroke:g}" fill="{colour}" stroke="none"'
        lines.append(
            f'<text x="{x0:.2f}" y="{max(y0 - stroke, 6 * stroke):.2f}" {font}>{xml_text(_caption(item))}</text>'
        )
        lines.append("</g>")
    return "\n".join([*lines, "</svg>\n"])


def mask_png(photo: Photo) -> bytes:
    """Object n, counted from 1, has the pixel value n. One without an outline fills its box; small ones lie on top."""
    many = len(photo.objects) > 255
    canvas = np.zeros((photo.height, photo.width), np.uint16 if many else np.uint8)
    for index in np.argsort(-areas(np.array([item.box for item in photo.objects]).reshape(-1, 4)), kind="stable"):
        item = photo.objects[index]
        if item.polygons:
            paint(canvas, item.polygons, int(index) + 1)
        else:
            x0, y0, x1, y1 = (max(round(value), 0) for value in item.box)
            canvas[y0:y1, x0:x1] = index + 1
    image = Image.fromarray(canvas)
    if not many:  # a palette leaves the values as they are and lets people see them
        image.putpalette(bytes(3) + b"".join(bytes.fromhex(SERIES[n % len(SERIES)][1:]) for n in range(255)))
    return _encoded(image, "PNG")


def _curves(item: Annotation) -> list[Array]:
    return list(item.curves) if isinstance(item, Found) else [closed_up(ring) for ring in item.polygons]


def _caption(item: Annotation) -> str:
    label = " ".join(item.label.split())[:60]
    return f"{label} {item.score:.2f}" if isinstance(item, Found) else label


def _stroke(photo: Photo) -> float:
    return max(round(max(photo.width, photo.height) / 300, 1), 2)


def _encoded(image: Image.Image, kind: str, **options: Any) -> bytes:
    out = io.BytesIO()
    image.save(out, kind, **options)
    return out.getvalue()
