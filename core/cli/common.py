"""Options and output that commands share."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
from tqdm import tqdm

from ..base.errors import ShapewrightError
from ..base.progress import Progress
from ..base.text import terminal_text
from ..data.dataset import Dataset, Problem

_PROBLEMS_SHOWN = 10


def _pairs(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    for pair in given:
        if "=" not in pair:
            raise ShapewrightError(f"--set takes KEY=VALUE, not {pair!r}.")
    return {key.strip(): value for key, _, value in (pair.partition("=") for pair in given)}


EXISTING = click.Path(exists=True, path_type=Path)
OUTPUT = click.Path(dir_okay=False, path_type=Path)

data_argument = click.argument("data", nargs=-1, required=True, type=EXISTING)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
seed_option = click.option("--seed", type=click.IntRange(0), default=0, help="Seed of every random choice.")
set_option = click.option(
    "--set", "changes", multiple=True, metavar="KEY=VALUE", callback=_pairs, help="Change a setting. May be repeated."
)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on stderr. It appears with the first report, so that an early error stands alone."""
    bars: list[tqdm] = []

    def show(step: str, done: float) -> None:
        if not bars:
            bars.append(tqdm(total=100, desc=step, bar_format="{desc:32.32} {percentage:3.0f}%|{bar}| {elapsed}"))
        bars[0].set_description_str(step, refresh=False)
        bars[0].update(round(100 * done) - bars[0].n)

    try:
        yield show
    finally:
        for bar in bars:
            bar.close()


def read_data(paths: Sequence[Path], progress: Progress) -> Dataset:
    from ..formats.load import load_dataset  # not every command reads files

    dataset = load_dataset(*paths, progress=progress)
    report_problems(dataset.problems, rest="; `inspect` lists them")
    return dataset


def report_problems(problems: Sequence[Problem], lead: str = "Warning:", rest: str = "") -> None:
    """A line on stderr for each of the first problems, and one that counts the others."""
    from ..formats.load import describe

    for problem in problems[:_PROBLEMS_SHOWN]:
        tqdm.write(f"{lead} {terminal_text(describe(problem))}", file=sys.stderr)
    if (more := len(problems) - _PROBLEMS_SHOWN) > 0:
        tqdm.write(f"{lead} {more:,} more{rest}.", file=sys.stderr)
