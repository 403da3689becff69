"""Label images: object n of a photo, counted from 1, has the pixel value n."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from PIL import ImageColor

from ...base.arrays import Array
from ...data.colours import SERIES
from ...data.dataset import Photo
from ...data.found import Found
from ..tables import csv_text
from .photos import encoded
from .regions import region_of

_COLUMNS = ("mask", "file_name", "value", "label", "score", "filled", "ignore", "pixels", "covered")


def label_image(photo: Photo) -> tuple[Array, list[int]]:
    """The (height, width) values, and each object's whole area in pixels. Smaller objects lie on top."""
    count = len(photo.objects)
    canvas = np.zeros((photo.height, photo.width), np.min_scalar_type(count) if count < 2**16 else np.int32)
    regions = [region_of(item, photo) for item in photo.objects]
    areas = [int(inside.sum()) for _, inside in regions]
    for index in sorted(range(count), key=lambda index: (not photo.objects[index].ignore, -areas[index])):
        window, inside = regions[index]
        canvas[window][inside] = index + 1
    return canvas, areas


def coloured(photo: Photo) -> bytes:
    """A PNG of the label image that people can see, as low values are nearly black."""
    colours = np.array([(0, 0, 0), *map(ImageColor.getrgb, SERIES)], np.uint8)
    values = label_image(photo)[0]
    return encoded(colours[np.where(values, (values - 1) % len(SERIES) + 1, 0)], "PNG", compress_level=1)


def files(named: Iterable[tuple[Photo, str]]) -> Iterator[tuple[str, str | bytes]]:
    """Plain grey, since scikit-image and OpenCV would read a palette's colours in place of the values."""
    rows: list[Sequence[object]] = [_COLUMNS]
    for photo, stem in named:
        canvas, areas = label_image(photo)
        name, kind = (f"masks/{stem}.png", "PNG") if canvas.itemsize < 4 else (f"masks/{stem}.tif", "TIFF")
        yield name, encoded(canvas, kind)
        shown = np.bincount(canvas[canvas > 0], minlength=len(areas) + 1).tolist()
        for value, (item, area) in enumerate(zip(photo.objects, areas, strict=True), 1):
            score, filled = item.score if isinstance(item, Found) else "", "outline" if item.polygons else "box"
            counts = shown[value], area - shown[value]
            rows.append([name, photo.file_name, value, item.label, score, filled, int(item.ignore), *counts])
    yield "masks.csv", csv_text(rows)
