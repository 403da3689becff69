"""The stages that draw on all the windows together."""

import numpy as np
import streamlit as st

from core.base.errors import ShapewrightError
from core.data.counts import counted
from core.figures import detector as detector_figures
from core.figures import learning as figures
from core.figures.sketch import svg_uri

from .. import charts, controls, gallery, link, page
from .contours import NO_PAIRS
from .layout import choose_window, halves, modes_button, pair, titled, window_strip
from .view import StageView, choose_number

_TYPE, _MAP, _ROUND = "stages.type", "stages.map", "stages.round"
_FALSE_POSITIVES = 16


def codebook(view: StageView) -> None:
    counts = _types(view)
    kind = choose_number("Type", _TYPE, len(counts), "The commonest come first. Or click one.")
    left, right = halves()
    with left:
        st.markdown(f"**{counted(len(counts), 'type')}**, the commonest first")
        tiles = [
            gallery.Tile(view.small("codebook", figures.type_sketch, number), hint=f"Type {number + 1}: {count} pairs")
            for number, count in enumerate(counts)
        ]
        gallery.tiles(tiles, "types", selected=kind, width=2.5, aspect=1, on_click=lambda n: link.put(_TYPE, n + 1, 1))
    title = f"**Pairs like type {kind + 1}**, from all windows"
    titled(right, title, view.sketch("codebook", figures.pas_of_type_sketch, kind), "after")


def votes(view: StageView) -> None:
    _types(view)
    found = view.stages.parts(view.group)
    ranked = np.argsort(-found.maps.max(axis=(1, 2)), kind="stable").tolist()
    rank = choose_number("Vote map", _MAP, len(ranked), "One for each type, the highest peak first. Or click one.")
    kind = ranked[rank]
    won = counted(int((found.parts.types == kind).sum()), "part")
    pair(
        (f"**The voters:** pairs like type {kind + 1}", view.sketch("codebook", figures.pas_of_type_sketch, kind)),
        (f"**Their votes**, whose peaks give {won}", view.sketch("parts", figures.votes_sketch, kind)),
    )
    view.strip(
        _MAP, rank, len(ranked),
        lambda n: gallery.Tile(view.small("parts", figures.votes_sketch, ranked[n]), f"Type {ranked[n] + 1}"),
    )  # fmt: skip


def parts(view: StageView) -> None:
    _types(view)
    count = len(view.stages.parts(view.group).parts.types)
    pair(
        ("**The highest vote** of any type, and the peaks", view.sketch("parts", figures.votes_sketch)),
        (f"**{counted(count, 'part')}**, bolder with more votes", view.sketch("parts", figures.parts_sketch)),
    )


def assembly(view: StageView) -> None:
    _types(view)
    built = view.stages.assembly(view.group)
    sources, photos = figures.source_colours(built), view.stages.window_photos(view.group)
    left, right = halves()
    title = f"**{counted(len(built.curves), 'segment')}** from {counted(len(sources), 'window')}, a colour each"
    titled(left, title, view.sketch("assembly", figures.assembly_sketch), "before")
    with right:
        confidence, connected, cost = built.terms[-1] if len(built.terms) else np.zeros(3)
        st.markdown(f"**The objective:** {confidence:.1f} + {connected:.1f} − {abs(cost):.1f}")
        gallery.fitted(figures.objective_figure(built), "objective", min(max(view.evidence.frame.aspect, 1.1), 1.6))
    tiles = [
        gallery.Tile(
            view.small("assembly", figures.assembly_sketch, window),
            f"Window {window + 1}: {counted(int((built.chosen == window).sum()), 'part')}",
            hint=photos[window].file_name,
        )
        for window in sources
    ]
    gallery.tiles(tiles, "sources", width=8.5, aspect=view.evidence.frame.aspect)


def refinement(view: StageView) -> None:
    with page.progress() as progress:
        refined = view.stages.refinement(view.group, progress)
    last = len(refined.fits)
    number = _choose_round(last) + 1
    moves = np.linalg.norm(np.diff(refined.rounds, axis=0), axis=2).mean(axis=1)
    closed = "the assembly, closed" if refined.shape.closed else "points along the assembly"
    pair(
        (f"**The first shape:** {closed}", view.sketch("refinement", figures.round_sketch, 0)),
        (
            f"**After round {number}:** the matches and their mean",
            view.sketch("refinement", figures.round_sketch, number),
        ),
    )
    tiles = [
        gallery.Tile(view.small("refinement", figures.round_sketch, n), f"Round {n}", f"moved {move:.1%} of the height")
        for n, move in enumerate(moves, 1)
    ]
    gallery.tiles(
        tiles, "rounds", selected=number, first=1, width=10, aspect=view.evidence.frame.aspect,
        on_click=lambda n: link.put(_ROUND, n, last),
    )  # fmt: skip
    modes_button(view, "contours")


def matches(view: StageView) -> None:
    with page.progress() as progress:
        refined = view.stages.refinement(view.group, progress)
    window, number = choose_window(view), _choose_round(len(refined.fits))
    left, right = halves()
    with left:
        st.markdown("**The annealing** of the last round. Press Play.")
        gallery.fitted(figures.annealing_figure(view.evidence, window), "annealing")
    title = f"**Round {number + 1}'s match.** Like colours correspond."
    titled(right, title, view.sketch("refinement", figures.match_sketch, window, number), "after")

    def note(window: int) -> str:
        if number < len(refined.fits) - 1:
            return ""
        return f"fit {refined.quality[window]:.2f}" if window in refined.kept else "left out"

    window_strip(view, window, "refinement", figures.match_sketch, number, note=note)
    with controls.advanced("How the match cools"):
        charts.show(figures.cooling_figure(refined.annealings[window]), "cooling")


def detector(view: StageView) -> None:
    stages = view.stages
    if stages.settings.proposals.source == "votes":
        st.info("Proposals come from part votes alone, so the detector uses no templates.")
    else:
        st.markdown("**The HOG templates**, by aspect and angle. Brighter lines are edges with more positive weight.")
        own = sorted((t for t in stages.templates() if t.group == view.group), key=lambda t: abs(t.angle))
        tiles = view.cached("templates", "templates", lambda: [
            gallery.Tile(svg_uri(detector_figures.template_sketch(template)), detector_figures.template_title(template))
            for template in (terms.template() for terms in own)
        ])  # fmt: skip
        gallery.tiles(tiles, "templates", width=10.5, aspect=view.evidence.frame.aspect)
    with page.progress() as progress:
        stages.mining(progress=progress)
    wrong = view.cached("mining", "false positives", lambda: [
        (svg_uri(sketch, gallery.SMALL), about)
        for sketch, about in detector_figures.hard_negative_sketches(stages, _FALSE_POSITIVES)
    ])  # fmt: skip
    st.markdown(
        "**The hardest negatives:** false positives in the training photos, which the verifier learns to refuse."
    )
    gallery.tiles([gallery.Tile(picture, hint=about) for picture, about in wrong], "wrong")
    if not wrong:
        st.caption("There are none: every proposal lies on an object.")


def _types(view: StageView) -> list[int]:
    counts = view.stages.codebook(view.group).counts.tolist()
    if not counts:
        raise ShapewrightError(NO_PAIRS)
    return counts


def _choose_round(count: int) -> int:
    return choose_number("Round", _ROUND, count, "Which round of matching and averaging to show.", default=count)
