"""`shapewright fetch`."""

import tempfile
from pathlib import Path

import click

from ..formats.export import check_target, export
from ..formats.fetch import fetch_ethz
from .common import progress_bar
from .guards import check_outputs
from .inspect import summary


@click.command()
@click.argument("name", type=click.Choice(["ethz"]))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="A new folder. [default: ./NAME]")
def command(name: str, out: Path | None) -> None:
    """Download a public data set, verify it, and save it as photos with COCO labels."""
    out = out or Path(name)
    check_outputs(out)
    check_target("coco", out)
    with tempfile.TemporaryDirectory(prefix="shapewright-") as scratch, progress_bar() as progress:
        dataset = fetch_ethz(Path(scratch), progress)
        export(dataset, "coco", out)
    click.echo(f"{summary(dataset)}\n\nSaved in {out}.")
