"""One set of examples looked at from every side: its groups, its kernels and each method's score."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from ..base.arrays import Array
from ..base.cache import Cache, MemoryCache
from ..base.digest import digest
from ..base.errors import ShapewrightError
from ..base.progress import Progress, quiet
from ..data.images import BadPhoto
from ..features.describer import TITLES, DescriptorSettings, describe_all
from ..formats.samples import SAMPLE_DATA
from ..grouping.comparison import GroupingScore, compare_groupings
from ..grouping.groups import Groups, GroupSettings, fit_groups
from ..grouping.neighbours import SEARCH_TABLES, NeighbourIndex, search_hashes, search_width
from ..grouping.space import Projection
from ..mkl.classifier import Features, check_features, fit_classifier, number_classes
from ..mkl.comparison import Trial, try_method
from ..mkl.gaussians import fit_gaussian, training_kernels
from ..mkl.settings import METHODS, MklSettings
from ..mkl.space import KernelSpace, fit_space
from .classifier import ClassifySettings, Described, PhotoClassifier, describe, fit_columns, read_own, with_own
from .examples import Examples, load_labelled
from .numbering import numbered_like

THUMBNAIL_SIDE = 128
_VERSION = 1  # Raise this when the cached results change their meaning.
_SPACE_DIMENSIONS = 32


@cache
def kinds_sample() -> Examples:
    return load_labelled(SAMPLE_DATA / "kinds")


@dataclass(frozen=True, eq=False)
class Placed:
    space: KernelSpace
    points: Array


@dataclass(frozen=True, eq=False)
class GroupingScores:
    scores: tuple[GroupingScore, ...]


class Study:
    """Results are computed when first asked for. The slow ones go in `cache`, the rest in `memory`."""

    def __init__(
        self,
        examples: Examples,
        descriptors: DescriptorSettings = DescriptorSettings(),  # noqa: B008
        *,
        features: Mapping[str, Path] = {},
        seed: int = 0,
        cache: Cache | None = None,
        memory: MemoryCache | None = None,
        progress: Progress = quiet,
    ) -> None:
        self._memory = memory or MemoryCache()
        self._cache, self._descriptors, self._seed = cache or self._memory, descriptors, seed
        own = read_own(features, examples)
        key = digest("described", _VERSION, examples.key, descriptors, seed)
        described = self._cache.fetch(key, Described, lambda: describe(examples, descriptors, seed, progress))
        self._describer = described.describer
        self._own = {name: fit_columns(given, ~examples.held_out) for name, given in own.items()}
        self.key = digest(key, own)
        self.examples = described.readable(examples)
        self.features = with_own(described, self._own, own)
        self.titles = [TITLES.get(name, name) for name in self.features]
        self.labels, self.classes = np.unique(self.examples.labels, return_inverse=True)
        self.training = np.flatnonzero(~self.examples.held_out)
        if not self.features:
            check_features(self.features, len(self.examples))

    def thumbnail(self, row: int) -> Array:
        def load() -> Array:
            try:
                return self.examples.items[row].pixels(THUMBNAIL_SIDE)
            except BadPhoto:  # The file has gone since it was described.
                return np.full((THUMBNAIL_SIDE, THUMBNAIL_SIDE, 3), 128, np.uint8)

        return self._memory.fetch(f"thumbnail {self.examples.key} {row}", np.ndarray, load)

    def describe(self, others: Examples) -> tuple[Examples, Features]:
        """New photos, less those that cannot be read, and their vectors."""
        if self._own:
            raise ShapewrightError("New photos lack your own features. Remove those, or use `classify predict`.")
        vectors, failures = describe_all(self._describer, [item.pixels for item in others.items])
        if len(failures) == len(others):
            raise ShapewrightError(f"{others.items[0].name}: {failures[0]}")
        return others.without(failures), vectors

    def placed(self) -> Placed:
        """Every example in the space where groups are sought."""

        def place() -> Placed:
            space = fit_space(self.features, MklSettings().kernel_width, _SPACE_DIMENSIONS, self._rng())
            return Placed(space, space(self.features))

        return self._memory.fetch(digest("placed", self.key), Placed, place)

    def groups(self, settings: GroupSettings) -> Groups:
        """The E2LSH groups, from the classifier's own random stream, so that both find the same in the same points."""
        if settings != GroupSettings() and settings == self.suggested(searching=False):
            settings = GroupSettings()  # The suggestion is the default with its width rounded for a slider.

        def fit() -> Groups:
            # The points' coordinates are principal components already, so the leading ones need no projection.
            points = self.placed().points
            axes = np.eye(points.shape[1], dtype=np.float32)[:, : settings.dimensions or None]
            groups = fit_groups(points @ axes, settings, rng=self._rng().spawn(1)[0])
            return replace(groups, projection=Projection(axes @ groups.projection.mean, axes))

        return self._memory.fetch(digest("groups", self.key, settings), Groups, fit)

    def suggested(self, searching: bool) -> GroupSettings:
        """The w, k and L that the data suggest for grouping, or for finding neighbours, written out."""
        groups = self.groups(GroupSettings())
        width, (tables, hashes) = groups.buckets.family.width, groups.buckets.family.offsets.shape
        if searching:
            hashes, tables = search_hashes(len(self.examples)), SEARCH_TABLES
            width = search_width(groups.projection(self.placed().points), hashes, tables)
        width = float(np.clip(round(width / groups.median_distance, 1), 0.1, 8))
        return GroupSettings(width=width, hashes=hashes, tables=tables)

    def index(self, settings: GroupSettings) -> NeighbourIndex:
        """An index of the very points that were hashed, so that its collisions can be set beside the closed form."""
        groups = self.groups(settings)
        compute = partial(NeighbourIndex.build, groups.buckets.family, groups.projection(self.placed().points))
        return self._memory.fetch(digest("index", self.key, settings), NeighbourIndex, compute)

    def grouping_scores(self, settings: GroupSettings) -> tuple[GroupingScore, ...]:
        def compare() -> GroupingScores:
            return GroupingScores(compare_groupings(self.placed().points, self.classes, settings))

        return self._memory.fetch(digest("groupings", self.key, settings), GroupingScores, compare).scores

    def model(self, settings: MklSettings, progress: Progress = quiet) -> PhotoClassifier:
        """The classifier of the `training` rows. Its groups take the numbers that they have on the Clusters page."""

        def train() -> PhotoClassifier:
            rows, whole = self.training, ClassifySettings(self._descriptors, settings)
            classifier = fit_classifier(
                {name: vectors[rows] for name, vectors in self.features.items()}, self.examples.labels[rows], settings,
                photos=self.examples.origins[rows], rng=self._rng(), progress=progress,
            )  # fmt: skip
            classifier = numbered_like(classifier, self.groups(self.suggested(searching=False)).labels[rows])
            return PhotoClassifier(whole, self._seed, self._describer, self._own, classifier)

        return self._memory.fetch(digest("model", self.key, settings), PhotoClassifier, train)

    def trials(self, settings: MklSettings, progress: Progress = quiet) -> list[Trial]:
        """Every method, scored on the test folders if there are any, or else by cross-validation."""
        examples = self.examples
        number_classes(examples.labels[self.training])

        @cache
        def base() -> Array:
            width = settings.kernel_width
            return training_kernels([fit_gaussian(rows, width, self.training) for rows in self.features.values()])

        def run(chosen: MklSettings) -> Trial:
            test = examples.held_out if examples.held_out.any() else None
            return try_method(base(), self.classes, examples.origins, chosen, test=test, seed=self._seed)

        trials = []
        for done, method in enumerate(METHODS):
            progress(f"Scoring {METHODS[method]}", done / len(METHODS))
            chosen = replace(settings, method=method)
            trials.append(self._cache.fetch(digest("trial", self.key, chosen), Trial, partial(run, chosen)))
        return trials

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(self._seed)
