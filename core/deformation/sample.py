"""Shapes made ready for modes: checked, with as many points in each, matching by number, and none missing."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Array, spaced, spread
from ..base.digest import digest
from ..base.display import Drawn
from ..base.errors import ShapewrightError
from ..base.parallel import one_blas_thread
from ..base.settings import SettingsBase, setting
from ..data.counts import counted
from ..data.dataset import Problem
from ..data.shapes import Shape, ShapeSet
from ..geometry.polylines import closed_up
from ..geometry.procrustes import align_all, as_complex, distance
from . import landmarks, quality
from .handedness import facing_away, outline_hands
from .landmark_faults import mend_landmarks
from .outlines import match_outlines, renumber
from .review import Flag, Review

MIN_SHAPES = 3
_DENSE_RING = 60  # A smooth ring of this many points is an outline, as nobody places so many landmarks on one.
_NEARLY = 0.75  # Counts within this ratio of each other are one landmark scheme, with some points forgotten.


@dataclass(frozen=True)
class SampleSettings(SettingsBase):
    """How shapes are put in correspondence and checked. `specs()` has each setting's meaning and range."""

    read_as: str = setting(
        "auto", "Read the points as",
        "Landmarks match by number. Outlines are respaced and begun at matching places. Auto takes silhouettes, "
        "polygons, dense rings and rings that differ in point count as outlines.",
        choices=("auto", "landmarks", "outlines"),
    )  # fmt: skip
    check: bool = setting(
        True, "Check the specimens",
        "Mends mirror images and swapped or misplaced landmarks, and leaves out duplicates, cut-off outlines and "
        "gross outliers. Each is named.",
    )  # fmt: skip
    mirror: bool = setting(
        False, "Mirror shapes to face one way",
        "Reflects every shape that then lies nearer to the mean, for animals or objects seen from either side.",
    )  # fmt: skip
    flip: bool = setting(False, "Turn upside down", "For tables whose y runs upwards. The figures do not change.")
    points: int = setting(
        100, "Points on an outline", "How many evenly spaced points stand for an outline.",
        low=12, high=400,
    )  # fmt: skip


_DEFAULTS = SampleSettings()


@dataclass(frozen=True, eq=False)
class Sample(Drawn):
    """Shapes whose points correspond by number. They keep the positions and units of their files."""

    points: Array  # (n, p, 2)
    sources: tuple[Shape, ...]  # what each was made from
    paths: tuple[Array, ...]  # runs of point numbers that are drawn as lines
    outlines: bool = False
    problems: tuple[Problem, ...] = ()  # everything that was guessed, mended or left out, `flags` included
    flags: tuple[Flag, ...] = ()  # the findings of the quality check
    numbers: tuple[int, ...] = ()  # each shape's place among those that were given to `make_sample`

    def __repr__(self) -> str:
        return f"<Sample: {self.summary}, {counted(len(self.problems), 'problem')}>"

    @property
    def names(self) -> list[str]:
        return [shape.name for shape in self.sources]

    @property
    def labels(self) -> list[str]:
        return sorted({shape.label for shape in self.sources} - {""})

    @cached_property
    def content_digest(self) -> str:
        return digest(self.points, self.paths, self.names)

    @property
    def summary(self) -> str:
        count, points = self.points.shape[:2]
        return f"{count:,} outlines of {points} points" if self.outlines else f"{count:,} shapes of {points} landmarks"

    def without(self, rows: Collection[int]) -> Sample:
        keep = [row for row in range(len(self.points)) if row not in rows]
        numbers = tuple(number for row, number in enumerate(self.numbers) if row not in rows)
        return replace(self, points=self.points[keep], sources=tuple(self.sources[n] for n in keep), numbers=numbers)


@one_blas_thread()
def make_sample(
    given: ShapeSet | Iterable[ArrayLike],
    settings: SampleSettings = _DEFAULTS,
    *,
    like: Sample | None = None,
    keep: Collection[str] = (),
) -> Sample:
    """Puts the shapes' points in correspondence, and mends or leaves out the specimens that are plainly wrong.

    Args:
        given: What `load_shapes` returns, an (n, p, 2) array, or a list of (p, 2) arrays that may differ in length.
            NaN marks a missing point. Arrays are named by their index, from "0".
        settings: Whether the points are landmarks or outlines, and whether they are checked or mirrored.
        like: An earlier result, such as the training shapes, for these to correspond with and be judged against.
        keep: The names of specimens to use as they are given, whatever the quality check finds.

    Returns:
        The (n, p, 2) `points` and their `names`. `flags` has the check's findings, and `problems` has those and
        every other note in words.
    """
    given = given if isinstance(given, ShapeSet) else ShapeSet.of_arrays(given)
    keep, problems = {keep} if isinstance(keep, str) else set(keep), list(given.problems)
    shapes = _usable(dict(enumerate(given.shapes)), problems)
    outlines = like.outlines if like else _are_outlines(list(shapes.values()), settings.read_as, problems)
    if not outlines:
        shapes = _of_one_layout(shapes, like.sources[0] if like else None, problems)
    upright = np.array([1, -1 if settings.flip else 1])
    earlier = like.sources if like else ()
    trusted = like.points * upright if like else None
    review = Review([*earlier, *shapes.values()], [-1] * len(earlier) + list(shapes), keep, len(earlier), problems)
    points = (_outline_points if outlines else _landmark_points)(review, trusted, settings)
    if settings.check:
        quality.flag_outliers(review, points)
    flags = sorted((replace(flag, points=flag.points * upright) for flag in review.flags), key=lambda flag: flag.number)
    problems += [Problem(flag.name, flag.message) for flag in flags]
    rows = review.rows[len(earlier) :]
    if not rows:
        raise _none_left(problems)
    sources, numbers = tuple(review.shapes[row] for row in rows), tuple(review.numbers[row] for row in rows)
    ring = (closed_up(np.arange(settings.points)),)
    paths = ring if outlines else landmarks.drawn_paths(points[rows], sources[0].curves)
    return Sample(points[rows] * upright, sources, paths, outlines, tuple(problems), tuple(flags), numbers)


def require_variation(points: Array) -> None:
    """Raises advice if these (n, p, 2) shapes can show no modes."""
    if len(points) < MIN_SHAPES:
        found = "is only 1 shape" if len(points) == 1 else f"are only {len(points)} shapes"
        raise ShapewrightError(f"There {found}. Modes need at least {MIN_SHAPES}, and 20 or more to be trusted.")
    if distance(points, points[0]).max() < 1e-6:
        raise ShapewrightError(
            "The shapes are all the same but for position, size and rotation. Add shapes that differ."
        )


def _outline_points(review: Review, trusted: Array | None, settings: SampleSettings) -> Array:
    """A ring for every row of the review. Those that are left out play no part in matching the others."""
    rings = [shape.points[np.isfinite(shape.points).all(axis=1)] for shape in review.shapes]
    reference = None if trusted is None else align_all(trusted)[1]
    rings[: review.trusted] = () if trusted is None else trusted
    if settings.check:
        quality.flag_duplicates(review, rings.__getitem__)
        quality.flag_cut_off(review, rings.__getitem__)
    if settings.check and not settings.mirror and len(rows := review.rows) >= quality.MIN_JUDGED:
        for at in facing_away(outline_hands([rings[row] for row in rows]), review.trusted):
            if review.flag(rows[at], "mirrored", "It is a mirror image of the others.", rings[rows[at]]):
                rings[rows[at]] = rings[rows[at]] * (-1, 1)
    points = np.full((len(rings), settings.points, 2), np.nan)
    if trusted is not None:
        points[: review.trusted] = trusted
    if rows := review.rows[review.trusted :]:
        ordered = not any(review.shapes[row].outline for row in rows)
        matched, mirrored = match_outlines(
            [rings[row] for row in rows], settings.points, ordered=ordered, mirror=settings.mirror, reference=reference
        )
        matched[mirrored] *= -1, 1
        points[rows] = matched
    if review.flags:
        mean, faulty = align_all(points[review.rows])[1], [flag.points for flag in review.flags]
        drawn, _ = match_outlines(faulty, settings.points, ordered=False, mirror=False, reference=mean)
        review.flags = [replace(flag, points=ring) for flag, ring in zip(review.flags, drawn, strict=True)]
    return points


def _landmark_points(review: Review, trusted: Array | None, settings: SampleSettings) -> Array:
    """The points of every row of the review."""
    earlier, own = review.shapes[: review.trusted], list(review.shapes[review.trusted :])
    review.shapes = [*earlier, *landmarks.respaced(own, earlier[0] if earlier else None)]
    points = np.array([shape.points for shape in review.shapes], float)
    points[~np.isfinite(points).all(axis=2)] = np.nan
    if trusted is not None:
        points[: review.trusted] = trusted
    missing = np.isnan(points[..., 0]).sum(axis=1)
    if settings.check:
        quality.flag_duplicates(review, points.__getitem__)
    rows, reference = review.rows, None if trusted is None else align_all(trusted)[1]
    on_line = settings.read_as == "auto" and not own[0].curves and landmarks.traces_line(points)
    if settings.check or settings.mirror:
        reordered = renumber(np.nan_to_num(points), reference)[0] if on_line else None
        points = mend_landmarks(review, points, mirror=settings.mirror, check=settings.check, renumbered=reordered)
    points = landmarks.completed(points, rows)
    for row in np.intersect1d(np.flatnonzero(missing), rows):
        review.note(row, f"Missing points were estimated: {missing[row]}.")
    if on_line and (rows := [row for row in rows if row >= review.trusted]):
        in_order, changed = renumber(points[rows], reference)
        for at in np.flatnonzero(changed):
            if review.shapes[rows[at]].name not in review.keep:
                points[rows[at]] = in_order[at]
                review.note(rows[at], "Its points began elsewhere or ran the other way, and were renumbered.")
    return points


def _none_left(problems: list[Problem]) -> ShapewrightError:
    return ShapewrightError("No usable shapes." + "".join(f" {p.file}: {p.message}" for p in problems[-1:]))


def _usable(shapes: dict[int, Shape], problems: list[Problem]) -> dict[int, Shape]:
    usable = {}
    for number, shape in shapes.items():
        known = shape.points[np.isfinite(shape.points).all(axis=1)]
        if len(known) < 3:
            problems.append(Problem(shape.name, "Left out: a shape needs at least three points."))
        elif 2 * len(known) < len(shape.points):
            problems.append(Problem(shape.name, "Left out: most of its points are missing."))
        elif not 1e-100 < np.abs(known - known[0]).max() < 1e100:
            problems.append(Problem(shape.name, "Left out: its points all coincide or are out of range."))
        else:
            usable[number] = shape
    if not usable:
        raise _none_left(problems)
    return usable


def _of_one_layout(shapes: dict[int, Shape], like: Shape | None, problems: list[Problem]) -> dict[int, Shape]:
    wanted = landmarks.layout(like) if like else landmarks.usual_layout(list(shapes.values()))
    alike = {}
    for number, shape in shapes.items():
        if landmarks.layout(shape) == wanted:
            alike[number] = shape
        else:
            has, usual = landmarks.layout_text(landmarks.layout(shape)), landmarks.layout_text(wanted)
            problems.append(Problem(shape.name, f"Left out: it has {has} where the others have {usual}."))
    if not alike:
        raise _none_left(problems)
    return alike


def _are_outlines(shapes: list[Shape], read_as: str, problems: list[Problem]) -> bool:
    if read_as != "auto":
        return read_as == "outlines"
    if any(shape.outline for shape in shapes) or all(landmarks.layout(shape) == (0, 0, 1) for shape in shapes):
        return True
    if any(shape.curves and shape.curves[0] < len(shape.points) for shape in shapes):
        return False
    counts = Counter(len(shape.points) for shape in shapes)
    count, sharing = counts.most_common(1)[0]
    if sharing > len(shapes) / 2:
        usual = spaced(np.array([shape.points for shape in shapes if len(shape.points) == count]), 200)
        usual = usual[np.isfinite(usual).all(axis=(1, 2))]
        if not len(usual) or not landmarks.traces_line(usual):
            return False
        steps = np.abs(np.diff(as_complex(usual), append=as_complex(usual)[:, :1]))
        # A ring has no step, the closing one included, that leaps across the shape.
        if count >= _DENSE_RING and np.median(steps.max(axis=1) / steps.sum(axis=1)) < 0.06:
            return True
        outlines = sharing < 0.8 * len(shapes)
    else:
        on_lines = np.mean([landmarks.traces_line(shapes[at].points[None]) for at in spread(len(shapes), 50)]) > 0.5
        # Two counts are two landmark schemes mixed, and close counts are one scheme with points forgotten.
        outlines = bool(on_lines) or (len(counts) > 2 and min(counts) < _NEARLY * max(counts))
    if len(counts) > 1 and min(counts) < _DENSE_RING and (outlines or sharing <= len(shapes) / 2):
        read, other = ("outlines", "landmarks") if outlines else ("landmarks", "outlines")
        message = f"The shapes have from {min(counts)} to {max(counts)} points, and were read as {read}."
        problems.append(Problem(shapes[0].file or shapes[0].name, f"{message} If they are not, set read_as={other}."))
    return outlines
