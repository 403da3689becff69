"""`shapewright evaluate`."""

import json
from pathlib import Path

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
    if as_json:
        click.echo(json.dumps({"photos": len(photos)} | summary))
        return
    rows = [*summary["classes"].items(), ("mean", summary["mean"])]
    width = max(len(label) for label, _ in [*rows, ("class", None)])
    click.echo("class".ljust(width) + "".join(name.rjust(13) for name in summary["mean"]))
    for label, figures in rows:
        cells = (f"{figures[name]:.3f}" if name in figures else "-" for name in summary["mean"])
        click.echo(terminal_text(label).ljust(width) + "".join(cell.rjust(13) for cell in cells))
