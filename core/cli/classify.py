"""`shapewright classify`."""

import json
from pathlib import Path

import click

from ..base.errors import ShapewrightError
from ..base.outputs import write_output
from ..base.progress import within
from ..classification.classifier import ClassifySettings, classify, load_classifier, save_classifier, train_classifier
from ..classification.examples import load_labelled, load_unlabelled
from ..classification.study import Study
from ..data.counts import counted
from ..formats.classes import classes_csv
from ..mkl.settings import METHODS
from .common import EXISTING, OUTPUT, data_argument, json_option, progress_bar, report_problems, seed_option, set_option
from .guards import check_outputs


def _named_files(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, Path]:
    files = {}
    for text in given:
        name, _, path = (Path(text).stem, "", text) if Path(text).exists() or "=" not in text else text.partition("=")
        if not Path(path).is_file():
            raise ShapewrightError(f"There is no features file {path}.")
        if name in files:
            raise ShapewrightError(f"Two features are called {name!r}. Tell them apart with NAME=FILE.")
        files[name] = Path(path)
    return files


folders_argument = click.argument("folders", nargs=-1, required=True, type=EXISTING)
features_option = click.option(
    "--features", multiple=True, metavar="[NAME=]FILE", callback=_named_files,
    help="Your own features, NPY or CSV, as one more kernel. May be repeated.",
)  # fmt: skip
every_option = click.option(
    "--every", type=click.FloatRange(0.01, 86_400), default=1.0, metavar="SECONDS", show_default=True,
    help="The time between key frames within one shot of a video.",
)  # fmt: skip


@click.group("classify")
def command() -> None:
    """Label whole photos, and key frames of videos, by multiple kernel learning."""


@command.command()
@folders_argument
@click.option("--out", required=True, type=OUTPUT, help="The model file to write.")
@features_option
@every_option
@seed_option
@set_option
def train(
    folders: tuple[Path, ...], out: Path, features: dict[str, Path], every: float, seed: int, changes: dict[str, str]
) -> None:
    """Learn from a folder a class. Folders named test or val are left out."""
    settings = ClassifySettings().updated(changes)
    check_outputs(out, inputs=(*folders, *features.values()))
    examples = load_labelled(*folders, every=every)
    with progress_bar() as progress:
        model, used = train_classifier(examples, settings, features=features, seed=seed, progress=progress)
    save_classifier(model, out)
    report_problems(used.problems, "Skipped")
    if examples.held_out.any():
        click.echo(f"Left out {counted(examples.held_out.sum(), 'photo')} in test or val folders.", err=True)
    for label in model.labels:
        if len(set(used.origins[used.labels == label])) == 1:
            click.echo(f"The class {label!r} has only one photo or video. Add more for it to be reliable.", err=True)
    click.echo(f"Learnt {len(model.labels)} classes from {counted(len(used), 'photo')}. Wrote {out}.", err=True)


@command.command()
@click.argument("model", type=EXISTING)
@data_argument
@click.option("--out", type=OUTPUT, help="A JSON file, or CSV if its name ends so. Without it, JSON is printed.")
@features_option
@every_option
def predict(model: Path, data: tuple[Path, ...], out: Path | None, features: dict[str, Path], every: float) -> None:
    """Label each photo and key frame, with the probability that the label is right."""
    check_outputs(out, inputs=(model, *data, *features.values()))
    loaded, examples = load_classifier(model), load_unlabelled(*data, every=every)
    with progress_bar() as progress:
        predictions = classify(loaded, examples, features=features, progress=progress)
    report_problems(predictions.examples.problems, "Skipped")
    records = predictions.records()
    text = json.dumps(records, indent=1)
    if out is None:
        click.echo(text)
        return
    if out.suffix.lower() == ".csv":
        photos = [item.photo for item in predictions.examples.items]
        text = classes_csv(photos, [row["label"] for row in records], [row["score"] for row in records])
    write_output(out, text)
    click.echo(f"Labelled {counted(len(records), 'photo')}. Wrote {out}.", err=True)


@command.command()
@folders_argument
@features_option
@every_option
@json_option
@seed_option
@set_option
def compare(
    folders: tuple[Path, ...], features: dict[str, Path], every: float, as_json: bool, seed: int,
    changes: dict[str, str],
) -> None:  # fmt: skip
    """Score every method on the same kernels: on test folders if there are any, or else by cross-validation."""
    settings, examples = ClassifySettings().updated(changes), load_labelled(*folders, every=every)
    with progress_bar() as progress:
        study = Study(examples, settings.descriptors, features=features, seed=seed, progress=within(progress, 0, 0.6))
        trials = study.trials(settings.mkl, within(progress, 0.6, 1))
    report_problems(study.examples.problems, "Skipped")
    rows = {
        trial.method: {"accuracy": trial.accuracy, "spread": trial.spread, "ap": trial.average_precision}
        | {"seconds": trial.seconds}
        for trial in trials
    }
    if as_json:
        click.echo(json.dumps(rows))
        return
    click.echo(f"{'method':20}" + "".join(f"{name:>10}" for name in rows["single"]))
    for method, row in rows.items():
        click.echo(f"{METHODS[method]:20}" + "".join(f"{value:10.3f}" for value in row.values()))
