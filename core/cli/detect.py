"""`shapewright detect`."""

from pathlib import Path

import click

from ..base.outputs import write_output
from ..data.counts import counted
from ..data.found import with_detections
from ..formats.results import results_json
from ..formats.writers import table
from ..pipeline.detect import detect_photos
from ..pipeline.model import load_model
from .common import EXISTING, OUTPUT, data_argument, progress_bar, read_data
from .guards import check_outputs


@click.command()
@click.argument("model_file", metavar="MODEL", type=EXISTING)
@data_argument
@click.option("--out", required=True, type=OUTPUT, help="The file to write: JSON, or CSV if its name ends so.")
@click.option("--all", "keep_weak", is_flag=True, help="Keep weak detections too, as a precision-recall curve needs.")
@click.option("--no-outlines", is_flag=True, help="Give boxes only, which is quicker.")
@click.option("--cluster", metavar="ADDRESS", help="Run on the Dask scheduler at this address.")
def command(
    model_file: Path, data: tuple[Path, ...], out: Path, keep_weak: bool, no_outlines: bool, cluster: str | None
) -> None:
    """Find and outline a model's classes in photos."""
    check_outputs(out, inputs=(model_file, *data))
    model, options = load_model(model_file), {"keep_weak": keep_weak, "outlines": not no_outlines}
    with progress_bar() as progress:
        dataset = read_data(data, progress)
        photos = dataset.photos
        if cluster:
            from ..workspace.cluster import detect_on_cluster

            found = detect_on_cluster(model, photos, cluster, progress=progress, **options)
        else:
            found = detect_photos(model, photos, progress=progress, **options)
    if out.suffix.lower() == ".csv":
        write_output(out, table.write(with_detections(dataset, found)))
    else:
        write_output(out, results_json(photos, found, model.labels))
    click.echo(
        f"{counted(sum(map(len, found)), 'detection')} in {counted(len(photos), 'photo')}. Wrote {out}.", err=True
    )
