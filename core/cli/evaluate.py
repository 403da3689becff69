"""`shapewright evaluate`."""

import json
from pathlib import Path
from typing import Any

import click

from ..base.text import terminal_text
from ..data.split import HELD_OUT
from ..evaluation.scores import evaluate
from ..pipeline.detect import detect_photos
from ..pipeline.model import load_model
from .common import EXISTING, data_argument, json_option, progress_bar, read_data


@click.command()
@click.argument("model_file", metavar="MODEL", type=EXISTING)
@data_argument
@json_option
def command(model_file: Path, data: tuple[Path, ...], as_json: bool) -> None:
    """Score a model on boxed photos: on those marked val or test if there are any, or else on all."""
    model = load_model(model_file)
    with progress_bar() as progress:
        photos = read_data(data, progress).photos
        photos = tuple(photo for photo in photos if photo.split in HELD_OUT) or photos
        found = detect_photos(model, photos, keep_weak=True, progress=progress)
    summary = evaluate(photos, found, model.labels).summary()
    click.echo(json.dumps({"photos": len(photos)} | summary) if as_json else _table(summary))
    for note in summary["notes"]:
        click.echo(f"Note: {terminal_text(note)}", err=True)


def _table(summary: dict[str, Any]) -> str:
    """A row for each class and one for the mean. A figure that does not apply to a class is a dash."""
    names = [*summary["mean"], "objects", "misses", "false_alarms"]
    rows = [["class", *names]]
    classes = [(label, summary["classes"].get(label, {}), counts) for label, counts in summary["counts"].items()]
    for label, figures, counts in [*classes, ("mean", summary["mean"], {})]:
        cells = {name: f"{value:.3f}" for name, value in figures.items()} | counts
        rows.append([terminal_text(label), *(str(cells.get(name, "-")) for name in names)])
    first, *widths = (max(map(len, column)) + 2 for column in zip(*rows, strict=True))
    return "\n".join(label.ljust(first) + "".join(map(str.rjust, cells, widths)) for label, *cells in rows)
