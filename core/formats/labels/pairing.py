"""Masks, ROIs and GeoJSON files do not name their photo. It is found from their own names and folders."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..files import File
from ..names import bare, folded
from ..splits import split_of

_WORD = r"(?:(?:cp_|ped|instance_?|binary_?)?masks?|label(?:s|ids)?|lbl|seg(?:mentations?)?|gt|ground[_ -]?truth)"
_MASK_FOLDER = re.compile(rf"(?:.*[_ .-])?(?:{_WORD}|annotations?)(?:[_ .-](?:train|val|test|png|tif)\w*)?")
_SUFFIXED = re.compile(rf"(?P<stem>.+?)[_ .-]{_WORD}(?P<number>[_ .-]?\d+)?")
_PREFIXED = re.compile(rf"{_WORD}(?:[_ -]|(?=\d)|$)(?P<stem>.*)")
_NUMBERED = re.compile(r"[_ .-]\d+$")
_PHOTO_WORD = re.compile(r"[_ .-](?:img|image|raw|orig(?:inal)?)$|^(?:img|image|raw)[_ -]?")
_OUTLINE_WORDS = r"roi[_ -]?set|rois?|annotations?|detections?|objects"
_OUTLINE_WORD = re.compile(rf"[_ .-]*(?:{_OUTLINE_WORDS})$|^(?:{_OUTLINE_WORDS})[_ .-]+", re.I)
_MASK_SUFFIXES = (".png", ".tif", ".tiff", ".bmp", ".gif", ".pgm", ".pbm", ".jpg", ".jpeg")


@dataclass(frozen=True)
class Pair:
    stem: str = ""  # of the photo; empty for a mask whose photo is missing
    single: bool = False  # The file holds one object.
    label: str = ""


class Pairing:
    """`masks` are the images that are named or placed like the mask of another. Their pixels may yet say otherwise."""

    def __init__(self, images: Sequence[File]) -> None:
        self._by_name: dict[str, list[File]] = defaultdict(list)
        self._under: dict[tuple[str, ...], list[File]] = defaultdict(list)
        # Photos and masks may all lie under a folder whose name looks like a mask folder's.
        self._shared = len(os.path.commonprefix([file.place for file in images]))
        self._depths = {place: self._mask_folder(place) for place in {file.place for file in images}}
        suspects = []
        for file in images:
            stem, in_folder = folded(file.stem), self._depths[file.place] is not None
            suspect = in_folder or _SUFFIXED.fullmatch(stem) or _PREFIXED.fullmatch(stem)
            if suspect and file.suffix in _MASK_SUFFIXES:
                suspects.append(file)
            if not in_folder:
                for name in {stem, stem.removesuffix(".ome"), _PHOTO_WORD.sub("", stem)} - {""}:
                    self._by_name[name].append(file)
            if not suspect:
                for place in {file.place, file.place[:-1]}:
                    self._under[place].append(file)
        by_name = {file: self._by_own_name(file) for file in suspects}
        whole = {file.place for file, pair in by_name.items() if pair and not pair.single}
        pairs = {file: self._in_own_folder(file, pair, file.place in whole) or pair for file, pair in by_name.items()}
        places = {file.place for file, pair in pairs.items() if pair}
        self.masks = {file: pair or Pair() for file, pair in pairs.items() if file.place in places}

    def outlined(self, file: File) -> str:
        """The stem of the photo that a ROI or a GeoJSON file outlines, or else the likeliest name for it."""
        own = file.stem.partition(" - ")[0]  # QuPath adds the name of the series.
        # ImageJ names the members of a set by their position, so the set's own name says more.
        names = [file.folder, own] if file.suffix == ".roi" else [own]
        in_set = file.suffix == ".roi" and len(self._under.get(file.place, ())) < 2
        plain = [_OUTLINE_WORD.sub("", name) for name in names]
        tries = [*names, *plain] if in_set else [file.stem, own, plain[-1], plain[0]]
        if photo := self._named(*tries, _NUMBERED.sub("", own)):
            return photo.stem
        nameless = not plain[0] or not plain[-1].strip("0123456789-")
        if nameless and (
            photo := self._only(file.place) or self._only(file.place[:-1]) or self._named(*file.place[-2:])
        ):
            return photo.stem
        return plain[0] or names[0]

    def _named(self, *names: str) -> File | None:
        for name in map(folded, names):
            if found := self._by_name.get(name) or self._by_name.get(bare(name)):
                return next((file for file in found if folded(file.stem) == name), found[0])
        return None

    def _only(self, place: tuple[str, ...]) -> File | None:
        """The photo in a folder, or one level down, if there is just one."""
        photos = self._under.get(place, ())
        return photos[0] if len(photos) == 1 else None

    def _mask_folder(self, place: tuple[str, ...]) -> int | None:
        """The depth of the innermost of the last three folders that is named for masks."""
        depths = reversed(range(max(self._shared, len(place) - 3), len(place)))
        return next((depth for depth in depths if _MASK_FOLDER.fullmatch(folded(place[depth]))), None)

    def _in_own_folder(self, file: File, by_name: Pair | None, among_whole_masks: bool) -> Pair | None:
        """One photo's objects may have a folder: `masks/PHOTO/`, `PHOTO_masks/` or `PHOTO/masks/`."""
        if (depth := self._depths[file.place]) is None:
            return None
        above, below = file.place[:depth], file.place[depth + 1 :]
        suffixed = _SUFFIXED.fullmatch(folded(file.place[depth]))
        photo = self._named(*below, suffixed["stem"] if suffixed else "")
        if not photo and (only := self._only(above)):
            photo = (
                only if (depth > self._shared and not among_whole_masks) or self._named(*above[-1:]) == only else None
            )
        if not photo:
            return None
        whole = by_name and by_name.stem == photo.stem and not by_name.single
        return Pair(photo.stem, not whole, _class_folder(below, photo))

    def _by_own_name(self, file: File) -> Pair | None:
        stem, depth = folded(file.stem), self._depths[file.place]
        wholes, singles = ([], []) if depth is None else ([stem], [_NUMBERED.sub("", stem)])
        if suffixed := _SUFFIXED.fullmatch(stem):
            (singles if suffixed["number"] else wholes).append(suffixed["stem"])
            singles.append(_NUMBERED.sub("", suffixed["stem"]))
        elif prefixed := _PREFIXED.fullmatch(stem):
            wholes.append(prefixed["stem"])
            if not prefixed["stem"] and (only := self._only(file.place)):  # a folder of `image.png` and `mask.png`
                return Pair(only.stem)
        for single, names in (False, wholes), (True, singles):
            if photo := self._named(*names):
                return Pair(photo.stem, single, "" if depth is None else _class_folder(file.place[depth + 1 :], photo))
        return None


def _class_folder(folders: tuple[str, ...], photo: File) -> str:
    """A folder that the masks have and their photo has not is their class."""
    own = (name for name in reversed(folders) if name not in photo.place and folded(bare(name)) != folded(photo.stem))
    return next((name for name in own if not split_of([name])), "")
