"""`shapewright sweep`."""

import json
from pathlib import Path

import click

from ..base.outputs import mark_output, write_output
from ..base.progress import within
from ..base.storage import replacing
from ..base.text import terminal_text
from ..pipeline.settings import Settings
from ..workspace import results
from ..workspace.axes import MAX_POINTS, parse_axis, points
from ..workspace.records import Run
from ..workspace.requests import Plan
from ..workspace.splits import for_sweep
from ..workspace.store import FIRST_PROJECT, Workspace
from ..workspace.sweep import carry_out
from .app import workspace_option
from .common import OUTPUT, data_argument, json_option, progress_bar, read_data, seed_option, set_option
from .guards import check_outputs


@click.command("sweep")
@data_argument
@click.option(
    "--vary", multiple=True, required=True, metavar="KEY[=VALUES]",
    help="A setting and its values: A,B,C or LOW:HIGH[:STEPS][:log], or its whole range. May be repeated.",
)  # fmt: skip
@click.option(
    "--random", "draws", type=click.IntRange(1, MAX_POINTS), help="Try this many random points, not the grid."
)
@click.option("--label", "labels", multiple=True, help="Only this class. May be repeated.")
@set_option
@seed_option
@click.option("--metric", type=click.Choice(list(results.METRICS)), default="ap", help="The score to rank by.")
@click.option("--out", type=OUTPUT, help="Write the table here, as CSV.")
@click.option("--best", type=OUTPUT, help="Write the best run's model here.")
@click.option("--cluster", metavar="ADDRESS", default="", help="Run on this Dask scheduler.")
@click.option("--project", "project_name", default=FIRST_PROJECT, show_default=True, help="Where to keep the runs.")
@workspace_option
@json_option
def command(
    data: tuple[Path, ...],
    vary: tuple[str, ...],
    draws: int | None,
    labels: tuple[str, ...],
    changes: dict[str, str],
    seed: int,
    metric: str,
    out: Path | None,
    best: Path | None,
    cluster: str,
    project_name: str,
    workspace: Path | None,
    as_json: bool,
) -> None:
    """Try many settings, scoring each on validation photos. The runs appear on the app's Explore page."""
    check_outputs(out, best, inputs=data)
    settings = Settings().updated(changes)
    tried = points([parse_axis(text, settings) for text in vary], settings, draws, seed)
    with progress_bar() as progress:
        dataset = read_data(data, within(progress, 0, 0))
        for_sweep(dataset)  # refuses before anything is copied
        opened = Workspace(workspace)
        if any(path.resolve() in opened.root.resolve().parents for path in data):
            mark_output(opened.root)  # Or else the next sweep would load this one's copies of the photos.
        project = opened.named(project_name)
        entry = project.add_dataset(dataset, data[0].resolve().stem or "Photos", within(progress, 0, 0))
        plan = Plan(project.id, entry, settings.values(), tried, seed, labels, cluster=cluster)
        runs = results.ranked(carry_out(opened, plan, progress), metric)
    click.echo(json.dumps([results.row(run) for run in runs], indent=1) if as_json else _table(runs))
    for note in runs[0].notes:
        click.echo(f"Note: {terminal_text(note)}", err=True)
    if metric != "ap" and all(run.score(metric) is None for run in runs):
        click.echo(f"Note: These labels give no {metric}, so the runs are ranked by ap.", err=True)
    if out:
        write_output(out, results.csv_text(runs))
    if best:
        with replacing(best) as file:
            file.write(project.model_file(runs[0]).read())
    click.echo(f"In the app: /explore?project={project.id}&data={entry.id}&explore.sweep={plan.id}", err=True)


def _table(runs: list[Run]) -> str:
    rows = [results.row(run) for run in runs]
    keys = [key for key in rows[0] if key not in ("name", "scored_on") and any(r[key] not in (None, "") for r in rows)]
    cells = [keys, *([_cell(key, row[key]) for key in keys] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths, strict=False)).rstrip() for line in cells)


def _cell(key: str, value: object) -> str:
    return "-" if value is None else f"{value:.3f}" if key in results.METRICS else terminal_text(results.shown(value))
