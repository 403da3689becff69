"""The record of the quality check: which specimens look wrong, and what was done about each."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from ..base.arrays import Array
from ..data.counts import counted
from ..data.dataset import Problem
from ..data.shapes import Shape

LEFT_OUT, MENDED, KEPT = "left out", "mended", "kept"
# What the check does about each kind of fault, and how a message says so.
REMEDIES = {
    "duplicate": (LEFT_OUT, "It was left out."),
    "cut-off": (LEFT_OUT, "It was left out."),
    "outlier": (LEFT_OUT, "It was left out."),
    "mirrored": (MENDED, "It was reflected to match."),
    "swapped": (MENDED, "They were put in order."),
    "misplaced": (MENDED, "An estimate from the other specimens was used instead."),
    "unusual": (KEPT, "It may be real, so it stays in."),
}


@dataclass(frozen=True, eq=False)
class Flag:
    """One finding of the quality check."""

    name: str  # the specimen's
    number: int  # its place among the shapes that were given
    kind: str  # a key of `REMEDIES`
    cause: str
    action: str  # `LEFT_OUT`, `MENDED` or `KEPT`
    points: Array = field(repr=False)  # (p, 2) as given, numbered like the sample's points
    landmarks: tuple[int, ...] = ()  # those at fault, counted from 0

    @property
    def overruled(self) -> bool:
        """Whether the user asked for the specimen as it was given."""
        return self.action != REMEDIES[self.kind][0]

    @property
    def message(self) -> str:
        return f"{self.cause} {'It was kept as given, as asked.' if self.overruled else REMEDIES[self.kind][1]}"


def tally(flags: Sequence[Flag]) -> str:
    """Such as "2 specimens left out, 1 mended". A specimen with several findings counts once, by the gravest."""
    order = KEPT, MENDED, LEFT_OUT
    fates = {(flag.name, flag.number): flag.action for flag in sorted(flags, key=lambda flag: order.index(flag.action))}
    counts = Counter(fates.values())
    first, *rest = (action for action in reversed(order) if counts[action])
    return ", ".join([f"{counted(counts[first], 'specimen')} {first}", *(f"{counts[a]:,} {a}" for a in rest)])


@dataclass
class Review:
    """The check in progress. A row is a place in `shapes`.

    The first `trusted` rows have passed an earlier check. The others are judged against them, and they never change.
    """

    shapes: Sequence[Shape]
    numbers: Sequence[int]
    keep: Collection[str] = ()
    trusted: int = 0
    problems: list[Problem] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    left_out: set[int] = field(default_factory=set)

    @property
    def rows(self) -> list[int]:
        """Those that have not been left out."""
        return [row for row in range(len(self.shapes)) if row not in self.left_out]

    def flag(self, row: int, kind: str, cause: str, points: Array, landmarks: Collection[int] = ()) -> bool:
        """Records a finding, and tells whether its remedy applies."""
        if row < self.trusted:
            return False
        name = self.shapes[row].name
        action = KEPT if name in self.keep else REMEDIES[kind][0]
        self.flags.append(Flag(name, self.numbers[row], kind, cause, action, points.copy(), tuple(map(int, landmarks))))
        if action == LEFT_OUT:
            self.left_out.add(row)
        return action != KEPT

    def note(self, row: int, message: str) -> None:
        if row >= self.trusted:
            self.problems.append(Problem(self.shapes[row].name, message))
