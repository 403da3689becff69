"""The stages of learning one class. Their inputs, and so their running order, are in their own parameters."""

from functools import cached_property

from ..base.cache import Cache
from ..base.digest import digest
from ..base.graph import StageGraph
from ..base.progress import Progress, quiet, within
from ..crowds.detector import CrowdDetector, learn_shape_prior, make_crowd_detector
from ..crowds.self_training import cut_tiles, learn_pixels
from ..crowds.trial import try_pixels
from ..crowds.verifier import learn_judge
from ..data.counts import counted
from ..data.dataset import Dataset, Photo
from ..detection.box_regression import learn_box_regressor
from ..detection.context import ImageCache, ImageContext
from ..detection.detector import Detector, make_detector
from ..detection.mining import mine, unboxed_in
from ..detection.outlining import learn_modes, learn_patch_head, make_outliner
from ..detection.proposer import make_proposer
from ..detection.scoring import learn_scoring
from ..detection.templates import learn_templates
from ..detection.verifier import learn_verifier
from ..detection.voting import make_voter
from ..landmarks.stage import learn_landmarks
from ..learning.assembly import assemble
from ..learning.contours import window_edges, window_pas, window_segments
from ..learning.examples import arrange_examples
from ..learning.parts import cluster_pas, find_parts, gather_pas
from ..learning.refinement import refine
from ..learning.sam_outlines import outline_boxes, teaches_pixels
from ..learning.training_set import gather, working_side
from ..learning.whitening import learn_hog_statistics
from ..learning.windows import cut_windows
from ..neural.weights import NETWORKS
from ..segmentation.foreground import learn_foreground
from .choice import choose, chosen_detector, first_attempt, make_plan
from .settings import Settings

_HOPELESS = 0.3  # an F-measure on the training photos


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
    sam_outlines = outline_boxes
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
    patch_head = learn_patch_head
    outliner = make_outliner
    voter = make_voter
    templates = learn_templates
    proposer = make_proposer
    mining = mine
    verification = learn_verifier
    scoring = learn_scoring
    box_regressor = aligner = learn_box_regressor
    template_detector = make_detector
    pixel_trial = try_pixels
    tiles = cut_tiles
    pixels = learn_pixels
    shape_prior = learn_shape_prior
    judge = learn_judge
    crowd_detector = make_crowd_detector
    plan = make_plan
    attempt = first_attempt
    choice = choose
    detector = chosen_detector
    landmarks = learn_landmarks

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

    def learn(self, progress: Progress = quiet) -> Detector | CrowdDetector:
        """The same as `detector`, with most of the progress bar given to the way of searching that is tried first."""
        first = (
            self.crowd_detector
            if self.plan(progress=within(progress, 0, 0.05)).pixels_first
            else self.template_detector
        )
        first(progress=within(progress, 0.05, 0.95))
        return self.detector(progress=within(progress, 0.95, 1))

    def notes(self) -> tuple[str, ...]:
        """What training left out, chose and noticed."""
        notes = [*self.training.notes, f"{self.label!r} is found by {self.choice().summary}."]
        if self.settings.neural and self.choice().pixels and not teaches_pixels(True, self.training):
            notes.append(
                f"The pretrained networks were not used for {self.label!r}, whose objects are small or packed."
            )
        elif self.settings.neural and (taught := self.sam_outlines()).tried:
            kept, boxes = sum(map(bool, taught.rings)), counted(len(taught.rings), "box")
            notes.append(f"SAM was shown {taught.tried:,} of the {boxes} of {self.label!r}, and outlined {kept:,}.")
        if names := self.pixels().noticed if self.choice().pixels else unboxed_in(self.training, self.mining()):
            notes.append(
                f"Unboxed look-alikes of {self.label!r} abound in {counted(len(names), 'photo')}, such as {names[0]}. "
                "They were not learnt as background."
            )
        if max(self.choice().f_measures.values()) < _HOPELESS:
            notes.append(
                f"The detector misses most of its own training boxes of {self.label!r}, so expect little of it. "
                "Check that the boxes are tight, of one kind of object, and at least 8 pixels long."
            )
        return (*notes, *self.landmarks().notes)

    def window_photos(self, group: int = 0) -> list[Photo]:
        """The photo that each window was cut from."""
        return [self.training.photos[i] for i in self.examples().photos[self.windows(group).examples]]

    @property
    def groups(self) -> range:
        return range(self.examples().group_count)

    @cached_property
    def data_key(self) -> str:
        def labels(photo: Photo) -> list[object]:
            return [(o.label == self.label, o.ignore, o.box, o.polygons, o.landmarks) for o in photo.objects]

        folders = [weights.source for weights in NETWORKS if weights.source != weights.name]
        return digest([(p.content_digest, p.width, p.partial, labels(p)) for p in self.training.photos], *folders)
