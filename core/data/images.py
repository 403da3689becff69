"""Photos and arrays as upright 8-bit RGB, or in their own depth."""

import math
import os
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from .dataset import Annotation, Photo
from .decoding import BadPhoto, Decoded, Header, decode, fitted_size, from_pillow, read_header
from .depth import eight_bit
from .limits import MAX_PIXELS

__all__ = [
    "BadPhoto", "Header", "ImageLike", "as_rgb", "load_crop", "load_original", "load_photo", "photo_from",
    "read_header", "read_pixels", "shrink",
]  # fmt: skip

ImageLike = str | os.PathLike[str] | Image.Image | Array | Photo
# Channels are shown as ImageJ's composites show them: red, green, blue, grey, cyan, magenta, yellow.
_CHANNEL_COLOURS = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 1, 1], [1, 0, 1], [1, 1, 0]], np.uint8)


def as_rgb(image: ImageLike) -> Array:
    """Any image as upright (height, width, 3) uint8.

    Args:
        image: A path, a PIL image, a `Photo`, or a grey, RGB or RGBA array of any number type, channels last.
    """
    if isinstance(image, str | os.PathLike):
        return _flattened(read_pixels(Path(image)))
    return load_photo(image) if isinstance(image, Photo) else _flattened(_shown(_held(image)))


def photo_from(image: ImageLike, objects: Iterable[Annotation] | None = None, name: str | None = None) -> Photo:
    """A `Photo` of a file, or one that holds a copy of an array or a PIL image in memory.

    Args:
        image: As for `as_rgb`.
        objects: What is marked on it. None makes it unlabelled, and an empty list a background photo.
        name: Its `file_name`. Give each photo of a data set its own.
    """
    marked, labelled = tuple(objects or ()), objects is not None
    if isinstance(image, Photo):
        source, own, pixels = image.source, image.file_name, image.pixels
        header = Header(image.width, image.height, calibration=image.calibration)
    elif isinstance(image, str | os.PathLike):
        source, pixels = Path(image), None
        own, header = source.name, read_header(source)
    else:
        held = _held(image)
        source, own, pixels, header = Path(), "image", held.pixels.copy(), Header(*held.size)
    size = header.width, header.height
    return Photo(name or own, source, *size, marked, labelled, calibration=header.calibration, pixels=pixels)


def load_photo(photo: Photo, max_side: int | None = None) -> Array:
    """A photo's upright (height, width, 3) uint8 pixels.

    Args:
        photo: One of `Dataset.photos`.
        max_side: If the photo's longer side has more pixels than this, it is shrunk to it.
    """
    decoded = _decoded(photo, max_side)
    return _resized(_flattened(_shown(decoded)), fitted_size(*decoded.size, max_side))


def load_original(photo: Photo) -> Array:
    """Upright pixels with the file's own values and type: (height, width) if grey, else (height, width, channels).

    Alpha is left out. The photo's scale is `photo.calibration`.
    """
    decoded = _decoded(photo)
    pixels = decoded.pixels
    if pixels.ndim == 2 or decoded.has_channels:
        return pixels
    return pixels[..., 0] if pixels.shape[2] == 2 else pixels[..., :3]


def load_crop(photo: Photo, box: tuple[float, float, float, float], max_side: int) -> Array:
    """The pixels in a box that lies within the photo, decoded no larger than `max_side` needs."""
    x0, y0, x1, y1 = box
    pixels = load_photo(photo, math.ceil(max(photo.width, photo.height) * max_side / max(x1 - x0, y1 - y0)))
    scale = pixels.shape[1] / photo.width
    left, top = min(int(x0 * scale), pixels.shape[1] - 1), min(int(y0 * scale), pixels.shape[0] - 1)
    return pixels[top : math.ceil(y1 * scale), left : math.ceil(x1 * scale)]


def read_pixels(path: Path) -> Array:
    """Upright uint8 RGB, or RGBA where the file has transparency."""
    return _shown(decode(path, path.name))


def shrink(pixels: Array, max_side: int) -> Array:
    return _resized(pixels, fitted_size(pixels.shape[1], pixels.shape[0], max_side))


def _decoded(photo: Photo, max_side: int | None = None) -> Decoded:
    return decode(photo.source, photo.file_name, max_side) if photo.pixels is None else _held(photo.pixels.copy())


def _held(image: Image.Image | Array) -> Decoded:
    if isinstance(image, Image.Image):
        return from_pillow(image)
    pixels = np.asarray(image)
    pixels = pixels[..., 0] if pixels.shape[2:] == (1,) else pixels
    shaped = pixels.ndim == 2 or pixels.shape[2:] in ((2,), (3,), (4,))
    if not (shaped and pixels.size and pixels.dtype.kind in "buif"):
        raise ShapewrightError(
            "An image must be an array of numbers shaped (height, width), (height, width, 3) or (height, width, 4), "
            f"not {pixels.dtype} shaped {pixels.shape}."
        )
    if pixels.shape[0] * pixels.shape[1] > MAX_PIXELS:
        raise ShapewrightError(f"The image is over the limit of {MAX_PIXELS // 10**6} megapixels.")
    return Decoded(pixels, pixels.shape[1::-1])


def _shown(decoded: Decoded) -> Array:
    """As uint8 RGB or RGBA."""
    pixels = np.atleast_3d(decoded.pixels)
    count = pixels.shape[2]
    if decoded.has_channels:
        shown: Array = np.zeros((*pixels.shape[:2], 3), np.uint8)
        for channel, colour in zip(np.moveaxis(pixels, 2, 0), _CHANNEL_COLOURS, strict=False):
            np.maximum(shown, eight_bit(channel)[..., None] * colour, out=shown)
        return shown
    shown = eight_bit(pixels[..., :3]) if count > 2 else cv2.cvtColor(eight_bit(pixels[..., 0]), cv2.COLOR_GRAY2RGB)
    shown = 255 - shown if decoded.inverted else shown
    if count in (1, 3):
        return np.ascontiguousarray(shown)
    alpha = pixels[..., -1]
    if alpha.dtype != np.uint8:
        alpha = cv2.convertScaleAbs(alpha.astype(np.float32), alpha=255 / (float(alpha.max()) or 1))
    return np.dstack([shown, alpha])


def _resized(pixels: Array, size: tuple[int, int]) -> Array:
    return pixels if pixels.shape[1::-1] == size else cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def _flattened(pixels: Array) -> Array:
    """Transparency shown as white, or as black behind a white drawing."""
    if pixels.shape[2] == 3:
        return pixels
    image = Image.fromarray(pixels)
    light = min(cv2.mean(pixels, np.ascontiguousarray(pixels[..., 3]))[:3]) > 215
    backdrop = Image.new("RGB", image.size, "black" if light else "white")
    backdrop.paste(image, mask=image)
    return np.array(backdrop)
