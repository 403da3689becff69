"""Photo files decoded to upright 8-bit RGB."""

import math
import os
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageFile, ImageOps

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from .dataset import Photo
from .limits import MAX_PIXELS

# Pillow opens many more, some by running other programs.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF")
_DEEP_COLOUR = re.compile("RGB.?;16|'RGB', 65535")  # as the decoders of PNG, TIFF and PPM are told of it
_ORIENTATION = 0x0112
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError, LookupError, struct.error, cv2.error)

# We hold photos to our own limit, and odd metadata is no concern of the user's.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")


class BadPhoto(ShapewrightError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"{name}: {cause}")
        self.cause = cause


@dataclass(frozen=True)
class Header:
    width: int  # upright
    height: int
    orientation: int = 1  # the EXIF code of the turn from stored to upright pixels


def read_header(path: Path) -> Header:
    """The size of a photo that is whole, found without decoding wherever its format allows."""
    with _opened(path, path.name) as image:
        # PNG would decode itself to look for late metadata.
        exif = Image.Image.getexif(image)
        orientation = exif.get(_ORIENTATION, 1)
        orientation = int(orientation) if orientation in range(1, 9) else 1
        width, height = image.size
        if orientation > 4 and image.format != "TIFF":  # a TIFF gives its upright size
            width, height = height, width
        _check_whole(image, path)
    return Header(width, height, orientation)


def load_photo(photo: Photo, max_side: int | None = None) -> Array:
    """The (height, width, 3) pixels, shrunk to `max_side` if larger."""
    with _opened(photo.source, photo.file_name) as image:
        size = _fitted(*image.size, max_side)
        image.draft("RGB", size)  # a JPEG then decodes at a half, a quarter or an eighth of its size
        stored = image.size
        pixels = _flattened(_decoded(image, photo.source))
    return _resized(pixels, size if pixels.shape[1::-1] == stored else size[::-1])


def load_crop(photo: Photo, box: tuple[float, float, float, float], max_side: int) -> Array:
    """The pixels in a box that lies within the photo, decoded no larger than `max_side` needs."""
    x0, y0, x1, y1 = box
    pixels = load_photo(photo, math.ceil(max(photo.width, photo.height) * max_side / max(x1 - x0, y1 - y0)))
    scale = pixels.shape[1] / photo.width
    left, top = min(int(x0 * scale), pixels.shape[1] - 1), min(int(y0 * scale), pixels.shape[0] - 1)
    return pixels[top : math.ceil(y1 * scale), left : math.ceil(x1 * scale)]


def read_pixels(path: Path) -> Array:
    """Upright RGB, or RGBA where the file has transparency."""
    with _opened(path, path.name) as image:
        return _decoded(image, path)


def shrink(pixels: Array, max_side: int) -> Array:
    return _resized(pixels, _fitted(pixels.shape[1], pixels.shape[0], max_side))


def _fitted(width: int, height: int, max_side: int | None) -> tuple[int, int]:
    scale = min(max_side / max(width, height), 1) if max_side else 1
    return max(round(width * scale), 1), max(round(height * scale), 1)


def _resized(pixels: Array, size: tuple[int, int]) -> Array:
    return pixels if pixels.shape[1::-1] == size else cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


@contextmanager
def _opened(path: Path, name: str) -> Iterator[ImageFile.ImageFile]:
    too_large = f"The photo is over the limit of {MAX_PIXELS // 10**6} megapixels. Save a smaller copy."
    try:
        with path.open("rb") as file:
            formats = _with_heif() if file.read(8)[4:] == b"ftyp" else _FORMATS
            image = Image.open(file, formats=formats)
            if image.width * image.height > MAX_PIXELS:
                raise BadPhoto(name, too_large)
            yield image
    except Image.DecompressionBombError as error:
        raise BadPhoto(name, too_large) from error
    except Image.UnidentifiedImageError as error:
        raise BadPhoto(name, "The file is empty, damaged or not a kind of photo that is read.") from error
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise BadPhoto(name, f"The photo cannot be read: {error.strerror}.") from error
    except _DAMAGE as error:
        raise BadPhoto(name, "The photo is truncated or damaged. Copy it again from its source.") from error


@cache
def _with_heif() -> tuple[str, ...]:
    import pi_heif

    pi_heif.register_heif_opener()
    return "AVIF", "HEIF"


def _check_whole(image: ImageFile.ImageFile, path: Path) -> None:
    """Raises as decoding would if the file was cut short."""
    assert image.fp is not None
    if image.format in ("JPEG", "MPO"):
        image.fp.seek(-2, os.SEEK_END)
        if image.fp.read() != b"\xff\xd9":  # cut short, or a phone's video follows the photo
            image.draft("L", (1, 1))
            image.load()
    elif image.format == "PNG":
        image.verify()
    elif image.format == "TIFF":
        tags = image.getexif()
        starts, lengths = (tags[273], tags[279]) if 273 in tags else (tags[324], tags[325])  # strips, or tiles
        if np.add(starts, lengths).max() > path.stat().st_size:
            raise EOFError
    elif image.format != "WEBP":  # whose container is checked on opening
        image.load()


def _decoded(image: ImageFile.ImageFile, path: Path) -> Array:
    deep = None
    if image.mode in ("RGB", "RGBA") and image.tile and _DEEP_COLOUR.search(str(image.tile[0].args)):
        # Pillow keeps only the high byte of deep colour, which leaves 12-bit data nearly black.
        deep = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR_RGB)
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        return cv2.cvtColor(_eight_bit(np.asarray(image)), cv2.COLOR_GRAY2RGB)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    pixels = np.array(image if image.mode == mode else image.convert(mode))
    if deep is not None:
        pixels[..., :3] = _eight_bit(deep)
    return pixels


def _eight_bit(deep: Array) -> Array:
    """Scaled by the bits that are in use, so that 12 bits in 16 look like 8 bits in 8."""
    values = np.nan_to_num(deep.astype(np.float32), copy=False, posinf=0, neginf=0)
    values -= min(values.min(), 0)
    top = float(values.max())
    full = 1 if deep.dtype.kind == "f" and top <= 1 else 2 ** max(int(top).bit_length(), 8) - 1
    return cv2.convertScaleAbs(values, alpha=255 / full)


def _flattened(pixels: Array) -> Array:
    """Transparency shown as white, or as black behind a white drawing."""
    if pixels.shape[2] == 3:
        return pixels
    image = Image.fromarray(pixels)
    light = min(cv2.mean(pixels, np.ascontiguousarray(pixels[..., 3]))[:3]) > 215
    backdrop = Image.new("RGB", image.size, "black" if light else "white")
    backdrop.paste(image, mask=image)
    return np.array(backdrop)
