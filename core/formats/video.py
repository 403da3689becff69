"""Key frames sampled from video files."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from ..data.dataset import Problem
from ..data.images import shrink
from ..data.limits import MAX_PIXELS
from .documents import Unreadable
from .files import VIDEO_SUFFIXES, File, FileList

MAX_KEY_FRAMES = 10_000  # of one video
# Only true containers: FFmpeg would also follow a playlist to other files and hosts.
_CONTAINER = re.compile(
    rb"....(ftyp|moov|mdat|free|wide|skip)|RIFF....AVI |\x1a\x45\xdf\xa3|\x00\x00\x01[\xba\xb3]|\x30\x26\xb2\x75", re.S
)
_LOOKS_A_SECOND = 5
_CUT = 30  # the mean change of a thumbnail's 8-bit values that starts a new shot
_KEPT_SIDE = 640
_SILENT = 0
_DAMAGED = "The video is damaged or in a form that is not read. Save it as MP4."

# FFmpeg would write its own complaints among our messages.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


@dataclass(frozen=True)
class Moment:
    video: str
    seconds: float


def is_video(file: File) -> bool:
    return file.suffix in VIDEO_SUFFIXES


def key_frames(path: Path, every: float) -> Iterator[tuple[float, Array]]:
    """The time and RGB pixels of the first frame of each shot, and of one frame `every` seconds within it.

    A video that ends before it says that it does raises `Unreadable` after its last key frame.
    """
    with path.open("rb") as file:
        if not _CONTAINER.match(file.read(16)):
            raise Unreadable(_DAMAGED)
    logging: Any = getattr(cv2.utils, "logging", cv2)  # OpenCV moved its log level in 4.13.
    level = logging.setLogLevel(_SILENT)
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    logging.setLogLevel(level)
    try:
        rate, frames = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
        if not capture.isOpened() or not rate > 0:
            raise Unreadable(_DAMAGED)
        if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_PIXELS:
            raise Unreadable(f"The frames are over the limit of {MAX_PIXELS // 10**6} megapixels.")
        _check_count(min(frames / rate / every, frames))
        count, last_look, last_key, before, seconds = 0, -every - 1, -every, None, 0.0
        while capture.grab():
            seconds = max(capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, seconds)  # An MPEG's last frame has no time.
            due = seconds - last_key > every - 0.5 / rate
            if not due and seconds - last_look < 1 / _LOOKS_A_SECOND - 0.5 / rate:
                continue
            whole, frame = capture.retrieve()
            if not whole:
                continue
            pixels = shrink(frame, _KEPT_SIDE)[..., ::-1]
            thumbnail = cv2.resize(pixels, (8, 8), interpolation=cv2.INTER_AREA)
            if before is None or due or cv2.absdiff(thumbnail, before).mean() > _CUT:
                count, last_key = count + 1, seconds
                _check_count(count)
                yield seconds, pixels
            last_look, before = seconds, thumbnail
        if not count:
            raise Unreadable(_DAMAGED)
        # The count of frames is an estimate in some containers, so a small shortfall means nothing.
        if seconds + 1 / rate < 0.9 * frames / rate - 0.2:
            raise Unreadable(
                f"The video ends after {seconds:.1f} of its {frames / rate:.1f} seconds. The rest is lost."
            )
    finally:
        capture.release()


def unpack_videos(listing: FileList, every: float) -> dict[Path, Moment]:
    """Replace each listed video with its key frames, as photos named like `clip.mp4#t=1.50` that lie where it lay."""
    videos, moments = list(filter(is_video, listing.files)), {}
    listing.files = [file for file in listing.files if not is_video(file)]
    for file in videos:
        folder = listing.new_folder()
        try:
            for number, (seconds, pixels) in enumerate(key_frames(file.path, every)):
                path = folder / f"{number}.jpg"
                path.write_bytes(cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 97])[1].tobytes())
                listing.files.append(File(f"{file.name}#t={seconds:.2f}", path, file.place))
                moments[path] = Moment(file.name, round(seconds, 3))
        except Unreadable as error:
            listing.problems.append(Problem(file.name, error.cause))
        except OSError as error:
            listing.problems.append(Problem(file.name, f"The video cannot be unpacked: {error.strerror}."))
    return moments


def _check_count(count: float) -> None:
    if count > MAX_KEY_FRAMES:
        raise ShapewrightError(f"A video gives more than {MAX_KEY_FRAMES:,} key frames. Take fewer with --every.")
