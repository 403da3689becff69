"""`shapewright export`."""

from pathlib import Path

import click

from ..base.errors import ShapewrightError
from ..data.counts import counted
from ..data.found import with_detections
from ..data.split import assign_split
from ..formats.export import FORMATS, export
from ..formats.results import read_results
from .common import EXISTING, data_argument, progress_bar, read_data, seed_option


@click.command()
@data_argument
@click.option("--format", "kind", type=click.Choice(list(FORMATS), case_sensitive=False), required=True)
@click.option("--out", type=click.Path(path_type=Path), required=True, help="A new folder, a .zip, .json or .csv.")
@click.option("--detections", type=EXISTING, help="Export this file from `detect` in place of the labels.")
@click.option("--min-score", type=click.FloatRange(0, 1), default=0.0, help="Leave out weaker detections.")
@click.option("--photos/--no-photos", "with_photos", default=True, help="Include the photos. [default: yes]")
@click.option("--test-share", type=click.FloatRange(0, 1, max_open=True), help="Split anew into train and test.")
@seed_option
@click.option("--force", is_flag=True, help="Replace the file --out if it exists.")
def command(
    data: tuple[Path, ...], kind: str, out: Path, detections: Path | None, min_score: float, with_photos: bool,
    test_share: float | None, seed: int, force: bool,
) -> None:  # fmt: skip
    """Write labels or detections as COCO, VOC, YOLO, CSV, masks, SVG or PNG overlays."""
    if out.is_file() and not force:
        raise ShapewrightError(f"{out} exists already. Give another name, or --force to replace it.")
    with progress_bar() as progress:
        dataset = read_data(data, progress)
        photos = (dataset if test_share is None else assign_split(dataset, test_share, seed)).photos
        if detections:
            found = read_results(detections, photos)
            photos = with_detections(photos, [rows.take(rows.scores >= min_score) for rows in found])
        export(photos, kind, out, with_photos=with_photos, progress=progress)
    objects = sum(len(photo.objects) for photo in photos)
    click.echo(f"Wrote {counted(objects, 'object')} on {counted(len(photos), 'photo')} to {out}.")
