"""Any mix of folders, zips, photos and label files, read as one data set."""

import filecmp
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..base.errors import ShapewrightError
from ..base.progress import Progress, quiet, within
from ..data.dataset import Dataset, Photo, Problem
from ..data.images import Header
from . import beside
from .declarations import declared, without_detections
from .documents import DAMAGE, Unreadable, read_json
from .files import File, FileList, list_files
from .frames import find_upright_files
from .labels.class_lists import ClassLists, is_class_list
from .labels.imagej import read_rois
from .labels.label_images import is_mask_table, read_masks
from .labels.labelme import embedded_photo
from .labels.lines import read_lines
from .labels.pairing import Pairing
from .labels.recognise import read_labels
from .labels.records import RawImage, Reading
from .locate import Claim, PhotoIndex, settle
from .names import bare, folded, name_parts
from .notes import describe, gather_notes, stack_notes
from .photos import read_headers
from .placing import place
from .splits import split_in, split_of

__all__ = ["NoPhotos", "describe", "load_dataset", "load_labels"]

_ANY_SIDE = 10**6  # stands in for a size that no file declares


class NoPhotos(ShapewrightError):
    """Nothing to load. `has_labels` says that sound labels came without their photos."""

    def __init__(self, problems: Sequence[Problem], has_labels: bool) -> None:
        self.problems, self.has_labels = tuple(problems), has_labels
        if not problems:
            super().__init__("No photos were found. Give a folder, a zip or files of photos, with their labels.")
            return
        first = next((problem for problem in problems if problem.message.endswith(" is missing.")), problems[0])
        more = f" There are {len(problems)} problems in all." if len(problems) > 1 else ""
        advice = " Give the photos together with their labels." if has_labels else ""
        super().__init__(f"No photos could be loaded. {describe(first)}{more}{advice}")


def load_dataset(
    *sources: str | Path, base: Dataset | None = None, scratch: Path | None = None, progress: Progress = quiet
) -> Dataset:
    """Every photo in `sources` with its labels. Whatever was guessed or left out is in `problems`.

    Args:
        sources: Folders, archives, photos and label files. A label file named by itself brings just the photos that it
            lists. A folder or an archive reaches nothing outside itself.
        base: Photos loaded before. The result starts with them, and the labels may also belong to them.
        scratch: Where archives unpack. By default, a folder that is removed when Python exits.
        progress: Called with a message and the share that is done.
    """
    listing = list_files(sources, scratch)
    problems = listing.problems
    photos: dict[Path, File] = {}
    others = []
    for file in listing.files:
        if file.is_photo():
            photos[file.path] = file
        elif not file.is_by_product():
            others.append(file)
    known = _known(base, photos) if base else {}
    readings, masks = _read_all(others, list(photos.values()), problems, within(progress, 0, 0.5))
    photos = {path: file for path, file in photos.items() if file not in masks}
    # A mask that was uploaded before its photo was taken for a photo then.
    known = {file: photo for file, photo in known.items() if file not in masks or photo.objects}
    claims = _claims(readings, photos, listing)

    wanted = sorted((photos.values() | claims.keys()) - known.keys(), key=lambda file: (file.place, file.base))
    headers = read_headers([*wanted, *(known.keys() & claims.keys())], problems, within(progress, 0.5, 0.9))
    find_upright_files((claim, headers[file]) for file in headers for claim in claims.get(file, ()))
    listed = _listed_splits(others)
    loaded = [
        _photo(file, headers[file], claims.get(file, []), known.get(file), listed) if file in headers else known[file]
        for file in (*known, *wanted)
        if file in headers or file in known
    ]
    notes = gather_notes([*problems, *stack_notes(headers), *(base.problems if base else ())], readings, loaded)
    if not loaded:
        raise NoPhotos(notes, not wanted and any(image.annotations for item in readings for image in item.images))
    files = [file for file in wanted if file in headers]
    used = {claim.reading for found in claims.values() for claim in found}
    classes, landmark_names = declared([reading for reading in readings if reading in used], base)
    return Dataset(_named_apart(loaded, len(known), files), notes, classes, landmark_names)


def load_labels(*sources: str | Path, scratch: Path | None = None) -> Dataset:
    """Labels whose photos are not at hand, for work on their outlines. These photos cannot be decoded."""
    listing = list_files(sources, scratch)
    readings, _ = _read_all([file for file in listing.files if not file.is_photo()], [], listing.problems, quiet)
    claims = defaultdict(list)
    for reading in readings:
        for image in reading.images:
            if image.annotations:
                claims[image.title].append(Claim(reading, image))
    photos = []
    for name, found in claims.items():
        width, height = map(round, next((c.image.size for c in found if c.image.size), (_ANY_SIDE, _ANY_SIDE)))
        if any(claim.image.relative and not claim.image.size for claim in found) and width == _ANY_SIDE:
            found[0].reading.report(f"The photo {name} is missing, and without it the proportions are unknown.")
        else:
            photos.append(Photo(name, found[0].reading.file.path, width, height, place(found, Header(width, height))))
    return Dataset(tuple(photos), gather_notes(listing.problems, readings), *declared(readings))


def _known(base: Dataset, photos: dict[Path, File]) -> dict[File, Photo]:
    """The photos loaded before, added to `photos` unless they have come again."""
    arrivals = defaultdict(list)
    for file in photos.values():
        arrivals[folded(bare(file.base))].append(file)
    known: dict[File, Photo] = {}
    for photo in base.photos:
        *folders, name = name_parts(photo.file_name) or [""]
        twins = (file for file in arrivals[folded(bare(name))] if file not in known)
        twin = next((file for file in twins if filecmp.cmp(file.path, photo.source, shallow=False)), None)
        file = twin or File("/".join([*folders, name]), photo.source, tuple(folders))
        # Copies may share one stored file, so the path alone would not tell them apart.
        photos[file.path if twin else file.path / str(len(known))] = file
        known[file] = photo
    return known


def _read_all(
    files: list[File], images: list[File], problems: list[Problem], progress: Progress
) -> tuple[list[Reading], set[File]]:
    """What the label `files` and the masks among the `images` say, and those masks."""
    lists = [file for file in files if is_class_list(file)]
    lists = lists or list(beside.nearby_class_lists(file for file in files if file.named and file.suffix == ".txt"))
    classes, pairing = ClassLists(lists, problems), Pairing(images)
    readings, rois, tables = [], defaultdict(list), []
    for count, file in enumerate(files, 1):
        if file.suffix == ".roi":
            rois[file.place, pairing.outlined(file)].append(file)
        elif is_mask_table(file):
            tables.append(file)
        elif not is_class_list(file):
            readings.append(read_labels(file, classes, pairing))
        if count % 500 == 0:
            progress("Reading labels", count / len(files) / 2)
    readings += [read_rois(members, stem) for (_, stem), members in rois.items()]
    from_masks, masks = read_masks(pairing.masks, tables, images, within(progress, 0.5, 1))
    return without_detections([*readings, *from_masks]), masks


def _claims(readings: list[Reading], photos: dict[Path, File], listing: FileList) -> dict[File, list[Claim]]:
    def claim_all(pool: dict[Path, File]) -> list[Claim]:
        index = PhotoIndex(pool.values())
        return [index.claim(reading, image) for reading in readings for image in reading.images]

    pool = {file.path: file for reading in readings if reading.file.named for file in beside.named_photos(reading)}
    claims = claim_all(pool := pool | photos)
    if searching := {claim.reading.file for claim in claims if claim.reading.file.named and not claim.photos}:
        claims = claim_all({file.path: file for file in beside.nearby_photos(searching)} | pool)
    if inside := [index for index, claim in enumerate(claims) if claim.image.embedded and not claim.photos]:
        folder = listing.new_folder()
        for index in inside:
            claims[index] = _with_embedded_photo(claims[index], folder / str(index))
    return settle(claims)


def _with_embedded_photo(claim: Claim, path: Path) -> Claim:
    file = claim.reading.file
    try:
        path.write_bytes(embedded_photo(read_json(file.path)))  # read again, so that all are never in memory at once
    except (Unreadable, *DAMAGE):
        return claim
    name = file.name.removesuffix(file.base) + (name_parts(claim.image.title) or [file.stem])[-1]
    return replace(claim, photos=[File(name, path, file.place)], name=claim.image.title)


def _listed_splits(files: list[File]) -> dict[str, set[str]]:
    """From Darknet's and VOC's `train.txt` and `val.txt`, which list photos by name."""
    listed = defaultdict(set)
    for file in files:
        if file.suffix == ".txt" and (split := split_of([file.stem])):
            try:
                lines = read_lines(file.path)
            except Unreadable:
                continue
            for _, line in lines:
                listed[folded(bare((name_parts(line) or [""])[-1]))].add(split)
    return listed


def _photo(file: File, header: Header, claims: list[Claim], known: Photo | None, listed: dict[str, set[str]]) -> Photo:
    objects = place(claims, header, known.objects if known else ())
    labelled = bool(objects) or (
        any(claim.image.labelled for claim in claims) and not any(claim.image.damaged for claim in claims)
    )
    said = {_split_said(claim.reading.file, claim.image) for claim in claims} | listed.get(folded(file.stem), set())
    said -= {""}
    split = split_of(file.name.split("/")[:-1]) or (said.pop() if len(said) == 1 else "")
    calibration = next(filter(None, (*(claim.image.calibration for claim in claims), header.calibration)), None)
    if known:
        labelled, split, calibration = (
            labelled or known.labelled,
            known.split or split,
            calibration or known.calibration,
        )
        return replace(known, objects=objects, labelled=labelled, split=split, calibration=calibration)
    image_id = next((claim.image.id for claim in claims if claim.image.id is not None), None)
    name = next((claim.name for claim in claims if claim.name), file.name)
    return Photo(
        name,
        file.path,
        header.width,
        header.height,
        objects,
        labelled,
        split,
        calibration=calibration,
        image_id=image_id,
        folder=file.folder,
    )


def _split_said(file: File, image: RawImage) -> str:
    return image.split or ("" if image.stem else split_in(file.stem)) or split_of(file.name.split("/")[:-1])


def _named_apart(photos: list[Photo], kept: int, files: list[File]) -> tuple[Photo, ...]:
    """Results refer to photos by name, so namesakes after the first `kept` gain their folders or a number."""
    counts = Counter(photo.file_name for photo in photos)
    paths = Counter(file.name for file in files)
    taken = set(counts)
    for index, file in enumerate(files, kept):
        if counts[photos[index].file_name] > 1:
            path = (
                file.name if paths[file.name] == 1 else "/".join([*file.place[-file.name.count("/") - 1 :], file.base])
            )
            name, number = path, 1
            while name in taken and (counts[name] != 1 or name != photos[index].file_name):
                number += 1
                name = f"{number}/{path}"
            taken.add(name)
            photos[index] = replace(photos[index], file_name=name)
    return tuple(photos)
