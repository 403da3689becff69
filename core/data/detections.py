"""What the detector found in one photo."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..base.arrays import Array
from ..base.display import notebook_figures
from ..base.errors import ShapewrightError
from ..geometry.polylines import fill_rings, rings_of

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

# The curves of one object, each (n, 2). A closed curve repeats its first point.
Outline = tuple[Array, ...]

_TUPLES = ("labels", "outlines", "guesses", "landmarks")
_ARRAYS = ("boxes", "scores", "angles", "groups")


@dataclass(frozen=True, eq=False, repr=False)
class Detections:
    """Parallel rows, best first, in the photo's upright pixels.

    Index it by a number, a slice, a list of rows or a boolean mask; each gives `Detections`. Iterating gives the rows
    one at a time, and a single row has `label`, `box`, `score` and `outline`.
    """

    labels: tuple[str, ...] = ()
    boxes: Array = field(default_factory=lambda: np.empty((0, 4)))  # (n, 4) of x0, y0, x1, y1
    scores: Array = field(default_factory=lambda: np.empty(0))  # 0 to 1; the calibrated threshold is 0.5
    outlines: tuple[Outline, ...] = ()  # an empty outline where none was fitted
    guesses: tuple[Outline, ...] = ()  # the shape from which each fit started
    terms: dict[str, Array] = field(default_factory=dict)  # their sum is the score's log-odds
    angles: Array = field(default_factory=lambda: np.empty(0))  # degrees clockwise on screen from the learnt pose
    groups: Array = field(default_factory=lambda: np.empty(0, int))  # the shape group within the class, from 0
    landmarks: tuple[Array | None, ...] = ()  # (p, 2) for each row, or None where none were learnt
    size: tuple[int, int] | None = None  # the photo's width and height

    def __post_init__(self) -> None:
        count = len(self)
        blanks = {"outlines": ((),) * count, "guesses": ((),) * count, "landmarks": (None,) * count}
        for name, blank in (blanks | {"angles": np.zeros(count), "groups": np.zeros(count, int)}).items():
            if not len(getattr(self, name)):
                object.__setattr__(self, name, blank)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: int | slice | Sequence[int] | Array) -> Self:
        picked = np.atleast_1d(np.arange(len(self))[rows])
        columns: dict[str, Any] = {name: tuple(getattr(self, name)[row] for row in picked) for name in _TUPLES}
        columns |= {name: getattr(self, name)[picked] for name in _ARRAYS}
        return replace(self, **columns, terms={name: values[picked] for name, values in self.terms.items()})

    take = __getitem__

    def __iter__(self) -> Iterator[Self]:
        return (self[row] for row in range(len(self)))

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {label!r}" for label, count in Counter(self.labels).items())
        return f"Detections({counts or 'none'})"

    @property
    def label(self) -> str:
        return self._only(self.labels)

    @property
    def box(self) -> Array:
        return self._only(self.boxes)

    @property
    def score(self) -> float:
        return float(self._only(self.scores))

    @property
    def outline(self) -> Outline:
        return self._only(self.outlines)

    @property
    def masks(self) -> Array:
        """(n, height, width) booleans: the pixels inside each outline, or inside the box where there is none."""
        if self.size is None:
            raise ShapewrightError("These detections do not know their photo's size. Give them size=(width, height).")
        masks = np.empty((len(self), self.size[1], self.size[0]), bool)
        for mask, outline, box in zip(masks, self.outlines, self.boxes, strict=True):
            mask[:] = fill_rings(rings_of(outline) or [box[[[0, 1], [2, 1], [2, 3], [0, 3]]]], *self.size)
        return masks

    def to_pandas(self) -> pd.DataFrame:
        """A row for each detection, with its label, score, box, angle and group."""
        import pandas as pd

        corners = dict(zip(("x0", "y0", "x1", "y1"), self.boxes.T, strict=True))
        return pd.DataFrame(
            {"label": self.labels, "score": self.scores, **corners, "angle": self.angles, "group": self.groups}
        )

    def to_supervision(self, labels: Sequence[str] | None = None) -> Any:
        """A `supervision.Detections` with masks.

        Args:
            labels: The classes, whose places become `class_id`. Pass `model.labels`, so that the ids agree between
                photos. By default, the classes found here, sorted.
        """
        try:
            import supervision
        except ImportError as error:
            raise ShapewrightError("This needs the supervision package: pip install supervision.") from error
        names = list(sorted(set(self.labels)) if labels is None else labels)
        if missing := set(self.labels) - set(names):
            raise ShapewrightError(f"The labels given lack {missing.pop()!r}, which was found.")
        return supervision.Detections(
            xyxy=self.boxes, mask=self.masks if self.size else None, confidence=self.scores,
            class_id=np.array([names.index(label) for label in self.labels], int),
            data={"class_name": np.array(self.labels, str)},
        )  # fmt: skip

    def plot(self, image: Any) -> go.Figure:
        """A Plotly figure of the outlines and scores.

        Args:
            image: The photo that was searched, as a path, a `Photo`, a PIL image or an array.
        """
        return notebook_figures().detections_plot(self, image)

    def _only(self, column: Sequence[Any] | Array) -> Any:
        if len(self) != 1:
            raise AttributeError(f"There are {len(self)} detections here, not one. Pick a row first, as in found[0].")
        return column[0]


def combine(parts: Sequence[Detections]) -> Detections:
    """The rows of all, which come from one photo, best first. A term that one lacks is zero."""
    parts = [Detections(), *parts]
    names = dict.fromkeys(name for part in parts for name in part.terms)
    columns: dict[str, Any] = {name: sum((getattr(part, name) for part in parts), ()) for name in _TUPLES}
    columns |= {name: np.concatenate([getattr(part, name) for part in parts]) for name in _ARRAYS}
    terms = {name: np.concatenate([part.terms.get(name, np.zeros(len(part))) for part in parts]) for name in names}
    whole = Detections(**columns, terms=terms, size=parts[-1].size)
    return whole[np.argsort(-whole.scores, kind="stable")]
