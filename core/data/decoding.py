"""Photo files opened, checked and decoded to upright pixels in their own depth."""

import os
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from PIL import Image, ImageFile

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from .dataset import Calibration
from .limits import MAX_PIXELS

if TYPE_CHECKING:
    from .tiff import Tiff

# Pillow opens many more, some by running other programs.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF")
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_DEEP_COLOUR = re.compile(r"(RGB.?|LA);16|'RGB', (\d{4,}|511)")  # how Pillow describes it to its PNG and PPM decoders
_PNG_METADATA = re.compile(rb"eXIf|Raw profile type exif|XML:com\.adobe\.xmp")
_ORIENTATION = 0x0112
_DAMAGE = (
    OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError, LookupError, ArithmeticError, struct.error,
    cv2.error,
)  # fmt: skip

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
    calibration: Calibration | None = None
    has_more: bool = False  # It is a stack or an animation, of which only the first picture is read.


@dataclass(frozen=True, eq=False)
class Decoded:
    pixels: Array  # upright: grey (h, w), or (h, w, n) of grey and alpha, RGB, RGBA or channels
    size: tuple[int, int]  # the upright width and height in the file; a JPEG may have been decoded smaller
    has_channels: bool = False  # The last axis holds stains or bands, and no alpha.
    inverted: bool = False  # Zero is white.


def read_header(path: Path) -> Header:
    """The size of a photo that is whole, found without decoding wherever its format allows."""
    with _opened(path, path.name) as image:
        if not isinstance(image, Image.Image):
            image.check_whole()
            turn = _turn(image.orientation)
            return Header(*_upright_size(image.size, turn), turn, image.calibration(), image.planes > 1)
        # PNG may keep its metadata after the pixels, and Pillow decodes them all to look there.
        late = image.format == "PNG" and _PNG_METADATA.search(path.read_bytes())
        turn = _turn((image.getexif() if late else Image.Image.getexif(image)).get(_ORIENTATION))
        size = _upright_size(image.size, turn)
        # A phone's JPEG or HEIC may hold further pictures, but they are previews or depth maps.
        animated = image.format in ("GIF", "PNG", "WEBP") and getattr(image, "is_animated", False)
        _check_whole(image)
    return Header(*size, turn, has_more=animated)


def decode(path: Path, name: str, max_side: int | None = None, *, indices: bool = False) -> Decoded:
    """A file's pixels. A JPEG is decoded no larger than `max_side` needs. With `indices`, a palette is not applied."""
    with _opened(path, name) as image:
        if not isinstance(image, Image.Image):
            if image.suits_pillow and not (indices and image.is_palette):
                with Image.open(path, formats=["TIFF"]) as plain:
                    return from_pillow(plain)
            pixels = _upright(image.pixels(), image.orientation)
            return Decoded(pixels, pixels.shape[1::-1], image.has_channels, image.inverted)
        size = image.size
        if image.tile and _DEEP_COLOUR.search(str(image.tile[0].args)):
            # Pillow keeps only the high byte of deep colour, which leaves 12-bit data nearly black.
            deep = np.asarray(cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED))
            pixels = _upright(deep[..., [2, 1, 0, 3][: deep.shape[2]]], image.getexif().get(_ORIENTATION))
            return Decoded(pixels, pixels.shape[1::-1])
        image.draft("RGB", fitted_size(*size, max_side))
        pixels = from_pillow(image, indices=indices).pixels
        return Decoded(pixels, _upright_size(size, image.getexif().get(_ORIENTATION)))


def from_pillow(image: Image.Image, *, indices: bool = False) -> Decoded:
    image.load()  # A TIFF turns itself upright here, and drops its orientation.
    turn = image.getexif().get(_ORIENTATION)
    if not (image.mode.startswith(("I", "F")) or (indices and image.mode == "P")):
        mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
        image = image if image.mode == mode else image.convert(mode)
    pixels = _upright(np.array(image), turn)
    return Decoded(pixels, pixels.shape[1::-1])


def fitted_size(width: int, height: int, max_side: int | None) -> tuple[int, int]:
    scale = min(max_side / max(width, height), 1) if max_side else 1
    return max(round(width * scale), 1), max(round(height * scale), 1)


def _turn(orientation: object) -> int:
    return next((code for code in range(1, 9) if code == orientation), 1)


def _upright_size(size: tuple[int, int], orientation: object) -> tuple[int, int]:
    return size[::-1] if _turn(orientation) > 4 else size


def _upright(stored: Array, orientation: object) -> Array:
    turn = _turn(orientation)
    pixels = stored.swapaxes(0, 1) if turn > 4 else stored
    pixels = pixels[:: -1 if turn in (3, 4, 7, 8) else 1, :: -1 if turn in (2, 3, 6, 7) else 1]
    return np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("="))


@contextmanager
def _opened(path: Path, name: str) -> Iterator[ImageFile.ImageFile | Tiff]:
    too_large = f"The photo is over the limit of {MAX_PIXELS // 10**6} megapixels. Save a smaller copy."
    try:
        with path.open("rb") as file:
            start = file.read(8)
            file.seek(0)
            image: ImageFile.ImageFile | Tiff
            if start[:4] in _TIFF_STARTS:
                from . import tiff

                image = tiff.Tiff(file)
                layers = max(image.samples / 4, 1)
            else:
                image, layers = Image.open(file, formats=_with_heif() if start[4:] == b"ftyp" else _FORMATS), 1
            if image.size[0] * image.size[1] * layers > MAX_PIXELS:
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
    """pillow-heif gets the decoder's fixes, but its wheels are GPL, so it is used only if the user installed it."""
    import_module("pillow_heif" if find_spec("pillow_heif") else "pi_heif").register_heif_opener()
    return "AVIF", "HEIF"


def _check_whole(image: ImageFile.ImageFile) -> None:
    """Raises as decoding would if the file was cut short."""
    if image.fp is None:  # It has been decoded already.
        return
    if image.format in ("JPEG", "MPO"):
        image.fp.seek(-2, os.SEEK_END)
        if image.fp.read() != b"\xff\xd9":  # The file is cut short, or a phone's video follows the photo.
            image.draft("L", (1, 1))
            image.load()
    elif image.format == "PNG":
        image.verify()
    elif image.format != "WEBP":  # Its container is checked on opening.
        image.load()
