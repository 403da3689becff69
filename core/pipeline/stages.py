"""The stages of learning one class. Each is computed when first asked for, and kept under a key of its inputs."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..base.cache import Cache
from ..base.digest import digest
from ..base.parallel import single_threaded_blas, thread_map
from ..base.progress import Progress, quiet
from ..contours.codebook import Codebook, learn_codebook
from ..contours.edges import Edges, find_edges
from ..contours.pas import Pas, find_pas
from ..contours.segments import Segments, find_segments
from ..data.dataset import Dataset, Photo
from ..deformation.modes import Modes, fit_modes
from ..detection.aligning import Aligner, learn_aligner
from ..detection.detector import Detector
from ..detection.mining import View, mine, promising_score
from ..detection.outlining import Outliner, usual_quality
from ..detection.proposals import Proposer
from ..detection.scene import Scene
from ..detection.scoring import Scoring, learn_scoring
from ..detection.templates import TemplateTerms, learn_templates
from ..detection.verifier import Verification, learn_verifier
from ..detection.voting import Voter
from ..learning.assembly import Assembly, assemble
from ..learning.background import Background, learn_background
from ..learning.examples import Examples, arrange_examples
from ..learning.foreground import Foreground, learn_foreground
from ..learning.parts import PartVotes, Sightings, find_parts, gather_sightings
from ..learning.refinement import Refinement, refine
from ..learning.windows import Windows, cut_windows
from .material import Scenes, gather, working_side
from .order import settings_behind
from .settings import Settings

T = TypeVar("T")

VERSION = 3  # raise it when a change to any stage makes cached results stale
_BACKGROUND_PHOTOS = 16


class Stages:
    def __init__(
        self,
        dataset: Dataset,
        label: str,
        settings: Settings | None = None,
        seed: int = 0,
        cache: Cache | None = None,
        scenes: Scenes | None = None,
    ) -> None:
        self.label, self.settings, self.seed = label, settings or Settings(), seed
        self.material = gather(dataset, label)
        self._cache, self._scenes = cache, scenes or Scenes()
        self._results: dict[tuple[str, int], Any] = {}
        single_threaded_blas()

    def key(self, stage: str, group: int = 0) -> str:
        """Changes with the photos, boxes and seed, and with the settings of this stage and those before it."""
        return digest(VERSION, stage, group, self.seed, self._data_key, settings_behind(stage, self.settings))

    def background(self) -> Background:
        count = len(self.material.photos)
        chosen = range(0, count, max(count // _BACKGROUND_PHOTOS, 1))
        return self._run("background", Background, lambda _: learn_background(thread_map(self._scene, chosen)))

    def examples(self) -> Examples:
        material, settings = self.material, self.settings.examples
        return self._run("examples", Examples, lambda rng: arrange_examples(
            material.sources, material.boxes, self._scene, self.background(), settings, rng=rng
        ))  # fmt: skip

    def windows(self, group: int = 0) -> Windows:
        settings = self.settings.windows
        return self._run(
            "windows", Windows, lambda _: cut_windows(self.examples(), group, self._scene, settings), group
        )

    def window_photos(self, group: int = 0) -> list[Photo]:
        """The photo that each window was cut from."""
        return [self.material.photos[i] for i in self.examples().photos[self.windows(group).examples]]

    def regions(self, group: int = 0) -> Foreground:
        settings = self.settings.regions
        return self._run("regions", Foreground, lambda _: learn_foreground(self.windows(group), settings), group)

    def edges(self, group: int = 0) -> tuple[Edges, ...]:
        return self._run("edges", tuple[Edges, ...], lambda _: tuple(
            thread_map(lambda pixels: find_edges(pixels, self.settings.edges), self.windows(group).pixels)
        ), group)  # fmt: skip

    def segments(self, group: int = 0) -> tuple[Segments, ...]:
        return self._run("segments", tuple[Segments, ...], lambda _: tuple(
            find_segments(edges, self.settings.segments) for edges in self.edges(group)
        ), group)  # fmt: skip

    def pas(self, group: int = 0) -> tuple[Pas, ...]:
        return self._run("pas", tuple[Pas, ...], lambda _: tuple(map(find_pas, self.segments(group))), group)

    def sightings(self, group: int = 0) -> Sightings:
        return self._run("sightings", Sightings, lambda _: gather_sightings(
            self.pas(group), self.segments(group), self.regions(group), self.windows(group).frame
        ), group)  # fmt: skip

    def codebook(self, group: int = 0) -> Codebook:
        return self._run("codebook", Codebook, lambda rng: learn_codebook(
            self.sightings(group).descriptors, self.sightings(group).weights, self.settings.codebook, rng=rng
        ), group)  # fmt: skip

    def parts(self, group: int = 0) -> PartVotes:
        return self._run("parts", PartVotes, lambda _: find_parts(
            self.sightings(group), self.codebook(group), self.windows(group).frame, len(self.windows(group)),
            self.settings.parts,
        ), group)  # fmt: skip

    def assembly(self, group: int = 0) -> Assembly:
        return self._run("assembly", Assembly, lambda _: assemble(
            self.parts(group).parts, self.sightings(group), self.codebook(group), self.segments(group),
            self.windows(group).frame, self.settings.assembly,
        ), group)  # fmt: skip

    def refinement(self, group: int = 0, progress: Progress = quiet) -> Refinement:
        return self._run("refinement", Refinement, lambda _: refine(
            self.assembly(group), self.regions(group), self.edges(group), self.windows(group).frame,
            self.settings.refinement, progress=progress,
        ), group)  # fmt: skip

    def modes(self, group: int = 0) -> Modes:
        settings = self.settings.modes
        return self._run(
            "modes", Modes, lambda rng: fit_modes(self.refinement(group).matches, settings, rng=rng), group
        )

    def outliner(self, group: int = 0) -> Outliner:
        frame, refined, settings = self.windows(group).frame, self.refinement(group), self.settings
        regions, modes = self.regions(group), self.modes(group)
        return Outliner(
            frame, regions.prior, regions.silhouettes, refined.shape, refined.matches, usual_quality(refined, regions),
            modes, settings.edges, settings.regions, settings.outline,
        )  # fmt: skip

    def voter(self, group: int = 0) -> Voter:
        aspect, settings = self.windows(group).frame.aspect, self.settings
        parts, codebook = self.parts(group).parts, self.codebook(group)
        return Voter(parts, codebook, aspect, settings.examples.mirror, settings.edges, settings.segments)

    def templates(self) -> tuple[TemplateTerms, ...]:
        return self._run("templates", tuple[TemplateTerms, ...], lambda _: learn_templates(
            self.examples(), self._scene, self.background(), self.settings.examples.mirror
        ))  # fmt: skip

    def proposer(self) -> Proposer:
        """Before mining has shown what a promising score is."""
        settings = self.settings.proposals
        templates = tuple(terms.template() for terms in self.templates()) if settings.source != "votes" else ()
        voters = tuple(map(self.voter, self.groups)) if settings.source != "dense" else ()
        return Proposer(templates, voters, settings.smallest or self.material.smallest, settings.count)

    def mining(self, progress: Progress = quiet) -> tuple[View, ...]:
        return self._run("mining", tuple[View, ...], lambda _: mine(
            self.material.photos, self.label, self._scene, self.proposer(),
            self.templates() if self.settings.proposals.source != "votes" else (), progress,
        ))  # fmt: skip

    def verification(self, progress: Progress = quiet) -> Verification:
        settings = self.settings.verifier
        return self._run("verification", Verification, lambda rng: learn_verifier(
            self.examples(), self.mining(), self._scene,
            [(self.windows(group), self.regions(group)) for group in self.groups],
            [self.outliner(group) for group in self.groups if settings.shape_kernel], settings,
            rng=rng, progress=progress,
        ))  # fmt: skip

    def scoring(self) -> Scoring:
        return self._run("scoring", Scoring, lambda _: learn_scoring(
            self.mining(), self.verification(), len(self.material.boxes), self.settings.score
        ))  # fmt: skip

    def aligner(self) -> Aligner:
        settings = self.settings.align
        return self._run("aligner", Aligner, lambda rng: learn_aligner(self.examples(), self._scene, settings, rng=rng))

    def detector(self) -> Detector:
        proposer = replace(self.proposer(), promising=promising_score(self.mining()))
        outliners = tuple(map(self.outliner, self.groups))
        return Detector(self.label, proposer, self.verification().verifier, self.scoring(), self.aligner(), outliners)

    @property
    def groups(self) -> range:
        return range(self.examples().group_count)

    @cached_property
    def _side(self) -> int:
        return working_side(self.material.smallest)

    def _scene(self, index: int) -> Scene:
        return self._scenes.open(self.material.photos[index], self._side)

    @cached_property
    def _data_key(self) -> str:
        photos, label = self.material.photos, self.label
        return digest([(p.content_digest, p.width, p.boxes(label), p.boxes(label, ignored=True)) for p in photos])

    def _run(self, stage: str, kind: type[T], compute: Callable[[np.random.Generator], T], group: int = 0) -> T:
        if (stage, group) not in self._results:
            # Each stage has its own random stream, so its result does not depend on which others came from the cache.
            rng = np.random.default_rng([self.seed, group, *stage.encode()])
            result = self._cache.fetch(self.key(stage, group), kind, lambda: compute(rng)) if self._cache else None
            self._results[stage, group] = compute(rng) if result is None else result
        return self._results[stage, group]
