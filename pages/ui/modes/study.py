"""The shapes on the page and what has been worked out from them, each thing once."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from core.base.digest import digest
from core.base.progress import Progress, quiet
from core.deformation.modes import Modes, fit_modes
from core.deformation.sample import Sample, require_variation
from core.deformation.scoreboard import Scoreboard, compare
from core.deformation.settings import ModeSettings
from core.figures.shapes import Pen

from .. import controls, page, state

SIGMAS = (0.0, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0, 20.0)


def kernel_controls() -> ModeSettings:
    """The same settings as the detector's modes, so that a change here carries over."""
    sigma = ModeSettings().specs()["sigma"]
    controls.stops(sigma.label, "modes.sigma", SIGMAS, help=sigma.help, format=lambda at: f"{at:g}" if at else "Auto")
    return controls.settings_panel(ModeSettings(), "modes", only=set(ModeSettings().specs()) - {"sigma"})


def scoreboard_of(sample: Sample, settings: ModeSettings, seed: int, progress: Progress = quiet) -> Scoreboard:
    """It fits the models six times, so it is kept on disk."""
    key = digest("scoreboard", sample.points, settings, seed)
    return state.cache().fetch(
        key, Scoreboard, lambda: compare(sample.points, settings, seed=seed, progress=progress)[1]
    )


@dataclass
class Decisions:
    """What this visitor has overruled about one set of shapes. Change the sets to change the page."""

    kept: set[str] = field(default_factory=set)  # the names of specimens to use as given, whatever the check finds
    excluded: set[int] = field(default_factory=set)  # `Sample.numbers`

    @classmethod
    def about(cls, *identity: object) -> Decisions:
        return st.session_state.setdefault("shapes.decisions", {}).setdefault(digest(identity), cls())


@dataclass(frozen=True, eq=False)
class ShapeStudy:
    decisions: Decisions
    sample: Sample  # without the excluded shapes
    settings: ModeSettings
    modes: Modes
    key: str

    @classmethod
    def of(cls, whole: Sample, settings: ModeSettings, decisions: Decisions | None = None) -> ShapeStudy:
        decisions = decisions or Decisions()
        rows = {row for row, number in enumerate(whole.numbers) if number in decisions.excluded}
        sample = whole.without(rows) if rows else whole
        require_variation(sample.points)
        key = digest("modes page", whole.content_digest, sorted(rows), settings, state.seed())
        with page.progress() as progress:
            rng = np.random.default_rng(state.seed())
            modes = state.memory().fetch(
                key, Modes, lambda: fit_modes(sample.points, settings, rng=rng, progress=progress)
            )
        modes.require_some()
        return cls(decisions, sample, settings, modes, key)

    def cached[T](self, what: object, kind: type[T], compute: Callable[[], T]) -> T:
        return state.memory().fetch(digest(self.key, what), kind, compute)

    @property
    def count(self) -> int:
        """How many modes both models have."""
        return min(self.modes.pca.count, self.modes.kpca.count)

    @property
    def pen(self) -> Pen:
        return self.cached("pen", Pen, lambda: Pen.of(self.modes.pca.mean, self.sample.paths))

    def of_others(self, number: int) -> Modes:
        """The models of every shape but one."""
        rest, rng = np.delete(self.sample.points, number, axis=0), np.random.default_rng(state.seed())
        return self.cached(("without", number), Modes, lambda: fit_modes(rest, self.settings, rng=rng))

    def scoreboard(self) -> Scoreboard:
        with page.progress() as progress:
            return scoreboard_of(self.sample, self.settings, state.seed(), progress)
