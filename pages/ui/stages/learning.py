"""The stages that draw on all the windows together."""

import numpy as np
import streamlit as st

from core.base.errors import ShapewrightError
from core.data.counts import counted
from core.figures import detector as detector_figures
from core.figures import learning as figures
from core.figures.sketch import svg_uri

from .. import charts, controls, gallery, link, page
from .bench import Bench, choose_number
from .contours import NO_PAIRS
from .layout import choose_window, halves, pair, titled, window_strip

_TYPE, _MAP, _ROUND = "stages.type", "stages.map", "stages.round"
_FALSE_POSITIVES = 16


def codebook(bench: Bench) -> None:
    counts = _types(bench)
    kind = choose_number("Type", _TYPE, len(counts), "The commonest come first. Or click one.")
    left, right = halves()
    with left:
        st.markdown(f"**{counted(len(counts), 'type')}**, the commonest first")
        tiles = [
            gallery.Tile(bench.small("codebook", figures.type_sketch, number), hint=f"Type {number + 1}: {count} pairs")
            for number, count in enumerate(counts)
        ]
        gallery.tiles(tiles, "types", selected=kind, width=2.5, aspect=1, on_click=lambda n: link.put(_TYPE, n + 1, 1))
    title = f"**Pairs like type {kind + 1}**, from all windows"
    titled(right, title, bench.sketch("codebook", figures.sightings_sketch, kind), "after")


def votes(bench: Bench) -> None:
    _types(bench)
    found = bench.stages.parts(bench.group)
    ranked = np.argsort(-found.maps.max(axis=(1, 2)), kind="stable").tolist()
    rank = choose_number("Vote map", _MAP, len(ranked), "One for each type, the highest peak first. Or click one.")
    kind = ranked[rank]
    won = counted(int((found.parts.types == kind).sum()), "part")
    pair(
        (f"**The voters:** pairs like type {kind + 1}", bench.sketch("codebook", figures.sightings_sketch, kind)),
        (f"**Their votes**, whose peaks give {won}", bench.sketch("parts", figures.votes_sketch, kind)),
    )
    bench.strip(
        _MAP, rank, len(ranked),
        lambda n: gallery.Tile(bench.small("parts", figures.votes_sketch, ranked[n]), f"Type {ranked[n] + 1}"),
    )  # fmt: skip


def parts(bench: Bench) -> None:
    _types(bench)
    count = len(bench.stages.parts(bench.group).parts.types)
    pair(
        ("**The highest vote** of any type, and the peaks", bench.sketch("parts", figures.votes_sketch)),
        (f"**{counted(count, 'part')}**, bolder with more votes", bench.sketch("parts", figures.parts_sketch)),
    )


def assembly(bench: Bench) -> None:
    _types(bench)
    built = bench.stages.assembly(bench.group)
    sources, photos = figures.source_colours(built), bench.stages.window_photos(bench.group)
    left, right = halves()
    title = f"**{counted(len(built.curves), 'segment')}** from {counted(len(sources), 'window')}, a colour each"
    titled(left, title, bench.sketch("assembly", figures.assembly_sketch), "before")
    with right:
        confidence, connected, cost = built.terms[-1] if len(built.terms) else np.zeros(3)
        st.markdown(f"**The objective:** {confidence:.1f} + {connected:.1f} − {abs(cost):.1f}")
        gallery.fitted(figures.objective_figure(built), "objective", min(max(bench.evidence.frame.aspect, 1.1), 1.6))
    tiles = [
        gallery.Tile(
            bench.small("assembly", figures.assembly_sketch, window),
            f"Window {window + 1}: {counted(int((built.chosen == window).sum()), 'part')}",
            hint=photos[window].file_name,
        )
        for window in sources
    ]
    gallery.tiles(tiles, "sources", width=8.5, aspect=bench.evidence.frame.aspect)


def refinement(bench: Bench) -> None:
    with page.progress() as progress:
        refined = bench.stages.refinement(bench.group, progress)
    last = len(refined.fits)
    number = _choose_round(last) + 1
    moves = np.linalg.norm(np.diff(refined.rounds, axis=0), axis=2).mean(axis=1)
    closed = "the assembly, closed" if refined.shape.closed else "points along the assembly"
    pair(
        (f"**The first shape:** {closed}", bench.sketch("refinement", figures.round_sketch, 0)),
        (
            f"**After round {number}:** the matches and their mean",
            bench.sketch("refinement", figures.round_sketch, number),
        ),
    )
    tiles = [
        gallery.Tile(
            bench.small("refinement", figures.round_sketch, n), f"Round {n}", f"moved {move:.1%} of the height"
        )
        for n, move in enumerate(moves, 1)
    ]
    gallery.tiles(
        tiles, "rounds", selected=number, first=1, width=10, aspect=bench.evidence.frame.aspect,
        on_click=lambda n: link.put(_ROUND, n, last),
    )  # fmt: skip
    if st.button("See how these shapes bend", icon=":material/waves:"):
        link.put("shapes.source", f"learnt:{bench.stages.label}")
        link.put("shapes.group", bench.group, 0)
        page.switch("Modes")


def matches(bench: Bench) -> None:
    with page.progress() as progress:
        refined = bench.stages.refinement(bench.group, progress)
    window, number = choose_window(bench), _choose_round(len(refined.fits))
    left, right = halves()
    with left:
        st.markdown("**The annealing** of the last round. Press Play.")
        gallery.fitted(figures.annealing_figure(bench.evidence, window), "annealing")
    title = f"**Round {number + 1}'s match.** Like colours correspond."
    titled(right, title, bench.sketch("refinement", figures.match_sketch, window, number), "after")

    def note(window: int) -> str:
        if number < len(refined.fits) - 1:
            return ""
        return f"fit {refined.quality[window]:.2f}" if window in refined.kept else "left out"

    window_strip(bench, window, "refinement", figures.match_sketch, number, note=note)
    with controls.advanced("How the match cools"):
        charts.show(figures.cooling_figure(refined.annealings[window]), "cooling")


def detector(bench: Bench) -> None:
    stages = bench.stages
    if stages.settings.proposals.source == "votes":
        st.info("Proposals come from part votes alone, so the detector uses no templates.")
    else:
        st.markdown("**The templates**, by aspect and tilt. Bright lines are the edges that speak for the object.")
        own = sorted((t for t in stages.templates() if t.group == bench.group), key=lambda t: abs(t.tilt))
        tiles = bench.cached("templates", "templates", lambda: [
            gallery.Tile(svg_uri(detector_figures.template_sketch(template)), detector_figures.template_title(template))
            for template in (terms.template() for terms in own)
        ])  # fmt: skip
        gallery.tiles(tiles, "templates", width=10.5, aspect=bench.evidence.frame.aspect)
    with page.progress() as progress:
        stages.mining(progress)
    wrong = bench.cached("mining", "false positives", lambda: [
        (svg_uri(sketch, gallery.SMALL), about)
        for sketch, about in detector_figures.false_positive_sketches(stages, _FALSE_POSITIVES)
    ])  # fmt: skip
    st.markdown("**The most tempting false positives** in the training photos. The verifier learns to refuse them.")
    gallery.tiles([gallery.Tile(picture, hint=about) for picture, about in wrong], "wrong")
    if not wrong:
        st.caption("There are none: every proposal lies on an object.")


def _types(bench: Bench) -> list[int]:
    counts = bench.stages.codebook(bench.group).counts.tolist()
    if not counts:
        raise ShapewrightError(NO_PAIRS)
    return counts


def _choose_round(count: int) -> int:
    return choose_number("Round", _ROUND, count, "Which round of matching and averaging to show.", default=count)
