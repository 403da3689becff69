"""The export formats: what each holds, and what it would lose of a given data set."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...data.counts import counted
from ...data.dataset import Dataset
from ...data.found import Found
from . import yolo
from .names import safe_stems, stem_of


@dataclass(frozen=True)
class Format:
    title: str
    summary: str
    holds: tuple[str, ...]  # which of outlines, scores and landmarks
    file: str = ""  # the name of its one file, if it needs no more
    picture: bool = False  # It is to look at, and no program reads labels from it.
    plain_photos: bool = False  # Its readers take only 8-bit photos in the commonest formats.


_ALL = ("outlines", "scores", "landmarks")
FORMATS = {
    "coco": Format("COCO", "One JSON file with boxes, outlines, keypoints and scores.", _ALL, "annotations.json"),
    "voc": Format("Pascal VOC", "One XML file a photo, with boxes, outlines and scores.", _ALL[:2], plain_photos=True),
    "yolo": Format("YOLO boxes", "One text file a photo, and data.yaml.", (), plain_photos=True),
    "yolo-polygons": Format("YOLO polygons", "One text file of outlines a photo.", _ALL[:1], plain_photos=True),
    "csv": Format("CSV", "One row an object, for a spreadsheet.", _ALL[:2], "annotations.csv"),
    "masks": Format("Label images", "One PNG a photo, in which object n has the value n, and a table.", _ALL[:2]),
    "rois": Format("ImageJ ROIs", "One zip a photo, which ImageJ and Fiji open in the ROI Manager.", _ALL[:2]),
    "tps": Format("TPS landmarks", "Landmarks for geomorph, MorphoJ and tpsDig.", _ALL[2:], "landmarks.tps"),
    "svg": Format("SVG", "Outlines and boxes as curves that a drawing program can edit.", _ALL, picture=True),
    "png": Format("PNG overlays", "Each photo at full size with its outlines drawn on.", _ALL, picture=True),
}


def losses(dataset: Dataset, kind: str, *, with_photos: bool) -> list[str]:
    """A sentence for each thing that this export would lose or change. No photo is opened."""
    if FORMATS[kind].picture:
        return []
    return [*_of_objects(dataset, kind, with_photos), *_of_photos(dataset, kind, with_photos)]


def _of_objects(dataset: Dataset, kind: str, with_photos: bool) -> Iterator[str]:
    objects = [item for photo in dataset.photos for item in photo.objects]
    counts = {
        "outlines": sum(bool(item.polygons) for item in objects),
        "scores": sum(isinstance(item, Found) for item in objects),
        "landmarks": sum(item.landmarks is not None for item in objects),
    }
    for name, count in counts.items():
        if count and name not in FORMATS[kind].holds:
            yield f"The {name} of {counted(count, 'object')} are lost."
    if kind == "tps":
        if 0 < counts["landmarks"] < len(objects):
            yield f"It leaves out {counted(len(objects) - counts['landmarks'], 'object')} without landmarks."
        return
    if kind in ("yolo-polygons", "masks") and (boxed := len(objects) - counts["outlines"]):
        yield f"The whole box stands in for the outline of {counted(boxed, 'object')}."
    if kind in ("yolo-polygons", "voc") and (several := sum(len(item.polygons) > 1 for item in objects)):
        yield f"Holes and pieces of {counted(several, 'object')} are joined by lines of no width."
    if kind == "masks" and any(len(photo.objects) > 1 for photo in dataset.photos):
        yield "Where objects overlap, the smaller keeps the pixels. The table counts those that each object loses."
    if kind.startswith("yolo") and (ignored := sum(item.ignore for item in objects)):
        fate = "painted grey in the photos" if with_photos else "learnt as background unless the photos are included"
        yield f"YOLO cannot ignore an object, so {counted(ignored, 'ignored object')} will be {fate}."


def _of_photos(dataset: Dataset, kind: str, with_photos: bool) -> Iterator[str]:
    photos = dataset.photos
    if unlabelled := sum(not photo.labelled for photo in photos):
        fate = "go to the folder unlabelled" if with_photos else "be left out"
        yield f"{counted(unlabelled, 'unlabelled photo')} will {fate}, so as not to be read as background."
    if kind != "tps" and (partial := sum(photo.partial for photo in photos)):
        yield f"In {counted(partial, 'partly boxed photo')}, the unboxed objects will be read as background."
    if kind == "rois" and (empty := sum(photo.labelled and not photo.objects for photo in photos)):
        yield f"A set of ROIs cannot be empty, so {counted(empty, 'background photo')} will look unlabelled."
    if kind == "tps":
        marked = [photo for photo in photos if any(item.landmarks is not None for item in photo.objects)]
        if unscaled := sum(not photo.calibration for photo in marked):
            yield f"SCALE is left out for {counted(unscaled, 'photo')} of unknown scale, whose sizes stay in pixels."
    if kind.startswith("yolo"):
        yield from yolo.split_notes([photo for photo in photos if photo.labelled])
    if with_photos or not FORMATS[kind].file:
        stems = safe_stems(photos, flat=with_photos)
        if renamed := sum(stem.rpartition("/")[2] != stem_of(photo) for photo, stem in zip(photos, stems, strict=True)):
            yield f"The files of {counted(renamed, 'photo')} are renamed, since a name is taken or cannot be stored."
    if with_photos:
        plain = " Deep and transparent ones become 8-bit pictures." * FORMATS[kind].plain_photos
        yield f"Photos are saved upright, without GPS position or camera data.{plain}"
