"""`measure`: a row an object, a row a photo, and whether groups differ."""

import json
from dataclasses import replace
from pathlib import Path

import click

from ..base.outputs import MARKS, write_outputs
from ..base.progress import within
from ..base.text import terminal_text
from ..figures.study_report import FILES, study_files
from ..measurement.design import Advice
from ..measurement.export import summary_json
from ..measurement.settings import MeasureSettings
from ..measurement.study import Comparison, compare_groups
from ..measurement.table import Measurements, measure
from ..measurement.wording import finding, shape_table, trait_table
from ..pipeline.model import load_model
from .common import EXISTING, data_argument, json_option, progress_bar, report_problems, seed_option, set_option
from .guards import check_outputs

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_MOST_ROWS = 12


@click.command()
@data_argument
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write.")
@click.option("--model", "model_file", type=EXISTING, help="Measure what this model finds.")
@click.option("--table", type=_FILE, help="A CSV of facts, joined by file name or specimen name.")
@click.option("--scale", metavar="PIXELS_A_UNIT", help="A number, or a column of the table.")
@click.option("--unit", default="", help="The unit's name, such as mm.")
@click.option("--by", metavar="COLUMN", help="Compare these groups: folder, label, or a column of the table.")
@click.option("--independent", metavar="COLUMN", help="What counts once: photo (the default), object, or a column.")
@click.option("--label", help="Measure only this class.")
@click.option("--exclude", multiple=True, metavar="NAME", help="Leave out this object or photo. May be repeated.")
@set_option
@seed_option
@json_option
def command(
    data: tuple[Path, ...],
    out: Path,
    model_file: Path | None,
    table: Path | None,
    scale: str | None,
    unit: str,
    by: str | None,
    independent: str | None,
    label: str | None,
    exclude: tuple[str, ...],
    changes: dict[str, str],
    seed: int,
    as_json: bool,
) -> None:
    """Measure every object, and compare groups.

    DATA are photos on a plain background, photos with outlines or landmarks, landmark files, or the JSON of `detect`
    and its photos. With --model they are any photos.
    """
    check_outputs(*(out / name for name in FILES), inputs=(*data, model_file, table))
    settings, model = MeasureSettings().updated(changes), load_model(model_file) if model_file else None
    comparison, advice = None, ""
    with progress_bar() as progress:
        measured = measure(
            *data, model=model, table=table, scale=scale, unit=unit, label=label, exclude=exclude, settings=settings,
            seed=seed, progress=within(progress, 0, 0.7 if by else 1),
        )  # fmt: skip
        try:
            if by:
                comparison = compare_groups(
                    measured, by, independent=independent, seed=seed, progress=within(progress, 0.7, 1)
                )
        except Advice as error:
            advice = str(error)
            measured = replace(measured, notes=(*measured.notes, advice))
    files = study_files(measured, comparison, data[0].resolve().stem)
    if (out / MARKS).exists() and (
        out / "report.html"
    ).exists():  # an earlier study's figures would pass for this one's
        for name in set(FILES) - files.keys():
            (out / name).unlink(missing_ok=True)
    write_outputs(out, files)
    report_problems(measured.problems, rest="; --json lists them")
    for note in (*measured.notes, *(comparison.notes if comparison else ())):
        click.echo(f"Note: {terminal_text(note)}", err=True)
    click.echo(f"Measured {measured.summary}. Wrote {out}.", err=True)
    if as_json:
        click.echo(
            json.dumps(summary_json(measured, comparison) | ({"comparison": None, "advice": advice} if advice else {}))
        )
    elif comparison:
        click.echo(_printed(measured, comparison))


def _printed(measured: Measurements, comparison: Comparison) -> str:
    lines = [finding(comparison)]
    for headings, rows in (shape_table(comparison), trait_table(measured, comparison)):
        shown = [headings, *rows[:_MOST_ROWS]]
        widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
        lines += ["", *("  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in shown)]
        lines += [f"{len(rows) - _MOST_ROWS} more are in tests.csv."] * (len(rows) > _MOST_ROWS)
    return "\n".join(map(terminal_text, lines))
