"""`modes`: PCA beside kernel PCA on landmarks, outlines or silhouettes."""

import json
from dataclasses import asdict, dataclass
from itertools import zip_longest
from pathlib import Path

import click
import numpy as np

from ..base.errors import ShapewrightError
from ..base.outputs import write_outputs
from ..base.progress import Progress
from ..data.dataset import Problem
from ..data.shapes import ShapeSet
from ..deformation.modes import Modes
from ..deformation.review import Flag, tally
from ..deformation.sample import Sample, SampleSettings, make_sample
from ..deformation.scoreboard import Scoreboard, compare
from ..deformation.settings import ModeSettings
from ..measurement.sources import load_any_shapes
from ..pipeline.mode_files import FILES, export_file
from .common import EXISTING, json_option, progress_bar, report_problems, seed_option, set_option
from .guards import check_outputs


@dataclass(frozen=True)
class _Settings(ModeSettings, SampleSettings):
    """Both under plain keys, for `--set`."""


@click.command()
@click.argument("shapes", nargs=-1, required=True, type=EXISTING)
@click.option(
    "--test", multiple=True, type=EXISTING, help="Measure the error on these shapes, not by cross-validation."
)
@click.option("--label", help="Use only the shapes of this class.")
@click.option("--keep", multiple=True, metavar="NAME", help="Use this specimen as given, whatever the check finds.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Write scores, eigenvalues and mode shapes here."
)
@set_option
@seed_option
@json_option
def command(
    shapes: tuple[Path, ...],
    test: tuple[Path, ...],
    label: str | None,
    keep: tuple[str, ...],
    out: Path | None,
    changes: dict[str, str],
    seed: int,
    as_json: bool,
) -> None:
    """Compare PCA with kernel PCA on shapes.

    SHAPES are TPS, PTS or CSV files, the JSON of `detect`, silhouettes, photos on a plain background, photos with
    polygons or keypoints, or folders and zips of them.
    """
    settings = _Settings().updated(changes)
    check_outputs(*(out / name for name in FILES if out), inputs=(*shapes, *test))
    with progress_bar() as progress:
        given, held_out = (_load(sources, label, progress) for sources in (shapes, test))
        if unknown := set(keep) - {shape.name for shape in (*given.shapes, *held_out.shapes)}:
            raise ShapewrightError(f"No specimen is named {min(unknown)!r}. Give --keep a name from the warnings.")
        sample = make_sample(given, settings, keep=keep)
        unseen = make_sample(held_out, settings, like=sample, keep=keep) if test else None
        samples = [sample, unseen] if unseen else [sample]
        problems = [problem for one in samples for problem in one.problems]
        report_problems(problems, rest="; --json lists them")  # They may explain why too few shapes are left.
        modes, board = compare(
            sample.points, settings, test=unseen.points if unseen else None, seed=seed, progress=progress
        )
    flags = [flag for one in samples for flag in one.flags]
    if out:
        write_outputs(out, {name: export_file(name, modes, sample) for name in FILES})
    if as_json:
        report = _report(sample, modes, board, problems, flags)
        click.echo(json.dumps(report, default=np.ndarray.tolist))
    else:
        click.echo(_table(sample, modes, board, flags))


def _load(sources: tuple[Path, ...], label: str | None, progress: Progress) -> ShapeSet:
    if not sources:
        return ShapeSet(())
    found = load_any_shapes(*sources, progress=progress)
    if label is not None and label not in found.labels:
        raise ShapewrightError(
            f"No shape has the class {label!r}. The classes are: {', '.join(found.labels) or 'none'}."
        )
    return found if label is None else found.of_class(label)


def _report(
    sample: Sample, modes: Modes, board: Scoreboard, problems: list[Problem], flags: list[Flag]
) -> dict[str, object]:
    kernel = modes.kpca.components.kernel
    chosen = {"kernel": kernel.name, "sigma": modes.kpca.relative_sigma, "preimage": modes.kpca.preimage}
    return {
        "pca": asdict(board.pca),
        "kpca": asdict(board.kpca) | chosen,
        "shapes": len(sample.points),
        "points": sample.points.shape[1],
        "read_as": "outlines" if sample.outlines else "landmarks",
        "heldout": board.method,
        "winner": board.winner,
        "verdict": board.verdict,
        "classes": sample.labels,
        "flags": [{"specimen": flag.name, "kind": flag.kind, "action": flag.action} for flag in flags],
        "problems": [asdict(problem) for problem in problems],
    }


def _table(sample: Sample, modes: Modes, board: Scoreboard, flags: list[Flag]) -> str:
    columns = [
        [f"{value:{style}}" for value in getattr(record, name)]
        for name, style in (("heldout_error", ".4f"), ("variance_share", ".1%"))
        for record in (board.pca, board.kpca)
    ]
    rows: list[tuple[str, ...]] = [("Modes", "PCA error", "KPCA error", "PCA share", "KPCA share")]
    rows += [(str(count), *cells) for count, cells in enumerate(zip_longest(*columns, fillvalue=""), 1)]
    pooled = f", from {len(sample.labels)} classes together (--label chooses one)" * (len(sample.labels) > 1)
    undo = "--keep NAME uses one as given, and --set check=false all."
    return "\n".join([
        f"{sample.summary}{pooled}. {modes.kpca.summary}.",
        *([f"Quality check: {tally(flags)}. {undo}"] if flags else []),
        f"Errors are from {board.method}. Each share is of the variance in that model's own space.",
        "",
        *("".join(cell.rjust(12) for cell in row)[7:] for row in rows),
        "",
        board.verdict,
    ])  # fmt: skip
