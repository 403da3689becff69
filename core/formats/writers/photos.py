"""Copies of photos for an export: upright, as their labels are, and with no GPS position."""

import io
import re
from typing import Any

import numpy as np
from PIL import Image

from ...base.arrays import Array
from ...data.dataset import Photo
from ...data.decoding import Decoded, decode, read_header
from ...data.images import load_photo
from ..files import split_suffix
from .regions import region_of

_SPELLINGS = {".jpeg": ".jpg", ".tiff": ".tif"}
_JPEG, _PNG, _TIFF = b"\xff\xd8\xff", b"\x89PNG", (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
# The application segments that decide a JPEG's colours. All others may hold a position.
_JPEG_COLOUR = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe\0")
_PNG_PICTURE = (b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"sBIT", b"pHYs")
# SubIFDs, XMP, GeoTIFF's two, IPTC, Photoshop, EXIF and GPS.
_TIFF_POSITION = {330, 700, 33922, 34264, 33723, 34377, 34665, 34853}
_GREY = 114  # YOLO pads photos with this, so it means "nothing here".


def photo_copy(photo: Photo, *, plain: bool, hide_ignored: bool = False) -> tuple[str, bytes]:
    """A suffix and the file. The pixels are encoded anew only if they must be.

    With `plain` it is an 8-bit JPEG or PNG. With `hide_ignored`, ignored objects are painted grey.
    """
    hiding = hide_ignored and any(item.ignore for item in photo.objects)
    as_stored = photo.pixels is None and read_header(photo.source).orientation == 1 and not hiding
    data = photo.source.read_bytes() if photo.pixels is None else b""
    suffix, content = (_stripped(data, plain) if as_stored else None) or _encoded_anew(photo, data, plain, hiding)
    own = split_suffix(photo.file_name)[1]
    return own if _SPELLINGS.get(own.lower(), own.lower()) == suffix else suffix, content


def encoded(pixels: Array | Image.Image, kind: str, **options: Any) -> bytes:
    out = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(out, kind, **options)
    return out.getvalue()


def _stripped(data: bytes, plain: bool) -> tuple[str, bytes] | None:
    if data.startswith(_JPEG):
        return ".jpg", _stripped_jpeg(data)
    if data.startswith(_PNG):
        with Image.open(io.BytesIO(data)) as image:
            unusual = image.has_transparency_data or data[24] > 8  # the header's bit depth
        return None if plain and unusual else (".png", _stripped_png(data))
    if data.startswith(_TIFF) and not plain:
        import tifffile

        with tifffile.TiffFile(io.BytesIO(data)) as file:
            if not any(tag.code in _TIFF_POSITION for page in file.pages for tag in page.aspage().tags):
                return ".tif", data
    return None


def _stripped_jpeg(data: bytes) -> bytes:
    """Without metadata, or the previews and video that phones put after the picture's end."""
    kept, at = [], 0
    while (marker := _JPEG_MARKER.search(data, at)) and marker[0] != b"\xff\xd9":
        kept.append(data[at : marker.start()])
        at = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        if marker[0] < b"\xff\xe0" or data.startswith(_JPEG_COLOUR, marker.end() + 2):
            kept.append(data[marker.start() : at])
    return b"".join([*kept, data[at : marker.start() if marker else None], b"\xff\xd9"])


def _stripped_png(data: bytes) -> bytes:
    kept, at, name = [data[:8]], 8, b""
    while at < len(data) and name != b"IEND":
        name, end = data[at + 4 : at + 8], at + 12 + int.from_bytes(data[at : at + 4])
        if name in _PNG_PICTURE:
            kept.append(data[at:end])
        at = end
    return b"".join(kept)


def _encoded_anew(photo: Photo, data: bytes, plain: bool, hiding: bool) -> tuple[str, bytes]:
    lossy = data.startswith(_JPEG) or data[4:8] == b"ftyp" or data[8:16] == b"WEBPVP8 "
    if not (plain or lossy):
        own = decode(photo.source, photo.file_name) if photo.pixels is None else Decoded(photo.pixels, (0, 0))
        if own.pixels.dtype != np.uint8 or data.startswith(_TIFF):
            return ".tif", _tiff(own, photo)
        return ".png", encoded(own.pixels, "PNG", compress_level=3)
    pixels = _without_ignored(photo) if hiding else load_photo(photo)
    if lossy:
        return ".jpg", encoded(pixels, "JPEG", quality=95, subsampling=0)
    return ".png", encoded(pixels, "PNG", compress_level=3)


def _tiff(own: Decoded, photo: Photo) -> bytes:
    """In the pixels' own depth, with the scale as ImageJ states it."""
    import tifffile

    samples = np.atleast_3d(own.pixels).shape[2]
    options: dict[str, Any] = {"planarconfig": "contig"} if samples > 1 else {}
    if samples in (2, 4) and not own.has_channels:
        options["extrasamples"] = ["unassalpha"]
    if scale := photo.calibration:
        description = f"ImageJ=1.11a\nunit={scale.unit.replace('µ', 'u')}\n".encode("ascii", "replace")
        options |= {"resolution": (scale.pixels_per_unit,) * 2, "resolutionunit": "none", "description": description}
    kind = "miniswhite" if own.inverted else "minisblack" if own.has_channels or samples < 3 else "rgb"
    out = io.BytesIO()
    tifffile.imwrite(out, own.pixels, photometric=kind, compression="zlib", metadata=None, **options)
    return out.getvalue()


def _without_ignored(photo: Photo) -> Array:
    """Ordinary objects stay whole, even where they stand in a crowd."""
    pixels, hidden = load_photo(photo), np.zeros((photo.height, photo.width), bool)
    for item in sorted(photo.objects, key=lambda item: not item.ignore):
        window, inside = region_of(item, photo)
        hidden[window][inside] = item.ignore
    pixels[hidden] = _GREY
    return pixels
