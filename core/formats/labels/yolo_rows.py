"""What the numbers of a YOLO row mean: a box, a polygon or a pose, and perhaps a confidence and a track id."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array
from ..documents import Unreadable
from .records import keypoints, number

_REACH = 2  # A box may pass the border, but a fraction this large is in pixels, or is no coordinate.
_SLACK = 0.05


@dataclass(frozen=True)
class Layout:
    box: list[float]  # the centre, width and height; empty for a polygon
    polygon: Array | None = None
    landmarks: Array | None = None
    extra: bool = False  # Columns after the coordinates were passed over.
    scored: bool = False  # The first of them is a confidence.


def layout_of(fields: list[str], keypoint_shape: tuple[int, int] | None) -> Layout:
    """`fields` are those after the class. `keypoint_shape` is the `kpt_shape` of the data set's YAML."""
    numeric = next((n for n in range(4, len(fields)) if fields[n][:1].isalpha()), len(fields))
    values = [number(field, ",") if "," in field else number(field) for field in fields[:numeric]]
    if len(values) < 4:
        raise Unreadable(f"It has {len(fields) + 1} fields: a box has 5, and a polygon an odd number from 7 up.")
    if max(map(abs, values[:4])) > _REACH:
        raise Unreadable("YOLO wants fractions of the photo's size, from 0 to 1, and these look like pixels.")
    if len(fields) == 4:
        return Layout(values)

    shape = keypoint_shape or _evident_pose(values)
    polygon = landmarks = None
    if shape and len(values) >= (used := 4 + shape[0] * shape[1]):
        landmarks = keypoints(values[4:used], shape[1])
    elif shape and len(values) > 6:
        raise Unreadable(f"It does not have the {shape[0]} keypoints that kpt_shape declares.")
    elif (used := 4 if shape else _coordinate_count(values, fields)) > 4:
        polygon = np.reshape(values[:used], (-1, 2))
    scored = len(values) > used and 0 < values[used] < 1
    return Layout(values[:4] if polygon is None else [], polygon, landmarks, len(fields) > used + scored, scored)


def _coordinate_count(values: list[float], fields: list[str]) -> int:
    count = next((n for n in range(4, len(values)) if abs(values[n]) >= _REACH), len(values))
    if len(values) - count > 3:
        raise Unreadable("Its points are not all fractions of the photo's size. If they are keypoints, add data.yaml.")
    if count < 8:
        # Six fractions are a triangle, unless one of the last two is written as a whole number, as an id is.
        plain = count == len(fields) == 6 and not any(field.isdecimal() and int(field) for field in fields[4:])
        return 6 if plain else 4
    if count == len(fields) and count % 2 == 0 and fields[-1] == "1" and max(values[1:-2:2]) < 1 - 2 * _SLACK:
        return count - 2  # The last pair is a confidence and the first track's id, not a spike to the photo's edge.
    return count - count % 2


def _evident_pose(values: list[float]) -> tuple[int, int] | None:
    """With no YAML to say so, a pose shows by its visibility flags, or by points that fill the row's box."""
    rest = np.array(values[4:])
    if len(rest) < 3:
        return None
    centre, size = np.array(values[:2]), np.array(values[2:4])
    for columns in (3, 2):
        rows = rest[: len(rest) - len(rest) % columns].reshape(-1, columns)
        if len(rest) % columns > 1:
            continue
        flagged = columns == 3 and not len(rest) % 3 and np.isin(rows[:, 2], (0, 1, 2)).all()
        if flagged and (rows[:, :2] < _REACH).all() and ((rows[:, 2] == 2).any() or len(rows) > 2):
            return len(rows), 3
        seen = rows[rows[:, :2].any(axis=1), :2]
        if len(seen) > 2:
            low, high = seen.min(axis=0), seen.max(axis=0)
            inside = (abs(seen - centre) <= (0.5 + _SLACK) * size).all()
            if inside and (high - low >= 0.6 * size).all() and (abs((low + high) / 2 - centre) <= 0.1 * size).all():
                return len(rows), columns
    return None
