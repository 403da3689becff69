"""TIFF files as microscopes and scanners write them: any depth, planar, several channels, calibrated."""

import logging
import math
import re
from typing import Any, BinaryIO

import numpy as np
import tifffile
from defusedxml import ElementTree

from ..base.arrays import Array
from .dataset import Calibration

_KIND = tifffile.PHOTOMETRIC
_SCREEN_DPI = (1, 72, 96)  # Programs write these when they know no scale.
_MICRONS = re.compile(r"um|microns?|microm\w+|(\\u00b5|μ)m", re.I)

logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # Damage is reported by our own messages.


class Tiff:
    """The first picture of a TIFF file, with all its channels."""

    def __init__(self, file: BinaryIO) -> None:
        # Metadata may name further files. They are never opened, since an upload must reach nothing outside itself.
        self._file: Any = tifffile.TiffFile(file, _multifile=False, is_mmstack=False, is_ndtiff=False)
        self._series: Any = self._file.series[0]
        self._page = page = self._series.keyframe
        self.size: tuple[int, int] = page.imagewidth, page.imagelength  # as stored
        self.orientation = page.tags.valueof("Orientation", 1)
        # The axes along which the file's pages are stacked, such as time, depth and channel.
        stacked = len(self._series.shape) - len(page.shape)
        self._stack = dict(zip(self._series.axes[:stacked], self._series.shape[:stacked], strict=True))
        self._channels = self._stack.get("C", 1) if page.samplesperpixel == 1 else 1
        self.planes = max(math.prod(self._stack.values()) // self._channels, 1)
        alpha = any(page.extrasamples)
        self.samples = self._channels * page.samplesperpixel
        # Stains or bands, each with a brightness of its own, as opposed to the colours of one photo.
        self.has_channels = self.samples > 1 and page.photometric != _KIND.RGB and not alpha
        self.inverted = page.photometric == _KIND.MINISWHITE
        self.is_palette = page.photometric == _KIND.PALETTE
        plain = page.photometric in (_KIND.MINISBLACK, _KIND.MINISWHITE, _KIND.RGB)
        # Pillow knows the colour spaces of print and of JPEG, and palettes, but only at 8 bits.
        self.suits_pillow = page.bitspersample <= 8 and self._channels == 1 and (not plain or page.bitspersample < 8)
        self.has_channels &= page.photometric != _KIND.SEPARATED and not self.suits_pillow

    def check_whole(self) -> None:
        if np.add(self._page.dataoffsets, self._page.databytecounts).max() > self._file.filehandle.size:
            raise EOFError

    def pixels(self) -> Array:
        """(h, w) or (h, w, samples), as stored."""
        if self._channels > 1:
            axes, counts = list(self._stack), list(self._stack.values())
            step = math.prod(counts[axes.index("C") + 1 :])
            return np.dstack([self._series[channel * step].asarray() for channel in range(self._channels)])
        page = self._page
        planes = page.asarray(squeeze=False)[:, 0]  # separate samples, rows, columns, interleaved samples
        values = np.moveaxis(planes, 0, -1).reshape(*planes.shape[1:3], -1)
        if page.photometric == _KIND.SEPARATED:
            light = 1 - values / np.iinfo(values.dtype).max
            return (light[..., :3] * light[..., 3:4]).astype(np.float32)
        if page.photometric == _KIND.RGB:
            return values[..., : 4 if any(page.extrasamples) else 3]
        return values[..., 0] if values.shape[2] == 1 else values

    def calibration(self) -> Calibration | None:
        """None unless the file states a real scale that is the same across and down."""
        try:
            across, down, unit = self._ome_scale() or self._tag_scale()
        except ValueError, TypeError, ZeroDivisionError, SyntaxError:
            return None
        if unit in ("", "pixel", "pixels") or not (0 < across < math.inf and math.isclose(across, down, rel_tol=0.01)):
            return None
        return Calibration(across, "µm" if _MICRONS.fullmatch(unit) else unit)

    def _ome_scale(self) -> tuple[float, float, str] | None:
        pixels = ElementTree.fromstring(self._file.ome_metadata).find(".//{*}Pixels") if self._file.is_ome else None
        if pixels is None or not (across := pixels.get("PhysicalSizeX")):
            return None
        return 1 / float(across), 1 / float(pixels.get("PhysicalSizeY", across)), pixels.get("PhysicalSizeXUnit", "µm")

    def _tag_scale(self) -> tuple[float, float, str]:
        tags = self._page.tags
        across, down = (top / bottom for top, bottom in map(tags.valueof, ("XResolution", "YResolution")))
        unit = str((self._file.imagej_metadata or {}).get("unit", ""))
        unit = unit or {2: "inch", 3: "cm", 4: "mm", 5: "µm"}.get(tags.valueof("ResolutionUnit", 2), "")
        dpi = round(across * {"inch": 1, "cm": 2.54}.get(unit, 0))
        # A camera's dpi is a size for printing, and says nothing of the scene.
        camera = "FocalLength" in (tags.valueof("ExifTag") or {})
        return across, down, "" if dpi in _SCREEN_DPI or (dpi and camera) else unit
