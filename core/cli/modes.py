"""`modes`: PCA beside kernel PCA on landmarks, outlines or silhouettes."""

import json
from dataclasses import asdict, dataclass
from itertools import zip_longest
from pathlib import Path

import click
import numpy as np

from ..base.errors import ShapewrightError
from ..base.progress import Progress
from ..base.storage import replacing
from ..data.shapes import ShapeSet
from ..deformation.modes import Modes
from ..deformation.sample import Sample, SampleSettings, make_sample
from ..deformation.scoreboard import Scoreboard, compare
from ..deformation.settings import ModeSettings
from ..formats.shapes.load import load_shapes
from ..pipeline.mode_files import FILES, export_file
from .common import EXISTING, json_option, progress_bar, report_problems, seed_option, set_option


@dataclass(frozen=True)
class _Settings(ModeSettings, SampleSettings):
    """Both under plain keys, for `--set`."""


@click.command()
@click.argument("shapes", nargs=-1, required=True, type=EXISTING)
@click.option(
    "--test", multiple=True, type=EXISTING, help="Measure the error on these shapes, not by cross-validation."
)
@click.option("--label", help="Use only the shapes of this class.")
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
    out: Path | None,
    changes: dict[str, str],
    seed: int,
    as_json: bool,
) -> None:
    """Compare PCA with kernel PCA on shapes.

    SHAPES are TPS, PTS or CSV files, folders of silhouettes, photos with polygons, or zips of them.
    """
    settings = _Settings().updated(changes)
    with progress_bar() as progress:
        sample = make_sample(_load(shapes, label, progress), settings)
        unseen = make_sample(_load(test, label, progress), settings, like=sample) if test else None
        modes, board = compare(
            sample.points, settings, test=unseen.points if unseen else None, seed=seed, progress=progress
        )
    problems = sample.problems + (unseen.problems if unseen else ())
    report_problems(problems, rest="; --json lists them")
    if out:
        for name in FILES:
            with replacing(out / name) as file:
                file.write(export_file(name, modes, sample).encode())
    if as_json:
        report = _report(sample, modes, board) | {"problems": [asdict(problem) for problem in problems]}
        click.echo(json.dumps(report, default=np.ndarray.tolist))
    else:
        click.echo(_table(sample, modes, board))


def _load(sources: tuple[Path, ...], label: str | None, progress: Progress) -> ShapeSet:
    found = load_shapes(*sources, progress=progress)
    if label is not None and label not in found.labels:
        raise ShapewrightError(
            f"No shape has the class {label!r}. The classes are: {', '.join(found.labels) or 'none'}."
        )
    return found if label is None else found.of_class(label)


def _report(sample: Sample, modes: Modes, board: Scoreboard) -> dict[str, object]:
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
    }


def _table(sample: Sample, modes: Modes, board: Scoreboard) -> str:
    columns = [
        [f"{value:{style}}" for value in getattr(record, name)]
        for name, style in (("heldout_error", ".4f"), ("variance_share", ".1%"))
        for record in (board.pca, board.kpca)
    ]
    rows: list[tuple[str, ...]] = [("Modes", "PCA error", "KPCA error", "PCA share", "KPCA share")]
    rows += [(str(count), *cells) for count, cells in enumerate(zip_longest(*columns, fillvalue=""), 1)]
    return "\n".join([
        f"{sample.summary}. {modes.kpca.summary}.",
        f"Errors are from {board.method}. Each share is of the variance in that model's own space.",
        "",
        *("".join(cell.rjust(12) for cell in row)[7:] for row in rows),
        "",
        board.verdict,
    ])  # fmt: skip
