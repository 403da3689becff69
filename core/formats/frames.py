"""From a label file's coordinates to a photo's upright pixels. The declared size tells which frame the file used."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..data.images import Header
from .labels.records import RawImage
from .locate import Claim

Size = tuple[float, float]
SAME_PIXELS = 2  # Exports differ by rounding, and by counting from 0 or from 1.
# For each EXIF orientation: whether x and y swap, and then whether each is mirrored.
_TURNS = {
    1: (False, False, False), 2: (False, True, False), 3: (False, True, True), 4: (False, False, True),
    5: (True, False, False), 6: (True, True, False), 7: (True, True, True), 8: (True, False, True),
}  # fmt: skip


@dataclass(frozen=True)
class _Frame:
    size: Size  # of the picture that the labels were drawn on
    orientation: int = 1


def find_upright_files(claims: Iterable[tuple[Claim, Header]]) -> None:
    """Some tools declare a photo's stored size but draw on it upright. One box can give a whole file away."""
    for claim, header in claims:
        image, upright = claim.image, (header.width, header.height)
        if image.size == upright[::-1] and header.orientation > 4 and not image.relative:
            claim.reading.upright |= _fits(image, upright) and not _fits(image, upright[::-1])


def to_upright(claim: Claim, header: Header) -> Callable[[Array], Array] | None:
    """The map for the claim's (n, 2) points, or None if they need none."""
    image, size = claim.image, (header.width, header.height)
    if not image.annotations:
        return None
    frame = _frame(claim, header)
    if frame == _Frame(size) and not (image.relative or image.y_up):
        return None
    swap, *mirrored = _TURNS[frame.orientation]

    def convert(points: Array) -> Array:
        fractions = points if image.relative else points / frame.size
        fractions = fractions * (1, -1) + (0, 1) if image.y_up else fractions
        fractions = fractions[:, ::-1] if swap else fractions
        fractions = np.where(mirrored, 1 - fractions, fractions) if any(mirrored) else fractions
        return (fractions * size).round(3)

    return convert


def _frame(claim: Claim, header: Header) -> _Frame:
    reading, image, upright = claim.reading, claim.image, (header.width, header.height)
    size, sideways = image.size, header.orientation > 4
    if size is None:
        if sideways and not image.relative and _fits(image, upright[::-1]) and not _fits(image, upright):
            return _Frame(upright[::-1], header.orientation)
        if header.orientation > 1 and not (image.relative or reading.upright) and _fits_either(image, header):
            _note_turn(claim)
        return _Frame(upright)

    if _same_aspect(size, upright):
        frame = _Frame(size)
        if header.orientation > 1 and not reading.upright and (not sideways or header.width == header.height):
            _note_turn(claim)
    elif sideways and _same_aspect(size, upright[::-1]):
        frame = _Frame(size[::-1]) if reading.upright else _Frame(size, header.orientation)
        if reading.upright:
            reading.guess("It gives the stored size of rotated photos, but its boxes were drawn upright and stay so.")
    elif size == upright[::-1] or (not image.relative and _fits(image, upright) and not _fits(image, size)):
        # Swapped sides, or boxes beyond the declared size, show that the declaration is what is wrong.
        _note_size(claim, header, "Its boxes are taken as written. Check that they lie on their objects.")
        return _Frame(upright)
    else:
        _note_size(claim, header, "Its boxes were scaled to match. If the photo was cropped, they are wrong.")
        return _Frame(size)
    if abs(max(size) - max(upright)) > 1:
        _note_size(claim, header, "Its boxes were scaled to match.")
    return frame


def _fits(image: RawImage, size: Size) -> bool:
    reach = np.array([raw.box for raw in image.annotations]).reshape(-1, 2).max(axis=0, initial=0)
    return bool((reach - SAME_PIXELS <= size).all())


def _fits_either(image: RawImage, header: Header) -> bool:
    return header.orientation <= 4 or _fits(image, (header.height, header.width))


def _same_aspect(a: Size, b: Size) -> bool:
    """Within the pixel that resizing rounds to."""
    return abs(a[0] * b[1] - a[1] * b[0]) <= max(*a, *b)


def _note_turn(claim: Claim) -> None:
    claim.reading.guess(
        "It labels a photo with an EXIF rotation, and does not show which way up. Its coordinates are taken as upright."
    )


def _note_size(claim: Claim, header: Header, outcome: str) -> None:
    image = claim.image
    assert image.size
    sizes = f"{image.size[0]:g} x {image.size[1]:g} pixels, but the photo has {header.width} x {header.height}"
    claim.reading.report(f"{image.title} is said to have {sizes}. {outcome}", image.line)
