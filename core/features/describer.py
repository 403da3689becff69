"""A choice of features with what they have learnt, and its use on whole photos."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, fields

import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from ..base.parallel import thread_map
from ..base.progress import Progress, quiet
from ..base.settings import SettingsBase, setting
from ..data.images import BadPhoto
from ..grouping.space import sample_rows
from .batch import Batch
from .registry import FEATURES, Learnt

# Gives RGB pixels whose longer side is at most the number passed, or raises BadPhoto.
Loader = Callable[[int], Array]

LOADED_SIDE = 320
_LARGEST_AUTOMATIC_SIZE = 200


@dataclass(frozen=True)
class DescriptorSettings(SettingsBase):
    hog: bool = setting(True, FEATURES["hog"].title, "The layout of the subject's edges, on two grids.")
    gradients: bool = setting(True, FEATURES["gradients"].title, "Fisher vectors of small patches of colour gradients.")
    sift: bool = setting(True, FEATURES["sift"].title, "Fisher vectors of SIFT patches at four scales.")
    colour: bool = setting(True, FEATURES["colour"].title, "Fisher vectors of local colour.")
    texture: bool = setting(True, FEATURES["texture"].title, "Fisher vectors of tiny grey patches.")
    pas: bool = setting(True, FEATURES["pas"].title, "Histograms of pairs of adjacent contour segments.")
    dinov2: bool = setting(
        False,
        FEATURES["dinov2"].title,
        "A pretrained network, DINOv2-small. Needs the dinov2 extra and an 88 MB download.",
    )
    size: int = setting(
        0, "Working size", "Photos are described at about this many pixels a side. 0 follows the photos, up to 200.",
        low=0, high=LOADED_SIDE, step=8, advanced=True,
    )  # fmt: skip
    words: int = setting(
        0, "Words", "The size of each Fisher vocabulary. 0 takes 16 to 64, by the number of photos.", low=0, high=256,
        advanced=True,
    )  # fmt: skip

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name in TITLES if getattr(self, name))


# The features that a classifier of photos can switch on.
TITLES = {item.name: FEATURES[item.name].title for item in fields(DescriptorSettings) if item.name in FEATURES}


@dataclass(frozen=True, eq=False)
class Describer:
    names: tuple[str, ...]  # keys of `FEATURES`
    size: int  # see `Batch`
    learnt: dict[str, Learnt]

    def vectors(self, batch: Batch, names: Collection[str] = ()) -> dict[str, Array]:
        """An (n, d) float32 array for each feature, or only for those that are in `names`."""
        vectors = {}
        for name in self.names:
            if not names or name in names:
                rows = FEATURES[name].describe(batch, *[self.learnt[name]] if name in self.learnt else [])
                vectors[name] = np.asarray(rows, np.float32).reshape(len(batch), -1)
        return vectors

    def __call__(self, pixels: Array) -> dict[str, Array]:
        """The float16 vectors of one photo."""
        return {name: rows[0].astype(np.float16) for name, rows in self.vectors(Batch([pixels], self.size)).items()}


def learn_describer(
    names: Sequence[str], batch: Batch, words: int, rng: np.random.Generator, progress: Progress = quiet
) -> Describer:
    known = {name: feature.fit for name, feature in FEATURES.items() if feature.fit}
    # Each feature has its own random stream, so that switching one off changes no other.
    streams, fits = dict(zip(known, rng.spawn(len(known)), strict=True)), [name for name in names if name in known]
    learnt = thread_map(lambda name: known[name](batch, words, streams[name]), fits, progress, "Learning vocabularies")
    return Describer(tuple(names), batch.size, dict(zip(fits, learnt, strict=True)))


def fit_describer(
    loaders: Sequence[Loader], settings: DescriptorSettings, *, rng: np.random.Generator, progress: Progress = quiet
) -> Describer:
    """Learns the vocabularies, without labels, from a sample of the photos."""
    words = settings.words or int(np.clip(len(loaders) // 80 * 8, 16, 64))
    loaded = thread_map(_try_load, [loaders[row] for row in sample_rows(len(loaders), 2 * words, rng)])
    photos = [pixels for pixels in loaded if not isinstance(pixels, BadPhoto)]
    if not photos:
        raise ShapewrightError(f"No photo could be read. {loaded[0] if loaded else 'Add some photos.'}")
    typical = np.median([(pixels.size / 3) ** 0.5 for pixels in photos])
    size = settings.size or int(np.clip(typical, 64, _LARGEST_AUTOMATIC_SIZE))
    return learn_describer(settings.names, Batch(photos, size), words, rng, progress)


def describe_all(
    describer: Describer, loaders: Sequence[Loader], progress: Progress = quiet
) -> tuple[dict[str, Array], dict[int, str]]:
    """The vectors of the photos that can be read, and the cause for each one, by its place, that cannot."""
    blank = describer(np.zeros((32, 32, 3), np.uint8))
    features = {name: np.empty((len(loaders), len(vector)), vector.dtype) for name, vector in blank.items()}

    def describe(row: int) -> str:
        pixels = _try_load(loaders[row])
        if isinstance(pixels, BadPhoto):
            return pixels.cause
        for name, vector in describer(pixels).items():
            features[name][row] = vector
        return ""

    causes = thread_map(describe, range(len(loaders)), progress, "Describing photos")
    failures = {row: cause for row, cause in enumerate(causes) if cause}
    if failures:
        features = {name: np.delete(rows, list(failures), axis=0) for name, rows in features.items()}
    return features, failures


def _try_load(loader: Loader) -> Array | BadPhoto:
    try:
        return loader(LOADED_SIDE)
    except BadPhoto as error:
        return error
