"""`shapewright export`."""

from dataclasses import replace
from pathlib import Path

import click

from ..base.errors import ShapewrightError
from ..base.outputs import mark_output
from ..data.counts import counted
from ..data.dataset import Calibration, Dataset
from ..data.found import with_detections
from ..data.split import assign_split
from ..formats.export import check_target, export, is_single_file
from ..formats.results import read_results_and_classes
from ..formats.writers.kinds import FORMATS
from .common import EXISTING, data_argument, progress_bar, read_data, seed_option
from .guards import check_outputs


@click.command()
@data_argument
@click.option("--format", "kind", type=click.Choice(list(FORMATS), case_sensitive=False), required=True)
@click.option("--out", type=click.Path(path_type=Path), required=True, help="A new folder, .zip, .json, .csv or .tps.")
@click.option("--detections", type=EXISTING, help="Export this file from `detect` in place of the labels.")
@click.option("--min-score", type=click.FloatRange(0, 1), default=0.0, help="Leave out weaker detections.")
@click.option("--photos/--no-photos", "with_photos", default=True, help="Include the photos. [default: yes]")
@click.option("--test-share", type=click.FloatRange(0, 1, max_open=True), help="Split anew into train and test.")
@click.option("--scale", type=click.FloatRange(1e-9, 1e9), metavar="PIXELS_A_UNIT", help="For SCALE= in TPS.")
@seed_option
@click.option("--force", is_flag=True, help="Replace the file --out if it exists.")
def command(
    data: tuple[Path, ...], kind: str, out: Path, detections: Path | None, min_score: float, with_photos: bool,
    test_share: float | None, scale: float | None, seed: int, force: bool,
) -> None:  # fmt: skip
    """Write labels or detections as COCO, VOC, YOLO, CSV, label images, ImageJ ROIs, TPS, SVG or PNG overlays."""
    check_outputs(out, inputs=(*data, detections))
    check_target(kind, out)
    if out.is_file() and not force:
        raise ShapewrightError(f"{out} exists already. Give another name, or --force to replace it.")
    if scale and kind != "tps":
        raise ShapewrightError("Only TPS holds a scale. Leave out --scale, or give --format tps.")
    with progress_bar() as progress:
        dataset = read_data(data, progress)
        photos = (replace(photo, labelled=True) if detections else photo for photo in dataset.photos)
        photos = (replace(photo, calibration=Calibration(scale)) if scale else photo for photo in photos)
        dataset = replace(dataset, photos=tuple(photos))
        if test_share is not None:
            dataset = assign_split(dataset, test_share, seed)
        if detections:
            found, classes = read_results_and_classes(detections, dataset.photos)
            dataset = with_detections(dataset, [rows[rows.scores >= min_score] for rows in found], classes)
        notes = export(dataset, kind, out, with_photos=with_photos, progress=progress)
    if detections or (not is_single_file(out) and _among_inputs(out, data, dataset)):
        mark_output(out)
    for note in notes:
        click.echo(f"Note: {note}", err=True)
    objects = sum(len(photo.objects) for photo in dataset.photos)
    click.echo(f"Wrote {counted(objects, 'object')} on {counted(len(dataset.photos), 'photo')} to {out}.")


def _among_inputs(out: Path, data: tuple[Path, ...], dataset: Dataset) -> bool:
    """Whether a later load of the source's folder would find each photo twice."""
    photo = dataset.photos[0].source.resolve()
    homes = [path if path.is_dir() else path.parent for path in map(Path.resolve, data)
             if path.is_dir() or photo.is_relative_to(path.parent)]  # fmt: skip
    return any(map(out.resolve().is_relative_to, homes))
