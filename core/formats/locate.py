"""The photo that a label file means. Names are looked up among the files given, never opened as paths."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from .files import File
from .labels.records import RawImage, Reading
from .names import bare, folded, name_parts
from .splits import split_of

PHOTO_FOLDERS = ("images", "jpegimages", "img", "imgs", "photos")


@dataclass(frozen=True, eq=False)
class Claim:
    """A raw image and the photos that it could mean. All is well if there is just one."""

    reading: Reading
    image: RawImage
    photos: Sequence[File] = ()
    name: str = ""  # the name in the file that led to them
    exact: bool = False  # the photo lies just where the name points
    closeness: int = 0  # how many of its folders bear out the match


class PhotoIndex:
    def __init__(self, photos: Iterable[File]) -> None:
        self._by_stem: dict[str, list[File]] = defaultdict(list)
        self._by_folder: dict[str, dict[object, set[File]]] = {}
        for photo in photos:
            for stem in {bare(photo.base), photo.stem}:
                self._by_stem[folded(stem)].append(photo)

    def claim(self, reading: Reading, image: RawImage) -> Claim:
        """A file that belongs to one photo goes first by its own name, since renaming leaves the name inside stale."""
        claims = [self._look_up(reading, image, name) for name in image.names]
        if image.stem:
            # In `p.webp.txt` the suffix may be the photo's own, or part of the name of `p.webp.jpg`.
            whole = folded(image.stem) in self._by_stem
            stem = folded(image.stem if whole else bare(image.stem))
            agreeing = [claim for claim in claims if claim.photos and folded(claim.photos[0].stem) == stem]
            own = self._look_up(reading, image, image.stem, whole=whole)
            own = Claim(reading, image, own.photos, "", own.exact, own.closeness)
            beside = [claim for claim in agreeing if claim.photos == own.photos]
            claims = [*beside, own, *claims] if own.exact and len(own.photos) == 1 else [*agreeing, own, *claims]
        found = [claim for claim in claims if claim.photos]
        return next((claim for claim in found if len(claim.photos) == 1), found[0] if found else Claim(reading, image))

    def _look_up(self, reading: Reading, image: RawImage, name: str, *, whole: bool = False) -> Claim:
        *folders, base = name_parts(name) or [""]
        if not whole and folded(bare(base)) not in self._by_stem:  # perhaps the slashes are escaped too
            *folders, base = name_parts(unquote(name)) or [""]
        stem = folded(base if whole else bare(base))
        if stem not in self._by_stem:
            return Claim(reading, image)
        groups = self._groups(stem)
        target = list(reading.file.place)
        for folder in folders:
            target[-1:] = [] if folder == ".." else [*target[-1:], folder]

        photos, closeness = groups.get(tuple(target)), 0
        exact = photos is not None
        photos = photos or groups[None]
        if not exact:
            words = re.split(r"[\W_]+", reading.file.stem) if not image.stem else []
            hints = [image.folder, *reversed(folders), *words, *reversed(reading.file.place), *PHOTO_FOLDERS]
            for hint in hints:
                if (under := groups.get(folded(hint))) and (narrowed := photos & under):
                    photos, closeness = narrowed, closeness + 1
        if len(photos) > 1:
            photos = (
                {photo for photo in photos if photo.base == base}
                or {photo for photo in photos if folded(photo.base) == folded(base)}
                or {photo for photo in photos if photo.stem == base}
                or photos
            )
        # `val/1.jpg` is not `train/1.jpg`, even when it is the only photo of that name.
        wanted = "" if exact else split_of(folders[-2:] or reading.file.name.split("/")[:-1])
        kept = [photo for photo in photos if not wanted or split_of(photo.name.split("/")[:-1]) in ("", wanted)]
        return Claim(reading, image, sorted(kept, key=lambda photo: photo.name), name, exact, closeness)

    def _groups(self, stem: str) -> dict[object, set[File]]:
        """The photos of one name: all of them, those in each place, and those under each name of a folder."""
        if stem not in self._by_folder:
            groups: dict[object, set[File]] = defaultdict(set)
            for photo in self._by_stem[stem]:
                for key in (None, photo.place, *map(folded, photo.place)):
                    groups[key].add(photo)
            self._by_folder[stem] = dict(groups)
        return self._by_folder[stem]


def settle(claims: Sequence[Claim]) -> dict[File, list[Claim]]:
    """Each photo's claims. Those that find no photo, or several, or another's photo, are reported."""
    by_photo: dict[File, list[Claim]] = defaultdict(list)
    for claim in claims:
        if len(claim.photos) == 1:
            by_photo[claim.photos[0]].append(claim)
        elif claim.photos:
            choice = " or ".join(photo.name for photo in claim.photos[:3])
            claim.reading.report(
                f"{claim.image.title} could be {choice}, so its labels are left out.", claim.image.line
            )
        else:
            _report_missing(claim)
    at_home = {claim.reading for claim in claims if claim.exact}
    for photo, rivals in by_photo.items():
        if len(rivals) > 1:
            by_photo[photo] = _rightful(rivals, at_home)
    return by_photo


def _rightful(rivals: list[Claim], at_home: set[Reading]) -> list[Claim]:
    """If one of two photos with the same base name is missing, the other must not get its labels."""

    def kind(claim: Claim) -> object:
        return claim.reading.file.suffix if claim.image.stem else claim.reading

    def strength(claim: Claim) -> tuple[bool, int]:
        return claim.exact, claim.closeness

    ranked = sorted(rivals, key=strength, reverse=True)
    best = {kind(claim): claim for claim in reversed(ranked)}
    kept = []
    for claim in rivals:
        # A file that finds its other photos just where it says should have found this one so too.
        owner = ranked[0] if ranked[0].exact and claim.reading in at_home else best[kind(claim)]
        if strength(claim) >= strength(owner) or claim.exact:
            kept.append(claim)
        elif [raw.box for raw in claim.image.annotations] != [
            raw.box for raw in owner.image.annotations
        ]:  # not a mere copy
            _report_missing(claim, f" Its namesake {owner.photos[0].name} is labelled by {owner.reading.file.name}.")
    return kept


def _report_missing(claim: Claim, note: str = "") -> None:
    reading, image = claim.reading, claim.image
    if reading.tentative and not reading.file.named:
        reading.problems.clear()
    else:
        if reading.file.suffix in (".roi", ".geojson") and not note:
            note = " Name it after its photo, if that is here."
        reading.report(f"The photo {image.title or 'that it labels'} is missing.{note}", image.line)
