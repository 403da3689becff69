"""`shapewright train`."""

from dataclasses import replace
from pathlib import Path

import click

from ..base.text import terminal_text
from ..data.split import HELD_OUT
from ..pipeline.model import save_model
from ..pipeline.settings import Settings
from ..pipeline.train import train
from .common import OUTPUT, data_argument, progress_bar, read_data, seed_option, set_option
from .guards import check_outputs


@click.command()
@data_argument
@click.option("--out", required=True, type=OUTPUT, help="The model file to write.")
@click.option("--label", "labels", multiple=True, help="Learn only this class. May be repeated.")
@click.option("--partial", is_flag=True, help="The boxes are examples: other objects in the photos may be unboxed.")
@seed_option
@set_option
def command(
    data: tuple[Path, ...], out: Path, labels: tuple[str, ...], partial: bool, seed: int, changes: dict[str, str]
) -> None:
    """Learn each class's shape and detector from boxed photos. Photos marked val or test are left out."""
    check_outputs(out, inputs=data)
    settings = Settings().updated(changes)
    with progress_bar() as progress:
        dataset = read_data(data, progress)
        photos = tuple(replace(photo, partial=True) for photo in dataset.photos) if partial else dataset.photos
        training = tuple(photo for photo in photos if photo.split not in HELD_OUT) or photos
        model = train(replace(dataset, photos=training), settings, labels=labels, seed=seed, progress=progress)
    save_model(model, out)
    if training[0].split in HELD_OUT:
        click.echo("Warning: All photos are marked val or test, so all were learnt. Score on other photos.", err=True)
    left_out = f", leaving out {len(photos) - len(training):,} val and test photos" * (len(training) < len(photos))
    for note in model.notes:
        click.echo(terminal_text(note), err=True)
    click.echo(terminal_text(f"Learnt {', '.join(model.labels)}{left_out}. Wrote {out}."), err=True)
