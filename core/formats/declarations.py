"""What the label files of a load say as a whole: how classes are numbered, and which files are a detector's."""

from collections import defaultdict
from collections.abc import Sequence

from ..data.dataset import ANY_CLASS, Dataset
from .labels.records import Reading
from .placing import tidy


def declared(
    readings: Sequence[Reading], base: Dataset | None = None
) -> tuple[dict[str, int], dict[str, tuple[str, ...]]]:
    """Each class's number, and its landmarks' names. Where files disagree, the first to claim a name or a number wins.

    COCO's ids and the indices of other formats do not mix, so COCO's are taken if there are any.
    """
    coco = [reading for reading in readings if any(image.id is not None for image in reading.images)]
    sources: list[Dataset | Reading] = [*([base] if base else []), *(coco or readings)]
    classes: dict[str, int] = {}
    taken = set[int]()
    # Thousands of YOLO files share one list.
    for numbers in {id(source.classes): source.classes for source in sources}.values():
        for name, number in numbers.items():
            if name != ANY_CLASS and tidy(name) not in classes and number not in taken:
                classes[tidy(name)] = number
                taken.add(number)
    names = {tidy(label): own for source in sources + list(readings) for label, own in source.landmark_names.items()}
    return classes, names


def without_detections(readings: list[Reading]) -> list[Reading]:
    """Files in which every object has a score are left out, unless they were named or are the only labels."""
    sets = defaultdict(list)
    for reading in readings:
        per_photo = any(image.stem for image in reading.images)
        sets[(reading.file.place, reading.file.suffix) if per_photo else reading].append(reading)
    scores = {
        key: {
            raw.scored and not item.file.named for item in members for image in item.images for raw in image.annotations
        }
        for key, members in sets.items()
    }
    if any(False in found for found in scores.values()):
        for reading in (item for key, members in sets.items() if scores[key] == {True} for item in members):
            reading.images, reading.problems, reading.guesses = [], [], []
            reading.guess("Left out, since its boxes have scores and so are detections. Name it to read it as labels.")
    return readings
