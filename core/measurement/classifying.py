"""How well specimens that a classifier has not seen are put in their groups: by shape alone, and with appearance."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..deformation.components import fit_linear
from ..deformation.models import as_rows
from ..deformation.outlines import match_outlines
from ..geometry.procrustes import align_all, as_complex, as_points
from ..mkl.classifier import fit_classifier
from ..mkl.settings import MklSettings
from ..mkl.validation import split_by_photo
from ..statistics.discriminant import Validation, cross_validate, discriminant
from .descriptors import outline_descriptors
from .design import Design
from .pixels import describe_appearance
from .table import Measurements

MOST_FOR_KERNELS = 600
_COMPONENTS = 30  # of the Procrustes coordinates of outlines
_HARMONICS = 12  # the width of the Gaussian filter that smooths an outline
# In a small study the luck of one deal moves the accuracy by points, so deals are repeated up to this many predictions.
_PREDICTIONS, _MOST_REPEATS = 4000, 20
_SIZES = ("area", "perimeter", "length", "width", "centroid_size")


@dataclass(frozen=True, eq=False)
class AppearanceScores:
    validation: Validation  # of E2LSH-MKL on all the kernels
    weights: dict[str, float]  # each kernel's share, averaged over the folds
    alone: dict[str, float]  # the accuracy of a discriminant analysis of each descriptor by itself
    count: int  # how many objects took part


def shape_features(measured: Measurements, design: Design) -> Array:
    """Nothing here has seen the groups, so it can be shared by all folds."""
    assert measured.space
    rows = measured.space.rows[design.places]
    if measured.raw.specimens.by_landmarks:
        return fit_linear(rows, 200).scores(rows) if rows.shape[1] > 200 else rows
    rings = [measured.raw.specimens.objects[number].ring for number in design.members]
    described = [outline_descriptors(rings[at : at + 250]) for at in range(0, len(rings), 250)]
    rows = as_rows(matched_without_teeth(measured.space.shapes[design.places]))
    return np.column_stack([fit_linear(rows, _COMPONENTS).scores(rows), np.concatenate(described)])


def matched_without_teeth(outlines: Array) -> Array:
    """Procrustes coordinates of (n, p, 2) outlines that were smoothed before their points were matched.

    Points are spaced by length, so one notch more would shift all those after it. The descriptors see the teeth.
    """
    count = outlines.shape[1]
    gains = np.exp(-0.5 * (np.fft.fftfreq(count, 1 / count) / _HARMONICS) ** 2)
    smooth = as_points(np.fft.ifft(np.fft.fft(as_complex(outlines)) * gains))
    return align_all(match_outlines(list(smooth), count, ordered=False, mirror=False)[0])[0]


def deal_folds(groups: Array, units: Array, folds: int, rng: np.random.Generator) -> Array:
    """(repeats, n) folds that keep each unit whole."""
    repeats = np.clip(_PREDICTIONS // len(groups), 1, _MOST_REPEATS)
    return np.array([split_by_photo(groups, units, folds, rng) for _ in range(repeats)])


def classify_by_appearance(
    measured: Measurements, design: Design, shape: Array, folds: Array, rng: np.random.Generator
) -> AppearanceScores | None:
    """None where there is nothing but shape. `folds` is one deal."""
    # Evenly from each group, so that a small one is not lost.
    ranks = np.empty(len(folds))
    for group in range(len(design.names)):
        ranks[design.groups == group] = rng.permutation(np.count_nonzero(design.groups == group))
    rows = np.sort(np.argsort(ranks, kind="stable")[:MOST_FOR_KERNELS])
    members, groups, units, folds = design.members[rows], design.groups[rows], design.units[rows], folds[None, rows]
    specimens = [measured.raw.specimens.objects[number] for number in members]
    features = {"shape": shape[rows]}
    sizes = [values for name in _SIZES if np.all((values := measured.objects[name][members]) > 0)]
    if measured.scale.source and sizes:
        features["size"] = np.log(np.column_stack(sizes))
    if all(item.photo for item in specimens):
        features |= describe_appearance(specimens)
    features = {name: _standardised(values) for name, values in features.items() if np.ptp(values, axis=0).any()}
    if len(features) < 2 or (folds < 0).all():
        return None
    weights = []

    def predict(training: Array) -> Array:
        own = {name: values[training] for name, values in features.items()}
        classifier = fit_classifier(own, groups[training], MklSettings(tune=False), photos=units[training], rng=rng)
        weights.append(classifier.weights[:, classifier.groups].mean(axis=(0, 1)))
        return classifier.predict({name: values[~training] for name, values in features.items()})

    together = cross_validate(predict, groups, folds)
    alone = {name: cross_validate(discriminant(own, groups), groups, folds).accuracy for name, own in features.items()}
    return AppearanceScores(
        together, dict(zip(features, np.mean(weights, axis=0).tolist(), strict=True)), alone, len(rows)
    )


def _standardised(rows: Array) -> Array:
    return (rows - rows.mean(axis=0)) / np.maximum(rows.std(axis=0), 1e-12)
