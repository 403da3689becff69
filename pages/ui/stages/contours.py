"""The stages that look at one window at a time."""

import numpy as np
import streamlit as st

from core.base.errors import ShapewrightError
from core.base.text import markdown_text
from core.data.counts import counted
from core.figures import contours as figures

from .. import gallery, link
from .bench import Bench, choose_number
from .layout import choose_window, pair, window_strip

NO_PAIRS = "No two segments meet here. Lower the weakest edge under Edges, or the shortest segment under Segments."


def windows(bench: Bench) -> None:
    window, examples = choose_window(bench), bench.stages.examples()
    name = bench.stages.window_photos(bench.group)[window].file_name

    def mirrored(number: int) -> str:
        return "mirrored" * bench.evidence.placing(number)[1]

    pair(
        (f"**A box** in {markdown_text(name[-40:])}", bench.sketch("windows", figures.source_sketch, window)),
        (f"**Its window** {mirrored(window)}", bench.sketch("windows", figures.window_sketch, window)),
    )
    window_strip(bench, window, "windows", figures.window_sketch, note=mirrored)
    st.caption(
        f"{counted(len(examples), 'box')} in {counted(examples.group_count, 'group')}, {examples.flips.sum()} of them "
        f"mirrored. This group's windows are {bench.evidence.frame.aspect:.2f} times as wide as tall."
    )
    if examples.group_count > 1:
        st.markdown("**The groups.** Click one to follow it through the stages.")
        others = [Bench(bench.stages, group) for group in bench.stages.groups]
        tiles = [
            gallery.Tile(other.small("windows", figures.mean_window_sketch), f"Group {other.group + 1}, averaged")
            for other in others
        ]
        gallery.tiles(
            tiles,
            "groups",
            selected=bench.group,
            width=9,
            on_click=lambda group: link.put("stages.group", group + 1, 1),
        )


def regions(bench: Bench) -> None:
    window = choose_window(bench)
    if not bench.stages.settings.regions.enabled:
        st.info("Regions are off, so everything in a box counts and the shape is made of edge fragments alone.")
    pair(
        ("**The region** taken for the object", bench.sketch("regions", figures.region_sketch, window)),
        ("**The prior:** yellow is nearly always object", bench.sketch("regions", figures.prior_sketch)),
    )
    window_strip(bench, window, "regions", figures.region_sketch)


def edges(bench: Bench) -> None:
    window = choose_window(bench)
    count = int(np.count_nonzero(bench.stages.edges(bench.group)[window].strength))
    pair(
        ("**The window**", bench.sketch("windows", figures.window_sketch, window)),
        (
            f"**{counted(count, 'edge pixel')}**, brighter if stronger",
            bench.sketch("edges", figures.edge_sketch, window),
        ),
    )
    window_strip(bench, window, "edges", figures.edge_sketch)


def segments(bench: Bench) -> None:
    window = choose_window(bench)
    found = bench.stages.segments(bench.group)[window]
    title = f"**{counted(len(found.spans), 'segment')}** with {counted(len(found.links), 'link')}"
    pair(
        ("**The edges**", bench.sketch("edges", figures.edge_sketch, window)),
        (title, bench.sketch("segments", figures.segment_sketch, window)),
    )
    window_strip(bench, window, "segments", figures.segment_sketch)


def pairs(bench: Bench) -> None:
    window = choose_window(bench)
    pas, ranked = bench.stages.pas(bench.group)[window], figures.ranked_pairs(bench.evidence, window)
    if not len(ranked):
        raise ShapewrightError(NO_PAIRS)
    rank = choose_number("Pair", "stages.pair", len(ranked), "Which pair to describe. Long, strong ones come first.")
    row = int(ranked[rank])
    pair(
        (
            f"**Some of {counted(len(ranked), 'pair')}**, a colour each",
            bench.sketch("pas", figures.pairs_sketch, window),
        ),
        (
            f"**Pair {rank + 1}** and the step between its midpoints",
            bench.sketch("pas", figures.pair_sketch, window, row),
        ),
    )
    x, y, first, second, one, other = pas.descriptors[row]
    st.markdown(
        f"Its descriptor is the step's direction **({x:z.2f}, {y:z.2f})**, the angles **{np.degrees(first):.0f}°** and "
        f"**{np.degrees(second):.0f}°**, and the lengths **{one:.2f}** and **{other:.2f}** in steps. None of these "
        "changes if the pair is moved or enlarged."
    )
    window_strip(bench, window, "pas", figures.pairs_sketch)
