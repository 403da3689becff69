"""Shapes from files made ready for modes: as many points in each, matching by number, none missing."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Array, spaced
from ..base.digest import digest
from ..base.errors import ShapewrightError
from ..base.settings import SettingsBase, setting
from ..data.dataset import Problem
from ..data.shapes import Shape, ShapeSet
from ..geometry.polylines import closed_up, resample
from ..geometry.procrustes import align_all, as_complex, distance, normalise
from .modes import fit_modes
from .outlines import match_outlines, renumber
from .settings import ModeSettings

MIN_SHAPES = 3
_DENSE_RING = 60  # a smooth ring of this many points is an outline; nobody places so many landmarks on one
_MIN_LINE = 20  # fewer points are too few to tell a line from scattered landmarks


@dataclass(frozen=True)
class SampleSettings(SettingsBase):
    read_as: str = setting(
        "auto", "Read the points as",
        "Landmarks match by number. Outlines are respaced and begun at matching places. Auto takes silhouettes, "
        "polygons, dense rings and rings that differ in point count as outlines.",
        choices=("auto", "landmarks", "outlines"),
    )  # fmt: skip
    mirror: bool = setting(False, "Mirror outlines to face one way", "For animals or objects seen from either side.")
    flip: bool = setting(False, "Turn upside down", "For tables whose y runs upwards. The figures do not change.")
    points: int = setting(
        100, "Points on an outline", "How many evenly spaced points stand for an outline.",
        low=12, high=400,
    )  # fmt: skip


_DEFAULTS = SampleSettings()


@dataclass(frozen=True, eq=False)
class Sample:
    points: Array  # (n, p, 2)
    sources: tuple[Shape, ...]  # what each was made from
    paths: tuple[Array, ...]  # runs of point numbers that are drawn as lines
    outlines: bool = False
    problems: tuple[Problem, ...] = ()  # shapes left out or mended

    @property
    def names(self) -> list[str]:
        return [shape.name for shape in self.sources]

    @cached_property
    def content_digest(self) -> str:
        return digest(self.points, self.paths, self.names)

    @property
    def summary(self) -> str:
        count, points = self.points.shape[:2]
        return f"{count:,} outlines of {points} points" if self.outlines else f"{count:,} shapes of {points} landmarks"

    def without(self, numbers: set[int]) -> "Sample":
        keep = [number for number in range(len(self.points)) if number not in numbers]
        return replace(self, points=self.points[keep], sources=tuple(self.sources[number] for number in keep))


def make_sample(given: ShapeSet, settings: SampleSettings = _DEFAULTS, *, like: Sample | None = None) -> Sample:
    """The usable shapes in correspondence with each other, or with those of `like`."""
    problems = list(given.problems)
    shapes = _usable(given.shapes, problems)
    if not shapes:
        raise _none_left(problems)
    reference = align_all(like.points)[1] * (1, -1 if settings.flip else 1) if like else None
    outlines = like.outlines if like else _are_outlines(shapes, settings.read_as)
    if outlines:
        rings = [shape.points[np.isfinite(shape.points).all(axis=1)] for shape in shapes]
        ordered = not any(shape.outline for shape in shapes)
        points, mirrored = match_outlines(
            rings, settings.points, ordered=ordered, mirror=settings.mirror, reference=reference
        )
        points[mirrored] *= -1, 1
        paths: tuple[Array, ...] = (closed_up(np.arange(settings.points)),)
    else:
        shapes = _alike(shapes, like.sources[0] if like else None, problems)
        points = _completed(shapes, like, problems)
        if settings.read_as == "auto" and not shapes[0].curves and _traces_line(points):
            points, changed = renumber(points, reference)
            message = "Its points began elsewhere or ran the other way, and were renumbered."
            problems += [Problem(shapes[number].name, message) for number in np.flatnonzero(changed)]
        paths = _paths(points, shapes[0].curves)
    return Sample(points * (1, -1 if settings.flip else 1), tuple(shapes), paths, outlines, tuple(problems))


def require_variation(points: Array) -> None:
    """Advise if these (n, p, 2) shapes can show no modes."""
    if len(points) < MIN_SHAPES:
        found = "is only 1 shape" if len(points) == 1 else f"are only {len(points)} shapes"
        raise ShapewrightError(f"There {found}. Modes need at least {MIN_SHAPES}, and 20 or more to be trusted.")
    if distance(points, points[0]).max() < 1e-6:
        raise ShapewrightError(
            "The shapes are all the same but for position, size and rotation. Add shapes that differ."
        )


def _none_left(problems: list[Problem]) -> ShapewrightError:
    return ShapewrightError("No usable shapes." + "".join(f" {p.file}: {p.message}" for p in problems[-1:]))


def _usable(shapes: tuple[Shape, ...], problems: list[Problem]) -> list[Shape]:
    usable = []
    for shape in shapes:
        known = shape.points[np.isfinite(shape.points).all(axis=1)]
        if len(known) < 3:
            problems.append(Problem(shape.name, "Left out: a shape needs at least three points."))
        elif 2 * len(known) < len(shape.points):
            problems.append(Problem(shape.name, "Left out: most of its points are missing."))
        elif not 1e-100 < np.abs(known - known[0]).max() < 1e100:
            problems.append(Problem(shape.name, "Left out: its points all coincide or are out of range."))
        else:
            usable.append(shape)
    return usable


def _are_outlines(shapes: list[Shape], read_as: str) -> bool:
    if read_as != "auto":
        return read_as == "outlines"
    if any(shape.outline for shape in shapes):
        return True
    if any(shape.curves and shape.curves[0] < len(shape.points) for shape in shapes):
        return False
    count, sharing = Counter(len(shape.points) for shape in shapes).most_common(1)[0]
    if sharing <= len(shapes) / 2:  # but for two small counts, which are two landmark schemes mixed
        return count >= _MIN_LINE or len(set(map(_layout, shapes))) > 2
    usual = spaced(np.array([shape.points for shape in shapes if len(shape.points) == count]), 200)
    usual = usual[np.isfinite(usual).all(axis=(1, 2))]
    if not len(usual) or not _traces_line(usual):
        return False
    steps = np.abs(np.diff(as_complex(usual), append=as_complex(usual)[:, :1]))
    # A ring has no step, the closing one included, that leaps across the shape.
    is_ring = np.median(steps.max(axis=1) / steps.sum(axis=1)) < 0.06
    return bool(is_ring and count >= _DENSE_RING or sharing < 0.8 * len(shapes))


def _traces_line(points: Array) -> bool:
    """Whether successive points of the (n, p, 2) shapes mostly carry on in one direction."""
    steps = np.diff(as_complex(spaced(points, 200)))
    turns = np.abs(np.angle(steps[:, 1:] * steps[:, :-1].conj()))
    return points.shape[1] >= _MIN_LINE and bool(np.median(turns) < np.radians(35))


def _layout(shape: Shape) -> tuple[int, int]:
    return len(shape.points) - sum(shape.curves), len(shape.curves)


def _alike(shapes: list[Shape], model: Shape | None, problems: list[Problem]) -> list[Shape]:
    """The shapes with the usual numbers of landmarks and curves, each curve with its usual number of points."""
    layout = _layout(model) if model else Counter(map(_layout, shapes)).most_common(1)[0][0]
    for shape in shapes:
        if _layout(shape) != layout:
            has, wanted = (f"{a} landmarks" + (f" and {b} curves" if b else "") for a, b in (_layout(shape), layout))
            problems.append(Problem(shape.name, f"Left out: it has {has} where the others have {wanted}."))
    shapes = [shape for shape in shapes if _layout(shape) == layout]
    if not shapes:
        raise _none_left(problems)
    curves = model.curves if model else Counter(shape.curves for shape in shapes).most_common(1)[0][0]
    # Where one shape's curve must be respaced, everyone's must, or the points would not correspond.
    uneven = {number for shape in shapes for number, count in enumerate(shape.curves) if count != curves[number]}
    return [_respaced(shape, curves, uneven) for shape in shapes] if uneven else shapes


def _respaced(shape: Shape, curves: tuple[int, ...], uneven: set[int]) -> Shape:
    landmarks, *parts = np.split(shape.points, np.cumsum([_layout(shape)[0], *shape.curves[:-1]]))
    parts = [resample(part, curves[n], closed=False) if n in uneven else part for n, part in enumerate(parts)]
    return replace(shape, points=np.concatenate([landmarks, *parts]), curves=curves)


def _completed(shapes: list[Shape], like: Sample | None, problems: list[Problem]) -> Array:
    """The points, with missing ones estimated from how the complete shapes vary."""
    points = np.array([shape.points for shape in shapes], float)
    known = np.isfinite(points).all(axis=2)
    complete = known.all(axis=1)
    if complete.all():
        return points
    whole = points[complete] if complete.any() or not like else like.points
    if not len(whole):
        raise ShapewrightError("Every shape has missing points. Add a complete one, or remove those landmarks.")
    model = fit_modes(spaced(whole, 500), ModeSettings(kernel="linear", count=30)).pca
    for number in np.flatnonzero(~complete):
        missing = ~known[number]
        points[number, missing] = model.constrain(points[number], known[number] * 1.0, rounds=5)[missing]
        problems.append(Problem(shapes[number].name, f"Missing points were estimated: {missing.sum()}."))
    return points


def _paths(points: Array, curves: tuple[int, ...]) -> tuple[Array, ...]:
    """Each curve, or else the runs of landmarks that follow a line. One that ends where it began is closed."""
    z, numbers = as_complex(normalise(spaced(points, 200))), np.arange(points.shape[1])

    def steps(run: Array) -> Array:
        return np.median(np.abs(np.diff(z[:, closed_up(run)])), axis=0)

    if curves:
        runs = np.split(numbers, len(numbers) - np.cumsum(curves[::-1])[::-1])[1:]
    elif _traces_line(points):
        lengths = steps(numbers)
        runs = np.split(numbers, np.flatnonzero(lengths[:-1] > 3.5 * np.median(lengths)) + 1)
    else:
        runs = []
    runs = [run for run in runs if len(run) > 1]
    return tuple(closed_up(run) if steps(run)[-1] <= 1.2 * steps(run)[:-1].max() else run for run in runs)
