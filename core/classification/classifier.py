"""Whole photos labelled by descriptors and multiple kernels: training, prediction and the model file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ..base import storage
from ..base.arrays import Array
from ..base.errors import ShapewrightError
from ..base.parallel import one_blas_thread
from ..base.progress import Progress, quiet, within
from ..base.settings import SettingsBase
from ..data.dataset import Problem
from ..features.describer import TITLES, Describer, DescriptorSettings, describe_all, fit_describer
from ..formats.features import OwnFeatures, read_features
from ..mkl.classifier import Classifier, fit_classifier, number_classes
from ..mkl.settings import MklSettings
from .examples import Examples

FILE_KIND, FILE_VERSION = "classifier", 2
_BATCH = 1024  # photos described at once in prediction, which bounds its memory


@dataclass(frozen=True, repr=False)
class ClassifySettings(SettingsBase):
    """Every setting of classifying photos. Change some by `ClassifySettings().updated({"mkl.tune": False})`."""

    descriptors: DescriptorSettings = field(default_factory=DescriptorSettings)
    mkl: MklSettings = field(default_factory=MklSettings)


@dataclass(frozen=True, eq=False)
class Standardiser:
    """How a user's own features were standardised, so that their units do not matter."""

    headings: tuple[str, ...]
    means: Array
    deviations: Array

    def standardised(self, name: str, given: OwnFeatures) -> Array:
        values = given.values
        if self.headings and given.headings and self.headings != given.headings:
            if missing := [heading for heading in self.headings if heading not in given.headings]:
                raise ShapewrightError(f"The features {name!r} lack the column {missing[0]!r} that was trained on.")
            values = values[:, [given.headings.index(heading) for heading in self.headings]]
        if values.shape[1] != len(self.means):
            raise ShapewrightError(f"The features {name!r} need {len(self.means)} columns, not {values.shape[1]}.")
        return ((values - self.means) / self.deviations).clip(-1e6, 1e6).astype(np.float32)


@dataclass(frozen=True, eq=False, repr=False)
class PhotoClassifier:
    settings: ClassifySettings
    seed: int
    describer: Describer
    own: dict[str, Standardiser]
    classifier: Classifier

    def __repr__(self) -> str:
        return f"PhotoClassifier(labels={self.labels}, settings={self.settings!r}, seed={self.seed})"

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.classifier.classes.tolist())


@dataclass(frozen=True, eq=False)
class Described:
    """The vectors of the examples that could be read."""

    describer: Describer
    features: dict[str, Array]
    failed: tuple[int, ...]
    causes: tuple[str, ...]

    def readable(self, examples: Examples) -> Examples:
        return examples.without(dict(zip(self.failed, self.causes, strict=True)))


@dataclass(frozen=True, eq=False)
class Predictions:
    examples: Examples
    labels: tuple[str, ...]  # the classes
    probabilities: Array  # (examples, classes)

    def records(self) -> list[dict[str, Any]]:
        return [
            {"file_name": item.name, "label": self.labels[row.argmax()], "score": round(float(row.max()), 6)}
            | ({"video": item.moment.video, "seconds": item.moment.seconds} if item.moment else {})
            for item, row in zip(self.examples.items, self.probabilities, strict=True)
        ]


def describe(examples: Examples, settings: DescriptorSettings, seed: int = 0, progress: Progress = quiet) -> Described:
    """Vocabularies are learnt without the examples that are held out."""
    loaders = [item.pixels for item in examples.items]
    training = [loader for loader, held in zip(loaders, examples.held_out, strict=True) if not held]
    describer = fit_describer(training, settings, rng=np.random.default_rng(seed), progress=within(progress, 0, 0.15))
    features, failures = describe_all(describer, loaders, within(progress, 0.15, 1))
    return Described(describer, features, tuple(failures), tuple(failures.values()))


def read_own(files: Mapping[str, Path], examples: Examples) -> dict[str, OwnFeatures]:
    if taken := files.keys() & TITLES.keys():
        raise ShapewrightError(f"{taken.pop()!r} is a built-in descriptor. Give your features another name.")
    return {name: read_features(path, [item.photo for item in examples.items]) for name, path in files.items()}


def fit_columns(given: OwnFeatures, rows: Array) -> Standardiser:
    means, deviations = given.values[rows].mean(0), given.values[rows].std(0)
    # A column that never varied says nothing, whatever it holds later.
    return Standardiser(given.headings, means, np.where(deviations > 1e-12 * np.abs(means), deviations, np.inf))


def with_own(
    described: Described, columns: Mapping[str, Standardiser], own: Mapping[str, OwnFeatures]
) -> dict[str, Array]:
    return described.features | {
        name: np.delete(columns[name].standardised(name, own[name]), described.failed, axis=0) for name in columns
    }


@one_blas_thread()
def train_classifier(
    examples: Examples,
    settings: ClassifySettings = ClassifySettings(),  # noqa: B008
    *,
    features: Mapping[str, Path] = {},
    seed: int = 0,
    progress: Progress = quiet,
) -> tuple[PhotoClassifier, Examples]:
    """The model, and the examples that it learnt from: those that are readable and not in a test folder.

    Args:
        examples: From `load_class_folders`.
        settings: The features and the multiple-kernel method.
        features: Files of your own features, by name.
        seed: Of every random choice.
        progress: Called with the step's name and the share done.
    """
    rows = np.flatnonzero(~examples.held_out)
    own = {name: OwnFeatures(f.values[rows], f.headings) for name, f in read_own(features, examples).items()}
    examples = examples.take(rows)
    number_classes(examples.labels)  # refuses before the slow part
    described = describe(examples, settings.descriptors, seed, within(progress, 0, 0.8))
    columns = {name: fit_columns(given, np.arange(len(examples))) for name, given in own.items()}
    examples = described.readable(examples)
    classifier = fit_classifier(
        with_own(described, columns, own), examples.labels, settings.mkl, photos=examples.origins,
        rng=np.random.default_rng(seed), progress=within(progress, 0.8, 1),
    )  # fmt: skip
    return PhotoClassifier(settings, seed, described.describer, columns, classifier), examples


@one_blas_thread()
def classify(
    model: PhotoClassifier, examples: Examples, *, features: Mapping[str, Path] = {}, progress: Progress = quiet
) -> Predictions:
    """Each example's probability of each class.

    Args:
        model: From `train_classifier` or `load_classifier`.
        examples: From `load_to_classify`.
        features: Files of your own features, if the model was trained with any.
        progress: Called with the step's name and the share done.
    """
    if len(features) == len(model.own) == 1:
        features = dict(zip(model.own, features.values(), strict=True))
    if features.keys() != model.own.keys():
        wanted = " ".join(f"--features {name}=FILE" for name in model.own) or "no --features"
        raise ShapewrightError(f"Give the same features as in training: {wanted}.")
    own = {name: model.own[name].standardised(name, given) for name, given in read_own(features, examples).items()}
    chances, failed = [], dict[int, str]()
    for start in range(0, len(examples), _BATCH):
        batch = examples.items[start : start + _BATCH]
        part = within(progress, start / len(examples), (start + len(batch)) / len(examples))
        vectors, failures = describe_all(model.describer, [item.pixels for item in batch], part)
        vectors |= {name: np.delete(rows[start : start + _BATCH], list(failures), 0) for name, rows in own.items()}
        chances.append(model.classifier.probabilities(vectors))
        failed |= {start + row: cause for row, cause in failures.items()}
    if len(failed) == len(examples):
        first = next(iter(examples.without(failed).problems), Problem("", "There are none."))
        raise ShapewrightError(f"No photo could be read. {first.file}: {first.message}")
    return Predictions(examples.without(failed), model.labels, np.concatenate(chances))


def save_classifier(model: PhotoClassifier, path: str | Path) -> None:
    """Write `model` to `path`, as the file that the `classify` command uses."""
    storage.save(model, Path(path), kind=FILE_KIND, version=FILE_VERSION)


def load_classifier(source: str | Path | BinaryIO) -> PhotoClassifier:
    """Read a classifier of any released format from `source`, a path or an open binary file."""
    return storage.load(PhotoClassifier, source, kind=FILE_KIND, version=FILE_VERSION, migrations={1: _from_format_1})


def _from_format_1(model: Any) -> Any:
    old = model["describer"]
    pas = {"pas": {key: old[key] for key in ("codebook", "edges", "segments")}} if old["codebook"] else {}
    return model | {"describer": {"names": old["names"], "size": old["size"], "learnt": old["vocabularies"] | pas}}
