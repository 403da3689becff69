"""What a benchmark reports: tables, each with its method and perhaps a plot."""

from collections.abc import Sequence
from dataclasses import dataclass

Cell = str | int | float | None  # a float is shown to three significant figures, None as a dash


@dataclass(frozen=True)
class Plot:
    """Columns of a table, by name. Bars if `x` holds text, lines if it holds numbers."""

    x: str
    y: Sequence[str]
    unit: str = ""  # the title of the value axis
    log: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    method: str  # one paragraph: what was measured, on what, and how
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    plot: Plot | None = None

    def __post_init__(self) -> None:
        if any(len(row) != len(self.columns) for row in self.rows):
            raise ValueError(f"Every row of {self.title!r} needs {len(self.columns)} cells.")

    def column(self, name: str) -> list[Cell]:
        index = self.columns.index(name)
        return [row[index] for row in self.rows]

    def markdown(self) -> str:
        rule = ["---" if all(isinstance(cell, str) for cell in self.column(name)) else "---:" for name in self.columns]
        lines = [self.columns, rule, *([show(cell) for cell in row] for row in self.rows)]
        return f"### {self.title}\n\n{self.method}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


def show(cell: Cell) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, str):
        return cell.replace("|", r"\|")
    if isinstance(cell, float) and abs(cell) < 99.95:
        return f"{cell:#.3g}"
    return f"{cell:,.0f}"
