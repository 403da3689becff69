"""Landmarks, curves and outlines of several specimens brought to one layout, with missing points estimated."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ..base.arrays import Array, spaced
from ..base.errors import ShapewrightError
from ..data.counts import counted
from ..data.shapes import Shape
from ..geometry.polylines import closed_up, resample
from ..geometry.procrustes import as_complex, normalise
from .modes import fit_modes
from .outlines import match_to_landmarks
from .settings import ModeSettings

MIN_LINE = 20  # Fewer points are too few to tell a line from scattered landmarks.


def layout(shape: Shape) -> tuple[int, int, int]:
    """The numbers of landmarks, open curves and closed outlines."""
    return shape.landmark_count, len(shape.curves) - shape.closed, shape.closed


def layout_text(counts: tuple[int, int, int]) -> str:
    parts = zip(counts, ("landmark", "curve", "outline"), strict=True)
    return " and ".join(counted(count, noun) for count, noun in parts if count)


def usual_layout(shapes: list[Shape]) -> tuple[int, int, int]:
    """The most common one. In a tie the fullest wins, as landmarks are more often forgotten than added."""
    counts = Counter(map(layout, shapes))
    return max(counts, key=lambda found: (counts[found], found))


def respaced(shapes: list[Shape], like: Shape | None) -> list[Shape]:
    """Shapes of one layout, with as many points on each curve as most have, or as `like` has."""
    curves = like.curves if like else Counter(shape.curves for shape in shapes).most_common(1)[0][0]
    opened = len(curves) - shapes[0].closed
    # Where one shape's curve must be respaced, everyone's must, or the points would not correspond.
    uneven = {n for shape in shapes for n in range(opened) if shape.curves[n] != curves[n]}
    if not uneven and opened == len(curves):
        return shapes

    def split(shape: Shape) -> tuple[Array, list[Array]]:
        landmarks, *parts = np.split(shape.points, np.cumsum([shape.landmark_count, *shape.curves[:-1]]))
        parts = [resample(part, curves[n], closed=False) if n in uneven else part for n, part in enumerate(parts)]
        return np.concatenate([landmarks, *parts[:opened]]), parts[opened:]

    fixed, rings = zip(*map(split, [like, *shapes] if like else shapes), strict=True)
    closed = match_to_landmarks(np.array(fixed), rings, curves[opened:]) if opened < len(curves) else []
    points = np.concatenate([np.array(fixed), *closed], axis=1)[bool(like) :]
    return [replace(shape, points=own, curves=curves) for shape, own in zip(shapes, points, strict=True)]


def completed(points: Array, rows: list[int]) -> Array:
    """The (n, p, 2) points, with the missing ones of `rows` estimated from how the complete ones of `rows` vary."""
    known = np.isfinite(points[..., 0])
    complete = [row for row in rows if known[row].all()]
    if len(complete) == len(rows):
        return points
    if not complete:
        raise ShapewrightError("Every shape has missing points. Add a complete one, or remove those landmarks.")
    model = fit_modes(spaced(points[complete], 500), ModeSettings(kernel="linear", count=30)).pca
    points = points.copy()
    for row in set(rows).difference(complete):
        points[row, ~known[row]] = model.constrain(points[row], known[row] * 1.0, rounds=5)[~known[row]]
    return points


def traces_line(points: Array) -> bool:
    """Whether successive points of the (n, p, 2) shapes mostly carry on in one direction."""
    steps = np.diff(as_complex(spaced(points, 200)))
    turns = np.abs(np.angle(steps[:, 1:] * steps[:, :-1].conj()))
    turns = turns[np.isfinite(turns)]
    return points.shape[1] >= MIN_LINE and len(turns) > 0 and bool(np.median(turns) < np.radians(35))


def drawn_paths(points: Array, curves: tuple[int, ...]) -> tuple[Array, ...]:
    """Each curve, or else the runs of landmarks that follow a line. One that ends where it began is closed."""
    z, numbers = as_complex(normalise(spaced(points, 200))), np.arange(points.shape[1])

    def steps(run: Array) -> Array:
        return np.median(np.abs(np.diff(z[:, closed_up(run)])), axis=0)

    if curves:
        runs = np.split(numbers, len(numbers) - np.cumsum(curves[::-1])[::-1])[1:]
    elif traces_line(points):
        lengths = steps(numbers)
        runs = np.split(numbers, np.flatnonzero(lengths[:-1] > 3.5 * np.median(lengths)) + 1)
    else:
        runs = []
    runs = [run for run in runs if len(run) > 1]
    return tuple(closed_up(run) if steps(run)[-1] <= 1.2 * steps(run)[:-1].max() else run for run in runs)
