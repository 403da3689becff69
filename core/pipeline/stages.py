"""The stages of learning one class. Their inputs, and so their running order, are in their own parameters."""

from functools import cached_property

from ..base.cache import Cache
from ..base.digest import digest
from ..base.graph import StageGraph
from ..data.dataset import Dataset, Photo
from ..detection.box_regression import learn_box_regressor
from ..detection.context import ImageCache, ImageContext
from ..detection.detector import make_detector
from ..detection.mining import mine
from ..detection.outlining import learn_modes, make_outliner
from ..detection.proposer import make_proposer
from ..detection.scoring import learn_scoring
from ..detection.templates import learn_templates
from ..detection.verifier import learn_verifier
from ..detection.voting import make_voter
from ..learning.assembly import assemble
from ..learning.contours import window_edges, window_pas, window_segments
from ..learning.examples import arrange_examples
from ..learning.parts import cluster_pas, find_parts, gather_pas
from ..learning.refinement import refine
from ..learning.training_set import gather, working_side
from ..learning.whitening import learn_hog_statistics
from ..learning.windows import cut_windows
from ..segmentation.foreground import learn_foreground
from .settings import Settings


class Stages(StageGraph, settings=Settings):
    """Each stage's result for one class, computed when first asked for: `stages.refinement(group=0)`.

    Args:
        dataset: The training photos.
        label: The class to learn.
        settings: By default, `Settings()`.
        seed: Of every random choice.
        cache: Keeps results, so that other settings recompute only the stages that read them.
        images: Decoded photos to share with the stages of other classes.
    """

    hog_statistics = background = learn_hog_statistics
    examples = arrange_examples
    windows = cut_windows
    regions = learn_foreground
    edges = window_edges
    segments = window_segments
    pas = window_pas
    pas_features = sightings = gather_pas
    codebook = cluster_pas
    parts = find_parts
    assembly = assemble
    refinement = refine
    modes = learn_modes
    outliner = make_outliner
    voter = make_voter
    templates = learn_templates
    proposer = make_proposer
    mining = mine
    verification = learn_verifier
    scoring = learn_scoring
    box_regressor = aligner = learn_box_regressor
    detector = make_detector

    def __init__(
        self,
        dataset: Dataset,
        label: str,
        settings: Settings | None = None,
        seed: int = 0,
        cache: Cache | None = None,
        images: ImageCache | None = None,
    ) -> None:
        self.label, self.settings, self.training = label, settings or Settings(), gather(dataset, label)
        self._images, self._side = images or ImageCache(), working_side(self.training.smallest)
        super().__init__(self.settings, seed, cache)

    def __repr__(self) -> str:
        return f"Stages({self.label!r}, {len(self.training.boxes)} boxes)"

    def image(self, index: int) -> ImageContext:
        """One of `training.photos`, decoded."""
        return self._images.open(self.training.photos[index], self._side)

    def window_photos(self, group: int = 0) -> list[Photo]:
        """The photo that each window was cut from."""
        return [self.training.photos[i] for i in self.examples().photos[self.windows(group).examples]]

    @property
    def groups(self) -> range:
        return range(self.examples().group_count)

    @cached_property
    def data_key(self) -> str:
        photos, label = self.training.photos, self.label
        return digest([(p.content_digest, p.width, p.boxes(label), p.boxes(label, ignored=True)) for p in photos])
