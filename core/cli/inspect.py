"""`shapewright inspect`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from ..base.text import terminal_text
from ..data.counts import class_counts, counted
from ..data.dataset import Dataset
from ..formats.load import NoPhotos, describe, load_dataset
from ..formats.results import xywh
from .common import data_argument, json_option, progress_bar

_PROBLEMS_SHOWN = 40


@click.command()
@data_argument
@json_option
@click.option("--odd", is_flag=True, help="Also list the crops that look wrong. This decodes every boxed photo.")
def command(data: tuple[Path, ...], as_json: bool, odd: bool) -> None:
    """Show the photos, boxes and problems in folders, zips, photos or label files."""
    with progress_bar() as progress:
        try:
            dataset = load_dataset(*data, progress=progress)
        except NoPhotos as error:
            if not error.has_labels:
                raise
            dataset = Dataset((), error.problems)
        crops = []
        if odd:
            from ..labelling.odd_crops import odd_crops

            crops = [
                {"file_name": crop.photo.file_name, "label": crop.item.label, "bbox": xywh(crop.item.box)}
                | {"reason": crop.reason}
                for crop in odd_crops(dataset, progress)
            ]
    if as_json:
        click.echo(json.dumps(report(dataset) | ({"odd": crops} if odd else {})))
        return
    click.echo(summary(dataset))
    if odd:
        click.echo(f"\n{counted(len(crops), 'odd crop')}")
        for crop in crops:
            click.echo(terminal_text("  {file_name}: {label} at {bbox}: {reason}".format(**crop)))


def report(dataset: Dataset) -> dict[str, Any]:
    images = [
        {
            "file_name": photo.file_name,
            "width": photo.width,
            "height": photo.height,
            "labelled": photo.labelled,
            "split": photo.split,
            "calibration": photo.calibration and asdict(photo.calibration),
            "objects": [
                {"label": item.label, "bbox": xywh(item.box), "ignore": item.ignore, "polygons": len(item.polygons)}
                | {"landmarks": 0 if item.landmarks is None else len(item.landmarks)}
                for item in photo.objects
            ],
        }
        for photo in dataset.photos
    ]
    problems = [{"file": item.file, "line": item.line, "message": item.message} for item in dataset.problems]
    return {"images": images, "classes": dict(dataset.classes), "problems": problems}


def summary(dataset: Dataset) -> str:
    photos, problems, counts = dataset.photos, dataset.problems, class_counts(dataset.photos)
    boxed, unlabelled = sum(bool(photo.objects) for photo in photos), sum(not photo.labelled for photo in photos)
    kinds = f"{boxed:,} with boxes, {len(photos) - boxed - unlabelled:,} background, {unlabelled:,} unlabelled"
    lines = [f"{counted(len(photos), 'photo')}: {kinds}"]
    if counts:
        rows = [("class", "boxes", "photos", "outlined", "ignored")]
        rows += [(name, *(f"{n:,}" for n in (c.boxes, c.photos, c.outlined, c.ignored))) for name, c in counts.items()]  # type: ignore[misc]
        width = max(len(row[0]) for row in rows)
        lines += ["", *(row[0].ljust(width) + "".join(cell.rjust(10) for cell in row[1:]) for row in rows)]
    lines += ["", counted(len(problems), "problem"), *(f"  {describe(item)}" for item in problems[:_PROBLEMS_SHOWN])]
    lines += ["  ... --json lists them all."] * (len(problems) > _PROBLEMS_SHOWN)
    return "\n".join(map(terminal_text, lines))
