"""`shapewright evaluate`."""

import json
from pathlib import Path
from typing import Any

import click

from ..base.errors import ShapewrightError
from ..base.text import terminal_text
from ..data.split import HELD_OUT, has_own_split, without_leaks
from ..evaluation.scores import evaluate
from ..formats.load import describe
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
        dataset = read_data(data, progress)
        has_split = has_own_split(dataset)
        photos, leaks = without_leaks(
            [photo for photo in dataset.photos if photo.split in HELD_OUT] or dataset.photos,
            [photo for photo in dataset.photos if photo.split not in HELD_OUT and has_split],
        )
        if leaks and not photos:
            raise ShapewrightError(
                "Every held-out photo is a copy of a training photo, so a score would flatter the model. Split the "
                "data again with `export --test-share`, which keeps copies together."
            )
        found = detect_photos(model, photos, keep_weak=True, progress=progress)
    summary = evaluate(photos, found, model.labels).summary()
    summary["notes"] += map(describe, leaks)
    click.echo(json.dumps({"photos": len(photos)} | summary) if as_json else _table(summary))
    for note in summary["notes"]:
        click.echo(f"Note: {terminal_text(note)}", err=True)


def _table(summary: dict[str, Any]) -> str:
    """A row for each class and one for the mean. A figure that does not apply to a class is a dash."""
    names = [*summary["mean"], "objects", "misses", "false_alarms"]
    rows = [["class", *names]]
    entries = [(label, summary["classes"].get(label, {}), counts) for label, counts in summary["counts"].items()]
    entries.append(("mean", summary["mean"], {}))
    for label, figures, counts in entries:
        cells = {name: f"{value:.3f}" for name, value in figures.items()} | counts
        rows.append([terminal_text(label), *(str(cells.get(name, "-")) for name in names)])
    first, *widths = (max(map(len, column)) + 2 for column in zip(*rows, strict=True))
    return "\n".join(
        label.ljust(first) + "".join(map(str.rjust, cells, widths, strict=False)) for label, *cells in rows
    )
