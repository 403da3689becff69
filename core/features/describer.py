"""Whole photos turned into one vector a descriptor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from ..base.parallel import thread_map
from ..base.progress import Progress, quiet
from ..base.settings import SettingsBase, setting
from ..contours.codebook import Codebook, CodebookSettings, learn_codebook
from ..contours.edges import EdgeSettings
from ..contours.segments import SegmentSettings
from ..data.images import BadPhoto
from ..grouping.space import sample_rows
from . import patches
from .dinov2 import dinov2_vector
from .fisher import Encoding, Vocabulary, fit_vocabulary
from .patches import Patches
from .pyramids import gradient_pyramid, pas_pyramid, photo_pas
from .subject import Subject, find_subject

# Gives RGB pixels whose longer side is at most the number passed, or raises BadPhoto.
Loader = Callable[[int], Array]

TITLES = {
    "hog": "HOG pyramid",
    "gradients": "Gradient patches",
    "sift": "Dense SIFT",
    "colour": "Colour",
    "texture": "Texture",
    "pas": "PAS",
    "dinov2": "DINOv2",
}
LOADED_SIDE = 320
_LARGEST_AUTOMATIC_SIZE = 200
_SAMPLE_PATCHES_A_WORD = 400


class _Local(NamedTuple):
    patches: Callable[[Array, int], Patches]
    encoding: Encoding


_LOCAL = {
    "gradients": _Local(patches.gradient_patches, Encoding(48, 0.4, 0.48)),
    "sift": _Local(patches.sift_patches, Encoding(48, 0.4, 0.4)),
    "colour": _Local(patches.colour_patches, Encoding(24, 0.5, 0.08)),
    "texture": _Local(patches.texture_patches, Encoding(20, 0.8, 0.15)),
}


@dataclass(frozen=True)
class DescriptorSettings(SettingsBase):
    hog: bool = setting(True, TITLES["hog"], "The layout of the subject's edges, on two grids.")
    gradients: bool = setting(True, TITLES["gradients"], "Fisher vectors of small patches of colour gradients.")
    sift: bool = setting(True, TITLES["sift"], "Fisher vectors of SIFT patches at four scales.")
    colour: bool = setting(True, TITLES["colour"], "Fisher vectors of local colour.")
    texture: bool = setting(True, TITLES["texture"], "Fisher vectors of tiny grey patches.")
    pas: bool = setting(True, TITLES["pas"], "Histograms of pairs of adjacent contour segments.")
    dinov2: bool = setting(
        False, TITLES["dinov2"], "A pretrained network, DINOv2-small. Needs the dinov2 extra and an 88 MB download."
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


@dataclass(frozen=True, eq=False)
class Describer:
    names: tuple[str, ...]
    size: int
    vocabularies: dict[str, Vocabulary]
    codebook: Codebook | None
    # Stored, so that a model outlasts a change of the detector's defaults.
    edges: EdgeSettings = field(default_factory=EdgeSettings)
    segments: SegmentSettings = field(default_factory=SegmentSettings)

    def __call__(self, pixels: Array) -> dict[str, Array]:
        subject = find_subject(pixels)
        return {name: self._vector(name, pixels, subject).astype(np.float16) for name in self.names}

    def _vector(self, name: str, pixels: Array, subject: Subject) -> Array:
        if name == "hog":
            return gradient_pyramid(pixels, subject)
        if name == "pas" and self.codebook:
            return pas_pyramid(photo_pas(pixels, self.size, self.edges, self.segments), self.codebook, subject)
        if name == "dinov2":
            return dinov2_vector(pixels)
        vectors, places = _LOCAL[name].patches(pixels, self.size)
        return self.vocabularies[name].encode(Patches(vectors, subject.relative(places)), subject.weights(places))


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
    subjects, quota = thread_map(find_subject, photos), _SAMPLE_PATCHES_A_WORD * words // len(photos)
    # A stream for each descriptor, so that switching one off changes no other.
    streams = dict(zip(_LOCAL, rng.spawn(len(_LOCAL)), strict=True))

    def learn(name: str) -> Vocabulary:
        parts = []
        for pixels, subject in zip(photos, subjects, strict=True):
            vectors, places = _LOCAL[name].patches(pixels, size)
            rows = sample_rows(len(vectors), quota, streams[name])
            parts.append(Patches(vectors[rows], subject.relative(places[rows])))
        return fit_vocabulary(patches.joined(parts), words, _LOCAL[name].encoding, streams[name])

    names = [name for name in settings.names if name in _LOCAL]
    learnt = thread_map(learn, names, progress, "Learning vocabularies")
    codebook = _pas_codebook(photos, size, rng) if settings.pas else None
    return Describer(settings.names, size, dict(zip(names, learnt, strict=True)), codebook)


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


def _pas_codebook(photos: list[Array], size: int, rng: np.random.Generator) -> Codebook:
    sample = photos[:: len(photos) // 40 + 1]
    found = thread_map(lambda pixels: photo_pas(pixels, size, EdgeSettings(), SegmentSettings()), sample)
    descriptors = np.concatenate([pas.descriptors for pas in found])
    strengths = np.concatenate([pas.strengths for pas in found])
    return learn_codebook(descriptors, strengths, CodebookSettings(types=120, gamma=3.0), rng=rng)


def _try_load(loader: Loader) -> Array | BadPhoto:
    try:
        return loader(LOADED_SIDE)
    except BadPhoto as error:
        return error
