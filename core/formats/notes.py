"""The one place where a load says what it guessed, mended or left out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..data.dataset import Photo, Problem
from ..data.images import Header
from ..data.limits import MIN_TRAINING_SIDE
from .files import File
from .labels.records import Reading
from .names import folded

_THIN_SHARE = 0.05


def describe(problem: Problem) -> str:
    return f"{problem.file}{f', line {problem.line}' if problem.line else ''}: {problem.message}"


def gather_notes(
    problems: Iterable[Problem], readings: Sequence[Reading], photos: Sequence[Photo] = ()
) -> tuple[Problem, ...]:
    """Every problem once, by file and line. A guess that holds for many files is said once, at the first."""
    every = [
        *problems,
        *(problem for reading in readings for problem in reading.problems),
        *collated(guess for reading in readings for guess in reading.guesses),
        *_near_namesakes(photos),
        *_thin_boxes(photos),
    ]
    return tuple(sorted(dict.fromkeys(every), key=lambda problem: (problem.file, problem.line or 0)))


def collated(notes: Iterable[Problem]) -> Iterator[Problem]:
    alike = defaultdict(list)
    for note in notes:
        alike[note.message].append(note)
    for first, *others in alike.values():
        more = len({note.file for note in others} - {first.file})
        also = f" The same holds for {more:,} more file{'s' * (more > 1)}." if more else ""
        yield Problem(first.file, first.message + also, first.line)


def stack_notes(headers: Mapping[File, Header]) -> Iterator[Problem]:
    message = "The file holds several planes or frames, and only the first is read."
    return collated(Problem(file.name, message) for file, header in headers.items() if header.has_more)


def _thin_boxes(photos: Sequence[Photo]) -> Iterator[Problem]:
    """A few are usual where objects run off the photo, and training names those. Many are a fault in the labels."""
    thin = [
        photo
        for photo in photos
        for item in photo.objects
        if not item.ignore and min(item.box[2] - item.box[0], item.box[3] - item.box[1]) < MIN_TRAINING_SIDE
    ]
    if len(thin) > _THIN_SHARE * sum(len(photo.objects) for photo in photos):
        which = "A box here is" if len(thin) == 1 else f"{len(thin):,} boxes, the first of them here, are"
        yield Problem(
            thin[0].file_name, f"{which} under {MIN_TRAINING_SIDE} pixels wide or tall, too thin to train on."
        )


def _near_namesakes(photos: Sequence[Photo]) -> Iterator[Problem]:
    """Classes that are probably one, typed twice."""
    first: dict[str, str] = {}
    examples = {item.label: photo for photo in photos for item in photo.objects}
    for label, photo in examples.items():
        other = first.setdefault(folded(label).strip(". "), label)
        if other != label:
            yield Problem(photo.file_name, f"{label} and {other} are two classes. If they are one, rename either.")
